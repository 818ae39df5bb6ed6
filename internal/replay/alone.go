package replay

import (
	"context"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Alone decides a stored call or answer in a new session, or in its task as that stood, and shows the reply to Watch. It is for
// those that no scan yields.
func (b *Backtest) Alone(ctx context.Context, stored *v1.Decision) error {
	agent, messages, now := b.drafted.agent(stored.History.Agent), stored.History.Messages, stored.Now.AsTime()
	judge, err := b.recall(ctx, agent, stored, true)
	if err != nil {
		return err
	}
	var task *engine.Task
	sources := fetch.Sources{Judge: judge, Lookups: recalledLookups(stored.Lookups), Data: b.data.of(stored, b.isNewData)}
	if name := session.NameOf(stored.History); stored.InTask {
		whole, err := readTask(ctx, b.Store, name)
		if err != nil {
			return err
		}
		task, sources.Showings = whole.at(name, stored.History, stored.CreateTime.AsTime(), b.drafted.agent), whole.showings
	} else if name.ID != "" {
		task = engine.Alone(&session.State{})
	}
	var after *v1.EvaluateResponse
	if stored.Proposal != nil {
		c := agent.Converse(stored.History, transcript.NewHistory(transcript.WithoutPending(messages, stored.Proposal)))
		request := engine.Request{Proposal: stored.Proposal, Now: now, AuditID: stored.AuditId, HostAsks: stored.HostAsks, HostRead: stored.HostRead, Stops: engine.StopsIn(stored)}
		d, err := dryrun.Decide(ctx, c.Propose(request), sources, task, &session.Windows{})
		if err != nil {
			return err
		}
		after = d.Response
	} else {
		answer := engine.Answer{Text: stored.Output.GetText(), ResultOf: stored.Tool, ToAgent: stored.Output.GetToAgent(), Now: now}
		review, err := dryrun.Review(ctx, agent.Converse(stored.History, transcript.NewHistory(messages)).ProposeAnswer(answer), sources, task)
		if err != nil {
			return err
		}
		r := review.Response
		after = &v1.EvaluateResponse{Verdict: r.Verdict, TestVerdict: r.TestVerdict, Reason: r.Reason, Findings: r.Findings}
	}
	b.Watch(stored, after, judge.assumed)
	return ctx.Err()
}
