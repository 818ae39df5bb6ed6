package main

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval --agent AGENT TOOL [ARGUMENTS]",
		Short: "Ask the server whether a call may run",
		Long: "Ask the server whether a call may run. ARGUMENTS is a JSON object, or - to read it from standard input.\n" +
			"The call is live, and spends, unless --test-mode is set. The exit status is 0 only if it is allowed.",
		Example: `  interlock eval --agent support refund '{"order_id": "O-1001", "amount": 30}'`,
		Args:    cobra.RangeArgs(1, 2),
	}
	r, f, format := &v1.EvaluateRequest{History: sessionFlags(cmd)}, cmd.Flags(), formatFlag(cmd)
	f.StringVar(&r.History.Agent, "agent", "", "the agent that makes the call")
	f.StringVar(&r.History.SessionId, "session", "", "the session's ID")
	f.Int64Var(&r.History.TokensUsed, "tokens-used", 0, "the tokens that the session has used")
	f.StringVar(&r.RequestId, "request-id", "", "an ID that makes a retry safe")
	f.BoolVar(&r.TestMode, "test-mode", false, "answer as for a live call, but change nothing")
	timestampFlag(cmd, &r.Now, "now", "with --test-mode, the time that rules see")
	said := f.String("user-said", "", "a history of this one message from the user")
	file := f.String("transcript", "", "a file with the history, as a vendor's message array")
	require(cmd, "agent")
	cmd.MarkFlagsMutuallyExclusive("user-said", "transcript")

	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) (err error) {
		r.Proposal = &v1.ToolCallProposal{Tool: args[0], Arguments: strings.Join(args[1:], "")}
		if r.Proposal.Arguments == "-" {
			if r.Proposal.Arguments, err = readText(openInput(cmd, "-")); err != nil {
				return err
			}
		}
		if *said != "" {
			r.History.Messages = []*v1.Message{{Role: v1.Role_ROLE_USER, Text: *said}}
		}
		if *file != "" {
			r.History.Transcript = &v1.Transcript{Format: *format}
			if r.History.Transcript.Json, err = readText(openInput(cmd, *file)); err != nil {
				return err
			}
		}
		if !utf8.ValidString(r.Proposal.Arguments) || !utf8.ValidString(r.History.Transcript.GetJson()) {
			return errors.New("the arguments or the transcript are not UTF-8 text; save them as UTF-8")
		}
		reply, err := c.Evaluate(ctx, r)
		if err != nil {
			return err
		}
		if c.json {
			err = c.object(reply)
		} else {
			c.verdict(reply)
		}
		if err == nil && reply.Verdict != v1.Verdict_VERDICT_ALLOW {
			return errReported
		}
		return err
	})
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
	}
	if r.ApprovalId != "" {
		o.line("Approval: %s", r.ApprovalId)
	}
	if r.Replayed {
		o.line("This is the earlier decision for the same request.")
	}
	o.line("Audit ID: %s", r.AuditId)
}
