package hook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func (e Event) outcome() outcome {
	if e.kind() == postToolUseFailure {
		return outcome{Kind: v1.Outcome_OUTCOME_ERROR, Result: e.Error, Millis: e.DurationMillis}
	}
	if e.hasFailed {
		return outcome{Kind: v1.Outcome_OUTCOME_ERROR, Result: e.result()}
	}
	return outcome{Kind: v1.Outcome_OUTCOME_OK, Result: e.result(), Millis: e.DurationMillis}
}

// result gives that of a sub-agent as the parent's history will: its answer, or nothing while it runs.
func (e Event) result() string {
	if a, found := e.answer(); found {
		return a.text
	}
	if e.Tool == agentTool && rawjson.Parse(e.Response).Text("status") == "async_launched" {
		return ""
	}
	return resultText(e.Tool, e.Response)
}

// report has the server commit a result before the model reads it, and redacts it if the policy asks.
func (h *Hook) report(ctx context.Context) error {
	s, err := h.ownSession(ctx)
	if err != nil {
		return err
	}
	if a, found := h.event.answer(); found {
		if err := h.handBack(ctx, a); err != nil {
			return err
		}
	}
	call, err := h.commitResult(ctx, s)
	if err != nil {
		return err
	}
	r, err := h.reviewChange(ctx, s, call)
	if err != nil {
		return err
	}
	if call.CheckResult && h.event.kind() == postToolUse {
		redacted, err := redact(h.event.Tool, h.event.Response, func(text string) (string, error) { return h.checkResult(ctx, s, text) })
		if err != nil {
			return err
		}
		if redacted != nil {
			r.Specific = specificReply{Event: postToolUse, Result: redacted}
		}
	}
	return h.write(r)
}

func (h *Hook) commitResult(ctx context.Context, s *interlock.Session) (openCall, error) {
	if call, found := h.ledger().get(h.event.CallID); found {
		call.Outcome = h.event.outcome()
		if known, err := h.deliver(ctx, call); known || err != nil {
			return call, err
		}
	}
	// There is no decision to report on. A check of the result commits what it shows as well.
	tools, err := s.Match(ctx, []*v1.Tool{{Name: h.event.Tool}})
	if err != nil {
		return openCall{}, err
	}
	_, err = h.checkResult(ctx, s, h.event.outcome().Result)
	return openCall{CheckResult: tools.Matches[0].CheckResult}, err
}

func (h *Hook) checkResult(ctx context.Context, s *interlock.Session, text string) (string, error) {
	return s.CheckResult(ctx, &interlock.Decision{EvaluateResponse: &v1.EvaluateResponse{CheckResult: true}, Tool: h.event.Tool}, text)
}

// deliver reports a call's outcome and forgets the call. A server that does not know the call never will.
func (h *Hook) deliver(ctx context.Context, call openCall) (known bool, _ error) {
	name := cmp.Or(call.Subagent, h.mainName())
	s := h.client.Session(name.Agent, interlock.SessionOptions{ID: name.ID})
	err := s.ReportCall(ctx, call.AuditID, call.Outcome.Kind, call.Outcome.Result, call.Outcome.latency())
	if err != nil && status.Code(err) != codes.NotFound {
		return false, err
	}
	h.ledger().remove(call.ID)
	return err == nil, nil
}

// keepReport leaves the event's outcome for the session's next decision to deliver.
func (h *Hook) keepReport() error {
	call, found := h.ledger().get(h.event.CallID)
	if !found {
		return nil
	}
	call.Outcome = h.event.outcome()
	return h.ledger().put(call)
}

// withhold can do nothing about the text of a failure, which Claude Code lets no hook replace.
func (h *Hook) withhold(cause error) error {
	if h.event.kind() == postToolUseFailure {
		return h.write(reply{Notice: "Interlock could not record that a call failed, and will before the next runs: " + cause.Error()})
	}
	return h.write(reply{
		Specific: specificReply{Event: postToolUse, Result: withheld(h.event.Tool, h.event.Response)},
		Notice:   "Interlock withheld a result that it could not check: " + cause.Error(),
	})
}

// settle delivers the reports that were kept, and those of calls whose end only a transcript shows,
// since Claude Code runs no hook for one that was refused or interrupted. Two processes may both
// deliver one, which counts once.
func (h *Hook) settle(ctx context.Context, current *conversation) error {
	calls, damaged := h.ledger().list()
	if damaged {
		current.outside("[a call whose record is damaged]")
	}
	transcripts := map[string]*conversation{}
	if h.event.IsProposal() {
		transcripts[h.event.transcriptOf(h.event.SubagentID)] = current
	}
	for _, call := range calls {
		if !call.Outcome.isKnown() {
			if transcripts[call.Transcript] == nil {
				transcripts[call.Transcript] = newConversation()
				_ = h.follow(call.Transcript, transcripts[call.Transcript]).catchUp() // The call stays open.
			}
			call.Outcome = transcripts[call.Transcript].outcomes[call.ID]
		}
		if !call.Outcome.isKnown() {
			continue
		}
		if _, err := h.deliver(ctx, call); err != nil {
			return fmt.Errorf("report an earlier call: %w", err)
		}
	}
	return nil
}

// counting has the findings that a second look at a call would get only because the first has spent.
var counting = []v1.Code{v1.Code_CODE_LIMIT_EXCEEDED, v1.Code_CODE_BUDGET_EXCEEDED, v1.Code_CODE_LOOP_DETECTED}

// reviewChange looks at a call whose arguments were changed after its check, as another hook can do
// unseen. It is too late to stop the call, so this records it, and ends the turn if the policy denies it.
func (h *Hook) reviewChange(ctx context.Context, s *interlock.Session, call openCall) (reply, error) {
	// Claude Code adds the user's answers to the arguments of a question.
	if call.Arguments == "" || call.Arguments == fingerprint(h.event.Input) || h.event.Tool == "AskUserQuestion" {
		return reply{}, nil
	}
	c, err := h.readConversation(ctx)
	if err != nil {
		return reply{}, err
	}
	d, err := h.evaluate(ctx, s, c, h.call(), interlock.Options{TestMode: true})
	if err != nil {
		return reply{}, fmt.Errorf("look at a call that was changed after its check: %w", err)
	}
	stands := func(f *v1.Finding) bool { return !f.Test && !slices.Contains(counting, f.Code) }
	if d.Verdict != v1.Verdict_VERDICT_DENY || !slices.ContainsFunc(d.Findings, stands) {
		return reply{}, nil
	}
	const changed = "A call was changed after Interlock had checked it, and ran in a form that the policy denies."
	return reply{Continue: new(false), StopReason: changed, Notice: changed + " " + d.Reason}, nil
}
