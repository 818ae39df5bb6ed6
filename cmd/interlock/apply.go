package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/engine"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "apply PATH...",
		Short:   "Put policies in force",
		Long:    "Put policies in force. Nothing is sent unless all of them load. Their tests are not run: see `interlock check`.",
		Example: "  interlock apply policies/",
		Args:    cobra.MinimumNArgs(1),
	}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, paths []string) error {
		policies, err := loadPolicies(cmd, paths, engine.AnyPolicy) // The limits are the server's to keep.
		if err != nil {
			return err
		}
		if *expected != nil && len(policies) > 1 {
			return usagef("--expected-revision is for one policy, and there are %d", len(policies))
		}
		for _, p := range policies {
			r := &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Policy{Policy: p.Source}, ExpectedRevision: *expected}
			if p.doc.Source != "" { // The text keeps its comments.
				r.Source = &v1.ApplyPolicyRequest_Yaml{Yaml: p.doc.Source}
			}
			reply, err := c.ApplyPolicy(ctx, r)
			if err != nil {
				return fmt.Errorf("%s: %w", p.Source.Agent, c.explain(err))
			}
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

func rollbackCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "rollback AGENT REVISION", Short: "Put an earlier revision of a policy back in force", Args: cobra.ExactArgs(2)}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		number, err := parseRevision(args[1])
		if err != nil {
			return usagef("REVISION: %w", err)
		}
		reply, err := c.RollbackPolicy(ctx, &v1.RollbackPolicyRequest{Agent: args[0], Revision: *number, ExpectedRevision: *expected})
		if err != nil {
			return err
		}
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
	cmd.Flags().Var(&parsed[*int32]{expected, "int", "", parseRevision}, "expected-revision", "fail unless the policy is at this revision; 0 means that there is none")
	return expected
}

func parseRevision(text string) (*int32, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 0 {
		return nil, errors.New("it must be a whole number")
	}
	return new(int32(n)), nil
}
