package replay

import (
	"cmp"
	"context"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// A Backtest takes stored requests in order, as if a draft had been in force from the first.
type Backtest struct {
	// Agents are those whose steps it needs, or nil for all. It needs them from Earliest, so that
	// sliding windows are full at its start.
	Agents   []string
	Earliest time.Time
	// Judge, if set, is asked what no stored answer says.
	Judge fetch.Judge
	// Start is the time from which verdicts are compared. Decisions before it only spend.
	Start time.Time
	// Watch, if set, is shown the draft's reply to each decision that is compared.
	Watch func(stored *v1.Decision, after *v1.EvaluateResponse, unjudged bool)

	draft *engine.Policy
	// counters are those that the draft would have if it were applied.
	counters engine.Counters
	current  *catalog.Snapshot
	policies *catalog.Catalog
	// unseen returns what a counter took from calls that are in no step, or were erased.
	unseen func(ctx context.Context, counter []byte) ([]session.Spend, error)

	db *store.Store
	// recalls means that a policy may ask what a session has shown.
	recalls bool

	// sessions has those that the scan is in the middle of, by Step.Session, and byName has them again.
	sessions   map[string]*playedSession
	byName     map[session.Name]*playedSession
	tasks      map[session.Name]*storedTask
	windows    windows
	pastAgents map[revisions]*engine.Agent
	tally      comparison
}

// Take plays one step, and returns the change of verdict if there is one.
func (b *Backtest) Take(ctx context.Context, step session.Step) (*v1.BacktestChange, error) {
	s, err := b.sceneOf(ctx, step)
	if err != nil {
		return nil, err
	}
	agent, state, counters := b.agent(step.Agent), s.task.State(), b.windowsFor(ctx, step)
	var change *session.Change
	var shown *transcript.History
	switch stored := step.Decision.GetDecision(); {
	case step.Erased || s.isErased():
		if stored.GetProposal() != nil && !step.Time.Before(b.Start) {
			b.tally.erased++
		}
		if state != nil { // Its later steps rest on what is gone.
			change = state.Change(nil, step.Time)
			change.End(v1.EndState_END_STATE_ERASED)
		}
	case stored.GetProposal() != nil:
		return b.decide(ctx, agent, step, s, counters)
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

func (b *Backtest) windowsFor(ctx context.Context, step session.Step) *windows {
	if step.Earlier {
		return &windows{}
	}
	b.windows.unseen = func(counter []byte) ([]session.Spend, error) { return b.unseen(ctx, counter) }
	return &b.windows
}

func (b *Backtest) agent(name string) engine.Agent {
	agent, _ := b.current.Agent(name) // Only the policy that the draft replaces can be broken.
	switch b.draft.Source.Agent {
	case engine.Everyone:
		agent.Shared, agent.SharedCounters = b.draft, b.counters
	case name:
		agent.Own, agent.OwnCounters = b.draft, b.counters
	}
	return agent
}

func (b *Backtest) decide(ctx context.Context, agent engine.Agent, step session.Step, s scene, windows *windows) (*v1.BacktestChange, error) {
	stored, compared := step.Decision.Decision, !step.Time.Before(b.Start)
	judge, err := b.recall(ctx, agent, stored, compared)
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
	s.sources.Judge = judge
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
	if !compared {
		return nil, nil
	}
	after := d.Response
	if b.Watch != nil {
		b.Watch(stored, after, judge.assumed)
	}
	return b.tally.add(stored, after, judge.assumed), nil
}

// Compared returns the number of decisions compared so far, or left out as erased.
func (b *Backtest) Compared() int64 { return b.tally.decisions + b.tally.erased }

// Summary sums up the steps so far.
func (b *Backtest) Summary() *v1.BacktestSummary { return b.tally.summary(b.draft.Source.Constraints) }
