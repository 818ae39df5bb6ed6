package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
)

func getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get [AGENT]",
		Short:   "List policies, or print one",
		Example: "  interlock get\n  interlock get support > support.yaml\n  interlock get support --revisions",
		Args:    cobra.MaximumNArgs(1),
	}
	number := cmd.Flags().Int32("revision", 0, "print this revision, and not the current one")
	history := cmd.Flags().Bool("revisions", false, "list the agent's revisions")
	cmd.MarkFlagsMutuallyExclusive("revision", "revisions")
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		list := listing[*v1.Revision]{
			noun: "policy", headings: []any{"AGENT", "REVISION", "TIME", "CHANGE", "KEY"},
			row: func(r *v1.Revision) []any { return []any{r.Agent, r.Revision, when(r.CreateTime), r.Summary, r.KeyId} },
		}
		switch {
		case len(args) == 0 && (*history || *number != 0):
			return cli.Usagef("name the agent whose revisions you want")
		case len(args) == 0:
			list.fetch = func(size int32, token string) ([]*v1.Revision, string, error) {
				page, err := c.ListPolicies(ctx, &v1.ListPoliciesRequest{PageSize: size, PageToken: token})
				return page.GetPolicies(), page.GetNextPageToken(), err
			}
			return list.print(c)
		case *history:
			list.fetch = func(size int32, token string) ([]*v1.Revision, string, error) {
				page, err := c.ListRevisions(ctx, &v1.ListRevisionsRequest{Agent: args[0], PageSize: size, PageToken: token})
				return page.GetRevisions(), page.GetNextPageToken(), err
			}
			return list.print(c)
		}
		reply, err := c.GetPolicy(ctx, &v1.GetPolicyRequest{Agent: args[0], Revision: *number})
		if err != nil {
			return err
		}
		if c.json {
			return c.object(reply)
		}
		if isTerminal(cmd.OutOrStdout()) { // In a file it must apply again unchanged.
			reply.Yaml = cli.VisibleLines(strings.ReplaceAll(reply.Yaml, "\r\n", "\n")) + "\n"
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), reply.Yaml)
		return err
	})
}
