package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/judgeeval"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// markedCases says which of a server's marked decisions judge-eval is to ask about.
type markedCases struct {
	client  *client
	request *v1.ListMarksRequest
}

func markedFlags(cmd *cobra.Command, out *output) *markedCases {
	m := &markedCases{client: clientFlags(cmd, out), request: &v1.ListMarksRequest{Tests: true}}
	enumFlag(cmd, &m.request.Source, "marked", "ask about a server's marked decisions, under the policies in PATH or else its own. Whose marks")
	cmd.Flags().StringVar(&m.request.Agent, "agent", "", "with --marked: only this agent's")
	timestampFlag(cmd, &m.request.StartTime, "since", "with --marked: decisions from this time on, or from this long ago")
	return m
}

func (m *markedCases) isWanted() bool {
	return m.request.Source != v1.MarkSource_MARK_SOURCE_UNSPECIFIED
}

func (m *markedCases) read(cmd *cobra.Command, paths []string, limits engine.Limits) (cases []judgeeval.Case, err error) {
	c, ctx := m.client, cmd.Context()
	policyOf := func(agent string) (*engine.Policy, error) { return c.currentPolicy(ctx, agent) }
	if len(paths) > 0 {
		drafts, err := loadPolicies(cmd, paths, limits)
		if err != nil {
			return nil, err
		}
		find := drafts.byAgent()
		policyOf = func(agent string) (*engine.Policy, error) { return find(agent), nil }
	}
	if err := c.connect(); err != nil {
		return nil, err
	}
	defer c.agents.Close()
	agents, byAgent, err := m.list(ctx)
	if err != nil {
		return nil, c.connection.Explain(err)
	}
	shared, err := policyOf(engine.Everyone)
	if err != nil {
		return nil, c.connection.Explain(err)
	}
	for _, agent := range agents {
		own, err := policyOf(agent)
		if err != nil {
			return nil, c.connection.Explain(err)
		}
		if own == nil {
			cmd.PrintErrf("The marks of %q are left out, since there is no policy for it.\n", agent)
			continue
		}
		cases = append(cases, judgeeval.Marked(byAgent[agent], own, shared, limits)...)
	}
	if cases == nil {
		return nil, errors.New("there is no such marked decision; mark some with `interlock review mark`")
	}
	return cases, nil
}

func (m *markedCases) list(ctx context.Context) (agents []string, byAgent map[string][]*v1.MarkedDecision, err error) {
	byAgent = map[string][]*v1.MarkedDecision{}
	for {
		page, err := m.client.ListMarks(ctx, m.request)
		if err != nil {
			return nil, nil, err
		}
		for _, d := range page.Marks {
			if byAgent[d.Agent] == nil {
				agents = append(agents, d.Agent)
			}
			byAgent[d.Agent] = append(byAgent[d.Agent], d)
		}
		if page.NextPageToken == "" {
			return agents, byAgent, nil
		}
		m.request.PageToken = page.NextPageToken
	}
}

// currentPolicy returns nil if the server has none for the agent.
func (c *client) currentPolicy(ctx context.Context, agent string) (*engine.Policy, error) {
	reply, err := c.GetPolicy(ctx, &v1.GetPolicyRequest{Agent: agent})
	if status.Code(err) == codes.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p, problems := engine.CompileStored(reply.Policy, engine.AnyPolicy, "")
	if p == nil {
		return nil, fmt.Errorf("the server's policy for %q does not load here: %s", agent, problems[0].Message)
	}
	return p, nil
}
