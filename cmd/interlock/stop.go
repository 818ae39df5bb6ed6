package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Deny an agent's, a tool's, a user's or a session's calls at once, whatever the policy",
		Long:  "Deny every call that matches all the names that are given, on every replica within a second. The scope stop is enough.",
		Example: "  interlock stop --agent support --tool refund --reason 'Refunds are going out twice'\n" +
			"  interlock stop --all --expires 30m\n  interlock stop list\n  interlock stop lift ID",
		Args: cobra.NoArgs,
	}
	cmd.AddCommand(listStopsCommand(), liftStopCommand())
	r, f := &v1.CreateStopRequest{}, cmd.Flags()
	f.StringVar(&r.Agent, "agent", "", "only this agent's calls")
	f.StringVar(&r.Tool, "tool", "", "only calls of this tool, under any of its names")
	f.StringVar(&r.PrincipalId, "principal", "", "only calls for the principal with this ID")
	f.StringVar(&r.SessionId, "session", "", "only the calls of this session and its descendants")
	f.BoolVar(&r.All, "all", false, "every call")
	f.StringVar(&r.Reason, "reason", "", "why, for people; the model is not shown it")
	expiryFlag(cmd, &r.ExpireTime)
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		reply, err := c.CreateStop(ctx, r)
		if err != nil {
			return err
		}
		for _, warning := range reply.Warnings {
			cmd.PrintErrln("Warning:", phrase.Visible(warning))
		}
		stop := &v1.Stop{Agent: r.Agent, Tool: r.Tool, PrincipalId: r.PrincipalId, SessionId: r.SessionId}
		return c.result(reply, "Stopped %s. To undo that: interlock stop lift %s", describeStop(stop), reply.StopId)
	})
}

func describeStop(s *v1.Stop) string {
	text := "all calls"
	for _, part := range [][2]string{{" of the tool", s.Tool}, {" by the agent", s.Agent}, {" for the principal", s.PrincipalId}, {" in the session", s.SessionId}} {
		if part[1] != "" {
			text += fmt.Sprintf("%s %q", part[0], part[1])
		}
	}
	return text
}

func listStopsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the stops in force, newest first", Args: cobra.NoArgs}
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return listing[*v1.Stop]{
			noun: "stop", headings: []any{"ID", "STOPS", "SINCE", "UNTIL", "BY", "REASON"},
			row: func(s *v1.Stop) []any {
				return []any{s.Id, describeStop(s), when(s.CreateTime), cmp.Or(when(s.ExpireTime), "no end"), brief(s.Creator), brief(s.Reason)}
			},
			fetch: func(int32, string) ([]*v1.Stop, string, error) {
				reply, err := c.ListStops(ctx, &v1.ListStopsRequest{})
				return reply.GetStops(), "", err
			},
		}.print(c)
	})
}

func liftStopCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "lift ID", Short: "Lift a stop that you made, or as an admin any", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.DeleteStop(ctx, &v1.DeleteStopRequest{StopId: args[0]})
		if err != nil {
			return err
		}
		return c.result(reply, "Lifted the stop.")
	})
}
