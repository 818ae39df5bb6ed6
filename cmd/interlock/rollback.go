package main

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
)

func rollbackCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rollback AGENT REVISION", Short: "Put an earlier revision of a policy back in force", Args: cobra.ExactArgs(2)}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		number, err := parseWhole[int32](args[1])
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
	cmd.Flags().Var(cli.Parsed(expected, "int", "", parseWhole[int32]), "expected-revision", "fail unless the policy is at this revision; 0 means that there is none")
	return expected
}

func parseWhole[N int32 | int64](text string) (*N, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 || int64(N(n)) != n {
		return nil, errors.New("it must be a whole number")
	}
	return new(N(n)), nil
}
