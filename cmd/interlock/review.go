package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func reviewCommand() *cobra.Command {
	return group("review", "Mark decisions right or wrong, and see how often each constraint is right",
		markCommand(), makeTestCommand(), listMarksCommand(), agreementCommand())
}

func markCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "mark AUDIT_ID right|wrong", Short: "Say whether a decision was right, with test mode taken as enforced", Args: cobra.ExactArgs(2),
		Example: "  interlock review mark 01a2b124-a47f-7151-a86b-dd8ffcd3f143 wrong --add-to policy.yaml",
	}
	r, file := &v1.MarkDecisionRequest{}, addToFlag(cmd)
	cmd.Flags().StringSliceVar(&r.ConstraintIds, "constraint", nil, "the constraints that ruled wrongly (default: all that stood against it)")
	cmd.Flags().StringVar(&r.Note, "note", "", "why")
	cmd.Flags().StringVar(&r.Reviewer, "reviewer", "", "who is marking (default: the name of the key)")
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		word := strings.ToLower(args[1])
		if word != "right" && word != "wrong" {
			return cli.Usagef("a decision is right or wrong, and not %q", args[1])
		}
		r.AuditId, r.Right = args[0], new(word == "right")
		reply, err := c.MarkDecision(ctx, r)
		if err != nil {
			return err
		}
		if c.json {
			err = c.object(reply.Mark)
		} else {
			c.line("Marked %s.", word)
		}
		if err != nil || *file == "" {
			return err
		}
		return c.makeTest(ctx, r.AuditId, *file)
	})
}

func addToFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("add-to", "", "a policy file to which to add the decision, as a redacted test")
}

func makeTestCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "test AUDIT_ID", Short: "Print a decision as a redacted policy test that wants what its mark says", Args: cobra.ExactArgs(1)}
	file := addToFlag(cmd)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error { return c.makeTest(ctx, args[0], *file) })
}

// makeTest prints the test, unless there is a file to add it to.
func (c *client) makeTest(ctx context.Context, auditID, file string) error {
	reply, err := c.MakeTest(ctx, &v1.MakeTestRequest{AuditId: auditID})
	if err != nil {
		return err
	}
	if reply.Warning != "" {
		c.cmd.PrintErrln("warning: " + phrase.Visible(reply.Warning))
	}
	if file != "" {
		if err := addTest(file, reply); err != nil {
			return fmt.Errorf("%w (`interlock review test %s` prints it)", err, auditID)
		}
	}
	switch {
	case c.json:
		return c.object(reply)
	case file != "":
		c.line("Added the test %q to %s. It wants %s. Read it before you commit it: names are not redacted.", reply.Test.Name, file, phrase.Word(reply.Test.Want))
		return nil
	}
	_, err = fmt.Fprint(c.cmd.OutOrStdout(), reply.Yaml)
	return err
}

func addTest(file string, made *v1.MakeTestResponse) error {
	text, err := os.ReadFile(file) //nolint:gosec // The user names the file.
	if err != nil {
		return err
	}
	edited, err := policy.AddTest(file, string(text), made.Agent, made.Test)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(edited), 0o600)
}

func listMarksCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List marked decisions, the latest mark first", Args: cobra.NoArgs}
	r, most := &v1.ListMarksRequest{}, limitFlag(cmd)
	cmd.Flags().StringVar(&r.Agent, "agent", "", "only this agent's")
	enumFlag(cmd, &r.Source, "by", "whose marks (default: reviewer)")
	timestampFlag(cmd, &r.StartTime, "since", "decisions from this time on, or from this long ago, such as 7d")
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return listing[*v1.MarkedDecision]{
			noun: "mark", most: *most, headings: []any{"AUDIT ID", "AGENT", "TOOL", "VERDICT", "MARK", "BY", "NOTE"},
			row: func(d *v1.MarkedDecision) []any {
				return []any{d.Mark.AuditId, brief(d.Agent), brief(d.Tool), phrase.Word(d.Verdict), markWord(d.Mark), brief(d.Mark.Reviewer), brief(d.Mark.Note)}
			},
			fetch: func(size int32, token string) ([]*v1.MarkedDecision, string, error) {
				r.PageSize, r.PageToken = size, token
				page, err := c.ListMarks(ctx, r)
				return page.GetMarks(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func markWord(m *v1.Mark) string {
	switch {
	case m.Right:
		return "right"
	case len(m.ConstraintIds) > 0:
		return "wrong (" + strings.Join(m.ConstraintIds, ", ") + ")"
	}
	return "wrong"
}

func agreementCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "agreement", Short: "Show how often reviewers and approvers agreed with each constraint", Args: cobra.NoArgs}
	r := &v1.GetAgreementRequest{}
	cmd.Flags().StringVar(&r.Agent, "agent", "", "only this agent's")
	timestampFlag(cmd, &r.StartTime, "since", "decisions from this time on, or from this long ago, such as 7d")
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		reply, err := c.GetAgreement(ctx, r)
		switch {
		case err != nil:
			return err
		case c.json:
			return c.object(reply)
		case len(reply.Constraints) == 0:
			c.line("No mark says anything of a constraint yet. Add one with `interlock review mark`.")
			return nil
		}
		t := c.table("AGENT", "CONSTRAINT", "REVIEWERS AGREE", "WRONG ALLOWS", "WRONG STOPS", "APPROVERS AGREE")
		for _, k := range reply.Constraints {
			t.row(k.Agent, k.ConstraintId, agreed(k.Reviewers), k.Reviewers.WrongAllows, k.Reviewers.WrongStops, agreed(k.Approvers))
		}
		err = t.Flush()
		c.line("")
		c.line("In brackets are 95%% intervals. An approver agrees with a constraint by rejecting a call that it held.")
		if reply.Truncated {
			c.line("Only the latest 10,000 marks of each kind are counted.")
		}
		return err
	})
}

func agreed(a *v1.Agreement) string {
	return share(int(a.Right), int(a.Right+a.WrongAllows+a.WrongStops), a.Low, a.High)
}

func share(count, of int, low, high float64) string {
	if of == 0 {
		return "no cases"
	}
	return fmt.Sprintf("%d/%d = %.0f%% (%.0f-%.0f%%)", count, of, 100*float64(count)/float64(of), 100*low, 100*high)
}
