package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// showPlan prints a dry run, and fails if applying would.
func (c *client) showPlan(ctx context.Context, a applied, markdown bool) error {
	var lines []string
	var added, changed, deleted, unchanged int
	for i, reply := range a.replies {
		var draft *v1.Policy
		if !reply.Deleted {
			draft = a.policies[i].Source
		}
		var diff string
		if reply.Changed {
			current, err := c.policyInForce(ctx, reply.Agent)
			if err != nil {
				return err
			}
			if diff, err = diffOf(reply.Agent, current, draft); err != nil {
				return err
			}
			lines = append(lines, strings.Split(strings.TrimSuffix(diff, "\n"), "\n")...)
			switch {
			case current == nil:
				added++
			case draft == nil:
				deleted++
			default:
				changed++
			}
		} else if reply.Refusal == "" {
			unchanged++
		}
		if c.json {
			if err := c.object(map[string]any{"outcome": reply, "diff": diff}); err != nil {
				return err
			}
		}
	}
	refused := a.refusals()
	summary := fmt.Sprintf("Policies: %d to add, %d to change, %d to delete, %d unchanged.", added, changed, deleted, unchanged)
	if markdown {
		c.planAsMarkdown(summary, lines, a.warnings(), refused)
	} else if !c.json {
		for _, line := range lines {
			c.line("%s", line)
		}
		c.line("%s This dry run changed nothing.", summary)
	}
	return refused
}

func (o *output) planAsMarkdown(summary string, diff []string, warnings []*v1.Problem, refused error) {
	o.heading("Changes", refused != nil)
	o.line("%s", summary)
	var problems []string
	if refused != nil {
		problems = strings.Split(refused.Error(), "\n")
	}
	for _, warning := range warnings {
		problems = append(problems, policy.Describe(warning))
	}
	if problems != nil {
		o.block("text", problems)
	}
	if diff != nil {
		o.block("diff", diff)
	}
	o.line("")
}

// policyInForce returns nil if the agent has none.
func (c *client) policyInForce(ctx context.Context, agent string) (*v1.Policy, error) {
	reply, err := c.GetPolicy(ctx, &v1.GetPolicyRequest{Agent: agent})
	if status.Code(err) == codes.NotFound {
		return nil, nil
	}
	return reply.GetPolicy(), err
}

// diffOf compares two policies as the server has them: with other files inlined, and without comments. Either may be nil.
func diffOf(agent string, current, draft *v1.Policy) (string, error) {
	var texts [2][]byte
	for i, p := range []*v1.Policy{current, draft} {
		if p == nil {
			continue
		}
		var err error
		if texts[i], err = policy.Marshal(p); err != nil {
			return "", err
		}
	}
	return udiff.Unified(agent+" (in force)", agent+" (files)", string(texts[0]), string(texts[1])), nil
}
