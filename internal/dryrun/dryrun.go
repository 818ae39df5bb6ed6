// Package dryrun runs the engine against state that is all in memory, and stores nothing. Policy
// tests, replay, backtests and drafting go through it.
package dryrun

import (
	"context"
	"strconv"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Windows are the counters of limits with a window.
type Windows interface {
	Usage(c session.Claim, now time.Time) session.Usage
	Spend(c session.Claim, now time.Time)
}

// Decide decides a call, and applies the decision to state and windows. state may be nil, and so may j.
func Decide(ctx context.Context, call *engine.Call, j fetch.Judge, state *session.State, windows Windows) *engine.Decision {
	sources := fetch.Sources{Judge: j, Counter: func(_ context.Context, c session.Claim, now time.Time) (session.Usage, error) {
		return windows.Usage(c, now), nil
	}}
	d := call.Decide(state)
	for len(d.Needs) > 0 {
		_ = sources.Fetch(ctx, d.Needs) // These counters cannot fail.
		d = call.Decide(state)
	}
	d.Apply(state, windows.Spend, call.Now)
	return d
}

// Review runs the output guards on an answer. state may be nil, and so may j.
func Review(ctx context.Context, answer *engine.ProposedAnswer, j fetch.Judge, state *session.State) *engine.Review {
	review := answer.Review(state)
	for len(review.Needs) > 0 {
		_ = fetch.Sources{Judge: j}.Fetch(ctx, review.Needs) // An answer needs no counter.
		review = answer.Review(state)
	}
	return review
}

// A Session plays one conversation by itself.
type Session struct {
	judge        fetch.Judge
	history      *transcript.History
	conversation *engine.Conversation
	state        session.State
	windows      session.Windows
	calls        int
}

// NewSession starts one with no messages. who must have a session ID, and j may be nil.
func NewSession(a engine.Agent, who *v1.SessionHistory, j fetch.Judge) *Session {
	history := transcript.NewHistory(nil)
	return &Session{judge: j, history: history, conversation: a.Converse(who, history)}
}

// Hear adds messages to the conversation.
func (s *Session) Hear(messages ...*v1.Message) { s.history.Append(messages...) }

// Decide decides a call as if it were live. Nobody is there to approve one that asks.
func (s *Session) Decide(ctx context.Context, proposal *v1.ToolCallProposal, now time.Time, judging engine.Judging) *engine.Decision {
	s.calls++
	call := s.conversation.Propose(engine.Request{Proposal: proposal, Now: now, AuditID: strconv.Itoa(s.calls), Judging: judging})
	return Decide(ctx, call, s.judge, &s.state, &s.windows)
}

// Review runs the output guards on an answer.
func (s *Session) Review(ctx context.Context, text string, now time.Time, judging engine.Judging) *engine.Review {
	return Review(ctx, s.conversation.ProposeAnswer(engine.Answer{Text: text, Now: now, Judging: judging}), s.judge, &s.state)
}
