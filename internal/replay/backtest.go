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

	sessions   map[string]*session.State
	windows    windows
	pastAgents map[revisions]*engine.Agent
	tally      comparison
}

// Take plays one step, and returns the change of verdict if there is one.
func (b *Backtest) Take(ctx context.Context, step session.Step) (*v1.BacktestChange, error) {
	agent, state, counters := b.agent(step.Agent), b.session(step), b.windowsFor(ctx, step)
	var change *session.Change
	switch stored := step.Decision.GetDecision(); {
	case step.Erased || state != nil && state.Totals.GetEndState() == v1.EndState_END_STATE_ERASED:
		if stored.GetProposal() != nil && !step.Time.Before(b.Start) {
			b.tally.erased++
		}
		if state != nil { // Its later steps rest on what is gone.
			change = state.Change(nil, step.Time)
			change.End(v1.EndState_END_STATE_ERASED)
		}
	case stored.GetProposal() != nil:
		return b.decide(ctx, agent, step, state, counters)
	case state == nil:
	case stored.GetOutput() != nil:
		conversation := agent.Converse(stored.History, transcript.NewHistory(stored.History.Messages))
		reading := conversation.Read(engine.Answer{Text: stored.Output.Text, ResultOf: stored.Tool}, state)
		change = state.Read(stored.History, reading, step.Time)
	case stored != nil:
		change = state.Change(stored.History, step.Time)
	case step.Event.GetReport() != nil:
		change, _ = agent.Report(state, step.Event.GetReport(), step.Time) // The draft may never have met the call.
	default:
		change = state.Change(nil, step.Time)
		if _, err := change.ResolveApproval(step.Event.GetResolution(), step.Event.KeyId); err != nil {
			change = nil // The draft did not ask.
		}
	}
	if change != nil {
		for _, call := range change.Refunded {
			counters.Refund(call)
		}
		state.Apply(change.Entry)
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
	if b.draft.Source.Agent == engine.Everyone {
		agent.Shared, agent.SharedCounters = b.draft, b.counters
	} else {
		agent.Own, agent.OwnCounters = b.draft, b.counters
	}
	return agent
}

func (b *Backtest) session(step session.Step) *session.State {
	if step.Session == "" {
		return nil
	}
	if b.sessions == nil {
		b.sessions = map[string]*session.State{}
	}
	state := cmp.Or(b.sessions[step.Session], &session.State{})
	if step.Last {
		delete(b.sessions, step.Session)
	} else {
		b.sessions[step.Session] = state
	}
	return state
}

func (b *Backtest) decide(ctx context.Context, agent engine.Agent, step session.Step, state *session.State, windows *windows) (*v1.BacktestChange, error) {
	stored, compared := step.Decision.Decision, !step.Time.Before(b.Start)
	judge, err := b.recall(ctx, agent, stored, compared)
	if err != nil {
		return nil, err
	}
	// A retry is decided again where it was at the time.
	agent.OwnRevision, agent.SharedRevision = stored.Response.PolicyRevision, stored.SharedPolicyRevision
	past := transcript.NewHistory(transcript.WithoutPending(stored.History.Messages, cmp.Or(step.Decision.Pending, stored.Proposal)))
	call := agent.Converse(stored.History, past).Propose(engine.Request{
		Proposal: stored.Proposal, Now: step.Time, AuditID: stored.AuditId, RequestID: stored.RequestId, Duplicates: step.Decision.Twins,
		HostAsks: stored.HostAsks, HostRead: stored.HostRead,
		// The stored answer then finds its approval. One that nobody was asked for stays pending.
		ApprovalID: func() string { return cmp.Or(stored.Response.ApprovalId, stored.AuditId) },
	})
	d := dryrun.Decide(ctx, call, judge, state, windows)
	if err := cmp.Or(windows.err, ctx.Err()); err != nil || !compared {
		return nil, err
	}
	after := d.Response
	if d.ReplayOf != "" {
		after = &v1.EvaluateResponse{Verdict: v1.Verdict_VERDICT_ALLOW}
	}
	if b.Watch != nil {
		b.Watch(stored, after, judge.assumed)
	}
	return b.tally.add(stored, after, judge.assumed), nil
}

// Compared returns the number of decisions compared so far, or left out as erased.
func (b *Backtest) Compared() int64 { return b.tally.decisions + b.tally.erased }

// Summary sums up the steps so far.
func (b *Backtest) Summary() *v1.BacktestSummary { return b.tally.summary(b.draft.Source.Constraints) }
