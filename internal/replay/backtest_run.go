package replay

import (
	"cmp"
	"context"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A run plays a backtest's steps under one set of policies.
type run struct {
	*Backtest
	drafts map[string]draft
	// recalls means that a policy may ask what a session has shown.
	recalls bool

	// sessions has those that the scan is in the middle of, by Step.Session, and byName has them again.
	sessions map[string]*playedSession
	byName   map[session.Name]*playedSession
	tasks    map[session.Name]*storedTask
	windows  windows
}

// A draft has the counters that it would have if it were applied.
type draft struct {
	*engine.Policy
	counters engine.Counters
}

func (b *Backtest) newRun(drafts map[string]draft, played []string) *run {
	r := &run{Backtest: b, drafts: drafts, sessions: map[string]*playedSession{}, byName: map[session.Name]*playedSession{}, tasks: map[session.Name]*storedTask{}}
	r.recalls = slices.ContainsFunc(played, func(agent string) bool { return r.agent(agent).Recalls() })
	return r
}

// take returns nil unless the step is a call that can be decided again.
func (r *run) take(ctx context.Context, step session.Step) (*verdict, error) {
	s, err := r.sceneOf(ctx, step)
	if err != nil {
		return nil, err
	}
	agent, state, counters := r.agent(step.Agent), s.task.State(), r.windowsFor(ctx, step)
	var change *session.Change
	var shown *transcript.History
	switch stored := step.Decision.GetDecision(); {
	case step.Erased || s.isErased():
		if state != nil { // Its later steps rest on what is gone.
			change = state.Change(nil, step.Time)
			change.End(v1.EndState_END_STATE_ERASED)
		}
	case stored.GetProposal() != nil:
		return r.decide(ctx, agent, step, s, counters)
	case state == nil:
	case stored.GetOutput() != nil:
		shown = transcript.NewHistory(stored.History.Messages)
		answer := engine.Answer{Text: stored.Output.Text, ResultOf: stored.Tool}
		change = agent.Converse(stored.History, shown).Read(answer, cmp.Or(stored.Output.GetShown(), answer.Text), s.task, step.Time)
	case len(stored.GetHistory().GetMessages()) > 0:
		shown = transcript.NewHistory(stored.History.Messages)
		change = agent.Converse(stored.History, shown).Show(s.task, step.Time)
	case stored != nil:
		change = state.Change(stored.History, step.Time)
	case step.Event.GetReport() != nil:
		change, _ = agent.Report(s.task, step.Event.GetReport(), step.Time) // The draft may never have met the call.
	default:
		change = state.Change(nil, step.Time)
		if _, err := change.ResolveApproval(step.Event); err != nil {
			change = nil // The draft did not ask.
		}
	}
	if change != nil {
		for _, call := range change.Refunded {
			counters.Refund(call)
		}
		s.apply(change, shown)
	}
	return nil, ctx.Err()
}

func (r *run) windowsFor(ctx context.Context, step session.Step) *windows {
	if step.Earlier {
		return &windows{}
	}
	r.windows.unseen = func(counter []byte) ([]session.Spend, error) {
		return r.Store.UnseenSpends(ctx, counter, r.Agents, r.Earliest, r.End)
	}
	return &r.windows
}

func (r *run) agent(name string) engine.Agent {
	agent, _ := r.Current.Agent(name) // Only a policy that a draft replaces can be broken.
	agent.Data = nil                  // Each decision is given that of its time.
	if d, has := r.drafts[engine.Everyone]; has {
		agent.Shared, agent.SharedCounters = d.Policy, d.counters
	}
	if d, has := r.drafts[name]; has && name != engine.Everyone {
		agent.Own, agent.OwnCounters = d.Policy, d.counters
	}
	return agent
}

func (r *run) decide(ctx context.Context, agent engine.Agent, step session.Step, s scene, windows *windows) (*verdict, error) {
	stored, compared := step.Decision.Decision, !step.Time.Before(r.Start)
	judge, err := r.recall(ctx, agent, stored, compared)
	if err != nil {
		return nil, err
	}
	past := transcript.NewHistory(transcript.WithoutPending(stored.History.Messages, cmp.Or(step.Decision.Pending, stored.Proposal)))
	call := agent.Converse(stored.History, past).Propose(engine.Request{
		Proposal: stored.Proposal, Now: step.Time, AuditID: stored.AuditId, RequestID: stored.RequestId, Duplicates: step.Decision.Twins,
		HostAsks: stored.HostAsks, HostRead: stored.HostRead, ShowsMore: func() bool { return true }, // A retry that showed nothing has no record.
		Stops: engine.StopsIn(stored),
		// The stored answer then finds its approval. One that nobody was asked for stays pending.
		ApprovalID: func() string { return cmp.Or(stored.Response.ApprovalId, stored.AuditId) },
	})
	s.sources.Judge, s.sources.Lookups, s.sources.Data = judge, recalledLookups(stored.Lookups), r.data.of(stored, r.isNewData)
	d, err := dryrun.Decide(ctx, call, s.sources, s.task, windows)
	if err := cmp.Or(err, windows.err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, claim := range d.Claims {
		windows.Spend(claim, step.Time)
	}
	if d.Change != nil {
		s.apply(d.Change, past)
		s.own.state.KeepProposal(stored.AuditId, stored.Proposal)
	}
	return &verdict{EvaluateResponse: d.Response, unjudged: judge.assumed, unanswered: d.Outside.Unanswered}, nil
}
