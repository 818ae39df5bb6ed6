package main

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/continuation"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval --agent AGENT (TOOL [ARGUMENTS] | --answer TEXT)",
		Short: "Ask the server whether a call may run, or an answer be shown",
		Long: "Ask the server whether a call may run. ARGUMENTS is a JSON object, or - to read it from standard input.\n" +
			"The call is live, and spends, unless --test-mode is set. The exit status is 0 only if it is allowed.",
		Example: `  interlock eval --agent support refund '{"order_id": "O-1001", "amount": 30}'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("answer") {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.RangeArgs(1, 2)(cmd, args)
		},
	}
	r, f, format := &v1.EvaluateRequest{History: cli.SessionFlags(cmd)}, cmd.Flags(), formatFlag(cmd)
	f.StringVar(&r.History.Agent, "agent", "", "the agent that makes the call")
	f.StringVar(&r.History.SessionId, "session", "", "the session's ID")
	settleTask := taskFlags(cmd, r.History)
	f.Int64Var(&r.History.TokensUsed, "tokens-used", 0, "the tokens that the session has used")
	f.StringVar(&r.RequestId, "request-id", "", "an ID that makes a retry safe")
	f.BoolVar(&r.TestMode, "test-mode", false, "answer as for a live call, but change nothing")
	timestampFlag(cmd, &r.Now, "now", "with --test-mode, the time that rules see")
	said := f.String("user-said", "", "a history of this one message from the user")
	file := f.String("transcript", "", "a file with the history, as a vendor's message array")
	answer := f.String("answer", "", "an answer for the output guards in place of a call, or - to read it from standard input")
	cli.Require(cmd, "agent")
	cmd.MarkFlagsMutuallyExclusive("user-said", "transcript")
	cmd.MarkFlagsMutuallyExclusive("answer", "now")

	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) (err error) {
		text := *answer
		if len(args) > 0 {
			text = strings.Join(args[1:], "")
		}
		if text == "-" {
			if text, err = cli.ReadText(cli.OpenInput(cmd, "-")); err != nil {
				return err
			}
		}
		if *said != "" {
			r.History.Messages = []*v1.Message{{Role: v1.Role_ROLE_USER, Text: *said}}
		}
		if *file != "" {
			r.History.Transcript = &v1.Transcript{Format: *format}
			if r.History.Transcript.Json, err = cli.ReadText(cli.OpenInput(cmd, *file)); err != nil {
				return err
			}
		}
		if !utf8.ValidString(text) || !utf8.ValidString(r.History.Transcript.GetJson()) {
			return errors.New("the arguments, the answer or the transcript are not UTF-8 text; save them as UTF-8")
		}
		settleTask()
		r.History = continuation.NewPlan(r.History, nil).Whole()
		if len(args) == 0 {
			return c.checkAnswer(ctx, &v1.CheckOutputRequest{History: r.History, Text: text, TestMode: r.TestMode})
		}
		r.Proposal = &v1.ToolCallProposal{Tool: args[0], Arguments: text}
		reply, err := c.Evaluate(ctx, r)
		if err != nil {
			return err
		}
		return c.conclude(reply, reply)
	})
}

func (c *client) checkAnswer(ctx context.Context, r *v1.CheckOutputRequest) error {
	reply, err := c.CheckOutput(ctx, r)
	if err != nil {
		return err
	}
	if !c.json {
		c.passage("Shown", reply.Text)
	}
	return c.conclude(reply, &v1.EvaluateResponse{Verdict: reply.Verdict, Reason: reply.Reason, Findings: reply.Findings, AuditId: reply.AuditId})
}

// conclude prints the whole reply for a program, or its gist for a person, and fails unless it allows.
func (o *output) conclude(whole proto.Message, gist *v1.EvaluateResponse) (err error) {
	if o.json {
		err = o.object(whole)
	} else {
		o.verdict(gist)
	}
	if err == nil && gist.Verdict != v1.Verdict_VERDICT_ALLOW {
		return cli.ErrReported
	}
	return err
}

func (o *output) verdict(r *v1.EvaluateResponse) {
	o.line("%s  %s", strings.ToUpper(phrase.Word(r.Verdict)), r.Reason)
	for _, f := range r.Findings {
		about := strings.Join(strings.Fields(phrase.Word(f.Code)+" "+f.ConstraintId+" "+f.Path), " ")
		if f.Test {
			about += " (test mode)"
		}
		if f.Message != r.Reason {
			about += ": " + f.Message
		}
		o.line("  %s", about)
		o.trail(f.Trail)
	}
	if r.ApprovalId != "" {
		o.line("Approval: %s", r.ApprovalId)
	}
	if r.Replayed {
		o.line("This is the earlier decision for the same request.")
	}
	o.line("Audit ID: %s", r.AuditId)
}
