package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func listSessionsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sessions", Short: "List sessions, newest first", Args: cobra.NoArgs}
	r, f, most := &v1.ListSessionsRequest{}, cmd.Flags(), limitFlag(cmd)
	var ended v1.EndState
	f.StringVar(&r.Agent, "agent", "", "only this agent's")
	f.StringVar(&r.PrincipalId, "principal", "", "only this principal's")
	f.StringVar(&r.Route, "route", "", "only those on this route")
	enumFlag(cmd, &ended, "ended", "only those that ended so")
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		if ended != 0 {
			r.EndState = &ended
		}
		return listing[*v1.Session]{
			noun: "session", most: *most, headings: []any{"AGENT", "SESSION", "STARTED", "PRINCIPAL", "ROUTE", "CALLS", "DENIALS", "TOKENS", "ENDED"},
			row: func(s *v1.Session) []any {
				t := s.Totals
				return []any{s.Agent, s.SessionId, when(s.StartTime), brief(s.Principal.GetId()), brief(s.Route), t.GetToolCalls(), t.GetDenials(), tokensOf(t), wordIfSet(t.GetEndState())}
			},
			fetch: func(size int32, token string) ([]*v1.Session, string, error) {
				r.PageSize, r.PageToken = size, token
				page, err := c.ListSessions(ctx, r)
				return page.GetSessions(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func tokensOf(t *v1.Totals) int64 {
	return max(t.GetTokensUsed(), t.GetInputTokens()+t.GetOutputTokens())
}

func showSessionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "session AGENT SESSION_ID", Short: "Print what a session spent, and each of its decisions", Args: cobra.ExactArgs(2)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		return decisionListing(0, func(size int32, token string) ([]*v1.Decision, string, error) {
			page, err := c.GetSession(ctx, &v1.GetSessionRequest{Agent: args[0], SessionId: args[1], PageSize: size, PageToken: token})
			if err == nil && token == "" {
				err = c.session(page.Session)
			}
			return page.GetDecisions(), page.GetNextPageToken(), err
		}).print(c)
	})
}

func (o *output) session(s *v1.Session) error {
	if o.json {
		return o.object(s)
	}
	var spent []string
	for _, limit := range s.Spending {
		spent = append(spent, limit.Amount+" of "+limit.ConstraintId)
	}
	t := s.Totals
	o.facts("Started", when(s.StartTime), "Task", s.TaskId, "Parent", nameOf(s.Parent), "Principal", s.Principal.GetId(), "Route", s.Route, "Offered", strings.Join(s.OfferedTools, ", "),
		"Calls", t.GetToolCalls(), "Denials", t.GetDenials(), "Tokens", tokensOf(t), "Spent", strings.Join(spent, ", "), "Over budget", t.GetExceededBudget(),
		"Labels", strings.Join(s.Labels, ", "), "Tainted", t.GetTainted(), "Ended", cmp.Or(wordIfSet(t.GetEndState()), "not yet"))
	o.line("")
	return nil
}
