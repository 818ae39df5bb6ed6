// Package replay runs a policy over recorded conversations, and stores nothing.
package replay

import (
	"context"
	"iter"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
)

// A Player decides the calls of transcripts. Each is a session of its own that shares no counter
// with the others, since a transcript does not say when it took place.
type Player struct {
	Agent engine.Agent
	// Who is the session, without messages.
	Who *v1.SessionHistory
	Now time.Time
	// Judge may be nil.
	Judge   fetch.Judge
	Judging engine.Judging
}

// Play yields each call with its decision, until ctx is done. A call sees the messages before its
// turn as they were recorded, whatever the verdicts on earlier calls.
func (p Player) Play(ctx context.Context, t Transcript) iter.Seq2[*v1.ToolCallProposal, *v1.EvaluateResponse] {
	return func(yield func(*v1.ToolCallProposal, *v1.EvaluateResponse) bool) {
		r := dryrun.NewSession(p.Agent, p.Who, p.Judge)
		for _, m := range t.Messages {
			for _, call := range m.ToolCalls {
				d := r.Decide(ctx, call, p.Now, p.Judging)
				if ctx.Err() != nil || !yield(call, d.Response) {
					return
				}
			}
			r.Hear(m)
		}
	}
}

// Answers yields what the output guards make of each answer: a message of the agent's with text and no call.
func (p Player) Answers(ctx context.Context, t Transcript) iter.Seq2[string, *v1.CheckOutputResponse] {
	return func(yield func(string, *v1.CheckOutputResponse) bool) {
		r := dryrun.NewSession(p.Agent, p.Who, p.Judge)
		for _, m := range t.Messages {
			for _, call := range m.ToolCalls {
				r.Decide(ctx, call, p.Now, engine.JudgeNone) // for its labels
			}
			if m.Role == v1.Role_ROLE_ASSISTANT && m.Text != "" && len(m.ToolCalls) == 0 {
				if review := r.Review(ctx, m.Text, p.Now, p.Judging); ctx.Err() != nil || !yield(m.Text, review.Response) {
					return
				}
			}
			r.Hear(m)
		}
	}
}
