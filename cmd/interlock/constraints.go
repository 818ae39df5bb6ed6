package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func constraintsCommand() *cobra.Command {
	return group("constraints", "Manage the constraints of a policy one at a time",
		listConstraintsCommand(), showConstraintCommand(), createConstraintCommand(), updateConstraintCommand(), deleteConstraintCommand())
}

func listConstraintsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list AGENT", Short: "List an agent's constraints", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		return listing[*v1.Constraint]{
			noun: "constraint", headings: []any{"ID", "TOOLS", "MODE", "OTHERWISE", "CHECK"},
			row: func(k *v1.Constraint) []any {
				return []any{
					k.Id, cmp.Or(strings.Join(k.Tools, ","), "*"), phrase.Word(cmp.Or(k.Mode, v1.Mode_MODE_ENFORCE)),
					phrase.Word(cmp.Or(k.Otherwise, v1.Otherwise_OTHERWISE_DENY)), brief(checkOf(k)),
				}
			},
			fetch: func(size int32, token string) ([]*v1.Constraint, string, error) {
				page, err := c.ListConstraints(ctx, &v1.ListConstraintsRequest{Agent: args[0], PageSize: size, PageToken: token})
				return page.GetConstraints(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func checkOf(k *v1.Constraint) string {
	switch {
	case k.Limit != nil:
		return fmt.Sprintf("limit: %s at most %s", cmp.Or(k.Limit.Sum, "calls"), k.Limit.Max)
	case k.Judge != "":
		return "judge: " + k.Judge
	case k.Intent:
		return "intent"
	}
	return "require: " + k.Require
}

func showConstraintCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show AGENT ID", Short: "Print one constraint", Args: cobra.ExactArgs(2)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.GetConstraint(ctx, &v1.GetConstraintRequest{Agent: args[0], Id: args[1]})
		if err != nil {
			return err
		}
		if c.json {
			return c.object(reply)
		}
		text, err := policy.Marshal(&v1.Policy{Constraints: []*v1.Constraint{reply.Constraint}})
		fmt.Fprintln(cmd.OutOrStdout(), cli.VisibleLines(string(text)))
		return err
	})
}

// constraintFlags returns a function that gives the constraint, and the fields whose flags were set.
func constraintFlags(cmd *cobra.Command) func(id string) (*v1.Constraint, []string) {
	k, limit, f := &v1.Constraint{}, &v1.Limit{}, cmd.Flags()
	f.StringSliceVar(&k.Tools, "tools", nil, "names or globs of the tools that it covers (default: all)")
	f.StringSliceVar(&k.Except, "except", nil, "names or globs to take out of those")
	f.StringVar(&k.When, "when", "", "a CEL guard")
	f.StringVar(&k.Require, "require", "", "a CEL expression that must be true")
	f.StringVar(&k.Judge, "judge-text", "", "a condition in plain language, for the judge") // INTERLOCK_JUDGE names a model.
	f.BoolVar(&k.Intent, "intent", false, "ask the judge whether the call serves the user's request")
	f.StringVar(&limit.Max, "limit-max", "", "the most that a limit allows")
	f.StringVar(&limit.Sum, "limit-sum", "", "a CEL expression for what a call adds to the limit (default: 1)")
	f.StringVar(&limit.Per, "limit-per", "", "a CEL expression whose values each have a counter")
	f.Func("limit-window", "count across sessions, over this sliding `duration`, such as 24h, 7d or forever", func(text string) error {
		window, isValid := policy.ParseDuration(text)
		if !isValid {
			return errors.New("it must be a duration such as 24h, 7d or forever")
		}
		if window != 0 {
			limit.Window = durationpb.New(window)
		}
		return nil
	})
	f.StringVar(&limit.Restart, "limit-restart", "", "any text that the limit has not had before, to start its count from zero")
	f.StringVar(&k.Message, "message", "", "what the model and people are told when it stops a call")
	f.BoolVar(&k.Invariant, "invariant", false, "make it a hard rule")
	enumFlag(cmd, &k.Otherwise, "otherwise", "what happens to a call that does not meet it")
	enumFlag(cmd, &k.Mode, "mode", "whether it blocks")
	return func(id string) (_ *v1.Constraint, paths []string) {
		k.Id = id
		if proto.Size(limit) > 0 {
			k.Limit = limit
		}
		f.Visit(func(flag *pflag.Flag) {
			path := strings.Replace(strings.TrimSuffix(flag.Name, "-text"), "-", ".", 1)
			if _, err := fieldmaskpb.New(k, path); err == nil {
				paths = append(paths, path)
			}
		})
		return k, paths
	}
}

func createConstraintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create AGENT ID", Short: "Add a constraint", Args: cobra.ExactArgs(2),
		Example: "  interlock constraints create support small-refunds --tools refund --require 'args.amount <= 50' --mode test",
	}
	given, expected := constraintFlags(cmd), expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		k, _ := given(args[1])
		reply, err := c.CreateConstraint(ctx, &v1.CreateConstraintRequest{Agent: args[0], Constraint: k, ExpectedRevision: *expected})
		printProblems(cmd, reply.GetWarnings())
		if err != nil {
			return err
		}
		return c.result(reply, "%s: revision %d is in force", args[0], reply.Revision)
	})
}

func updateConstraintCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "update AGENT ID", Short: "Change the fields of a constraint whose flags are given", Args: cobra.ExactArgs(2),
		Example: "  interlock constraints update support small-refunds --mode enforce",
	}
	given, expected := constraintFlags(cmd), expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		k, paths := given(args[1])
		if len(paths) == 0 {
			return cli.Usagef("give a flag for each field to change, such as --mode enforce")
		}
		reply, err := c.UpdateConstraint(ctx, &v1.UpdateConstraintRequest{Agent: args[0], Constraint: k, UpdateMask: &fieldmaskpb.FieldMask{Paths: paths}, ExpectedRevision: *expected})
		printProblems(cmd, reply.GetWarnings())
		if err != nil {
			return err
		}
		return c.result(reply, "%s: revision %d is in force", args[0], reply.Revision)
	})
}

func deleteConstraintCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete AGENT ID", Short: "Remove a constraint", Args: cobra.ExactArgs(2)}
	expected := expectedFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.DeleteConstraint(ctx, &v1.DeleteConstraintRequest{Agent: args[0], Id: args[1], ExpectedRevision: *expected})
		if err != nil {
			return err
		}
		printProblems(cmd, reply.Warnings)
		return c.result(reply, "%s: revision %d is in force", args[0], reply.Revision)
	})
}
