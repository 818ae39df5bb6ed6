package replay

import (
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Alone decides a stored call or answer in a new session, and shows the reply to Watch. It is for
// those that no scan yields.
func (b *Backtest) Alone(ctx context.Context, stored *v1.Decision) error {
	agent, messages, now := b.agent(stored.History.Agent), stored.History.Messages, stored.Now.AsTime()
	judge, err := b.recall(ctx, agent, stored, true)
	if err != nil {
		return err
	}
	var state *session.State
	if stored.History.SessionId != "" {
		state = &session.State{}
	}
	var after *v1.EvaluateResponse
	if stored.Proposal != nil {
		c := agent.Converse(stored.History, transcript.NewHistory(transcript.WithoutPending(messages, stored.Proposal)))
		request := engine.Request{Proposal: stored.Proposal, Now: now, AuditID: stored.AuditId, HostAsks: stored.HostAsks, HostRead: stored.HostRead}
		after = dryrun.Decide(ctx, c.Propose(request), judge, state, &session.Windows{}).Response
	} else {
		answer := engine.Answer{Text: stored.Output.GetText(), ResultOf: stored.Tool, Now: now}
		c := agent.Converse(stored.History, transcript.NewHistory(messages))
		r := dryrun.Review(ctx, c.ProposeAnswer(answer), judge, state).Response
		after = &v1.EvaluateResponse{Verdict: r.Verdict, TestVerdict: r.TestVerdict, Reason: r.Reason, Findings: r.Findings}
	}
	b.Watch(stored, after, judge.assumed)
	return ctx.Err()
}
