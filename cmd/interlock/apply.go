package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
)

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply PATH...",
		Short: "Put policies in force",
		Long: "Put policies in force. None is applied unless all of them load, each that has changed passes its own\n" +
			"tests, and none would undo a change that was made through the API or the console.",
		Example: "  interlock apply policies/",
		Args:    cobra.MinimumNArgs(1),
	}
	expected := expectedFlag(cmd)
	overwrite := cmd.Flags().Bool("overwrite", false, "also undo changes that were made through the API or the console")
	return clientCommand(cmd, func(ctx context.Context, c *client, paths []string) error {
		policies, err := loadPolicies(cmd, paths, engine.AnyPolicy) // The limits are the server's to keep.
		if err != nil {
			return err
		}
		if *expected != nil && len(policies) > 1 {
			return cli.Usagef("--expected-revision is for one policy, and there are %d", len(policies))
		}
		policies = policies.sharedFirst()
		var requests []*v1.ApplyPolicyRequest
		for _, p := range policies {
			r := &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Policy{Policy: p.Source}, ExpectedRevision: *expected, FromFile: true, Overwrite: *overwrite}
			if p.doc.Source != "" { // The text keeps its comments.
				r.Source = &v1.ApplyPolicyRequest_Yaml{Yaml: p.doc.Source}
			}
			requests = append(requests, r)
		}
		if err := validateAll(ctx, c, policies, requests); err != nil {
			return err
		}
		for i, p := range policies {
			reply, err := c.ApplyPolicy(ctx, requests[i])
			if err != nil {
				return fmt.Errorf("%s: %w", p.Source.Agent, c.connection.Explain(err))
			}
			printProblems(cmd, serverWarnings(reply.Warnings, i == len(policies)-1))
			format := "%s: unchanged at revision %d"
			if reply.Changed {
				format = "%s: revision %d is in force"
			}
			if err := c.result(reply, format, reply.Agent, reply.Revision); err != nil {
				return err
			}
		}
		return nil
	})
}

// sharedFirst puts "*" before the policies whose tests run beside it.
func (ps localPolicies) sharedFirst() localPolicies {
	i := slices.IndexFunc(ps, func(p localPolicy) bool { return p.Source.Agent == engine.Everyone })
	if i < 0 {
		return ps
	}
	return slices.Concat(ps[i:i+1], ps[:i], ps[i+1:])
}

// validateAll asks whether the server would take each of several requests, and returns every refusal.
func validateAll(ctx context.Context, c *client, policies localPolicies, requests []*v1.ApplyPolicyRequest) error {
	if len(requests) == 1 {
		return nil
	}
	var refusals []error
	for i, p := range policies {
		r := proto.CloneOf(requests[i])
		r.ValidateOnly = true
		if shared := policies.find(engine.Everyone); shared != nil && shared != p.Policy {
			r.SharedPolicy = shared.Source
		}
		_, err := c.ApplyPolicy(ctx, r)
		if code := status.Code(err); code == codes.Unavailable || code == codes.Unauthenticated {
			return err
		}
		if err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", p.Source.Agent, c.connection.Explain(err)))
		}
	}
	return errors.Join(refusals...)
}

// serverWarnings leaves out those of loading, which have been printed with their files' names. Which
// tools no agent has is known only with the last policy.
func serverWarnings(all []*v1.Problem, isLast bool) []*v1.Problem {
	return slices.DeleteFunc(all, func(p *v1.Problem) bool {
		return p.Check != dryrun.CheckFailingTest && (p.Check != lint.CheckUnknownTool && p.Check != lint.CheckUnknownLabel || !isLast)
	})
}

func rollbackCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rollback AGENT REVISION", Short: "Put an earlier revision of a policy back in force", Args: cobra.ExactArgs(2)}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		number, err := parseRevision(args[1])
		if err != nil {
			return cli.Usagef("REVISION: %w", err)
		}
		reply, err := c.RollbackPolicy(ctx, &v1.RollbackPolicyRequest{Agent: args[0], Revision: *number, ExpectedRevision: *expected})
		if err != nil {
			return err
		}
		printProblems(cmd, reply.Warnings)
		return c.result(reply, "%s: revision %d is in force, with the content of revision %d", args[0], reply.Revision, *number)
	})
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete AGENT", Short: "Remove an agent's policy, and keep its revisions", Args: cobra.ExactArgs(1)}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.DeletePolicy(ctx, &v1.DeletePolicyRequest{Agent: args[0], ExpectedRevision: *expected})
		if err != nil {
			return err
		}
		return c.result(reply, "%s: deleted; a rollback to revision %d restores it", args[0], reply.Revision-1)
	})
}

func expectedFlag(cmd *cobra.Command) **int32 {
	expected := new(*int32)
	cmd.Flags().Var(cli.Parsed(expected, "int", "", parseRevision), "expected-revision", "fail unless the policy is at this revision; 0 means that there is none")
	return expected
}

func parseRevision(text string) (*int32, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return nil, errors.New("it must be a whole number")
	}
	return new(int32(n)), nil
}
