package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

func showTaskCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "task AGENT SESSION_ID", Short: "Print the task that a session is in, as a tree", Args: cobra.ExactArgs(2)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		depths := map[session.Name]int{}
		return listing[*v1.Session]{
			noun: "session", headings: []any{"AGENT", "SESSION", "STARTED", "CALLS", "DENIALS", "TOKENS", "ENDED"},
			row: func(s *v1.Session) []any {
				above := depths[session.NameOf(s.Parent)]
				depths[session.NameOf(s)] = above + 1
				agent, t := strings.Repeat("- ", above)+s.Agent, s.Totals
				if t == nil {
					return []any{agent, s.SessionId, "(not covered by this key)", "", "", "", ""}
				}
				return []any{agent, s.SessionId, when(s.StartTime), t.ToolCalls, t.Denials, tokensOf(t), wordIfSet(t.EndState)}
			},
			fetch: func(int32, string) ([]*v1.Session, string, error) {
				task, err := c.GetTask(ctx, &v1.GetTaskRequest{Agent: args[0], SessionId: args[1]})
				return task.GetSessions(), "", err
			},
		}.print(c)
	})
}

func endCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "end AGENT SESSION_ID", Short: "End a session, so that it and the sessions that it started can make no more calls", Args: cobra.ExactArgs(2),
		Long: "End a session, so that it and the sessions that it started can make no more calls.\n" +
			"It needs an admin key, or one with both the audit and the evaluate scope.",
	}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		// A report would open a session whose ID is misspelt.
		task, err := c.GetTask(ctx, &v1.GetTaskRequest{Agent: args[0], SessionId: args[1]})
		if err != nil {
			return err
		}
		end := &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_USER}}
		reply, err := c.Report(ctx, &v1.ReportRequest{Agent: args[0], SessionId: args[1], Report: end})
		switch {
		case err != nil:
			return err
		case reply.Changed:
			return c.result(reply, "Ended the session.")
		case len(task.Sessions) > 1:
			return c.result(reply, "The session had ended already. Any that it started may go on: see `interlock audit task`.")
		}
		return c.result(reply, "The session had ended already.")
	})
}

// taskFlags are for a command that makes live requests.
func taskFlags(cmd *cobra.Command, who *v1.SessionHistory) (settle func()) {
	var parent v1.SessionName
	cmd.Flags().StringVar(&who.TaskId, "task", "", "the ID of a task, whose sessions share what they have read")
	cmd.Flags().StringVar(&parent.SessionId, "parent-session", "", "the session that started this one")
	cmd.Flags().StringVar(&parent.Agent, "parent-agent", "", "the agent of --parent-session (default: --agent)")
	return func() {
		if parent.SessionId != "" || parent.Agent != "" {
			who.Parent = &v1.SessionName{Agent: cmp.Or(parent.Agent, who.Agent), SessionId: parent.SessionId}
		}
	}
}

// nameOf is "" for nil.
func nameOf(n *v1.SessionName) string {
	return strings.TrimSpace(n.GetAgent() + " " + n.GetSessionId())
}

// trail prints the path that a value took through a task.
func (o *output) trail(hops []*v1.Hop) {
	for _, hop := range hops {
		did := "had it in a message"
		if hop.Passed {
			did = "gave it to " + hop.Tool
		} else if hop.Tool != "" {
			did = "read it in the result of " + hop.Tool
		}
		o.line("    %s, in session %s, %s", hop.Session.GetAgent(), hop.Session.GetSessionId(), did)
	}
}
