package replay

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// A Trial says what a backtest tries.
type Trial struct {
	Store   *store.Store
	Catalog *catalog.Catalog
	// Drafts take the place of their agents' policies in Current.
	Current *catalog.Snapshot
	Drafts  []*engine.Policy
	// Verdicts are compared from Start to End. Decisions before that only spend.
	Start, End time.Time
	// AgainstStored compares with the verdicts that were given, and not with those that Current would give.
	AgainstStored bool
	// Judge, if set, is asked what no stored answer says.
	Judge fetch.Judge
}

// A Backtest takes stored requests in order, as if the drafts had been in force from the first.
type Backtest struct {
	Trial
	// Agents are those whose steps it needs, or nil for all. It needs them from Earliest, so that
	// sliding windows are full at its start.
	Agents   []string
	Earliest time.Time
	// Watch, if set, is shown the drafts' reply to each decision that is compared.
	Watch func(stored *v1.Decision, after *v1.EvaluateResponse, unjudged bool)

	// inForce is nil with AgainstStored.
	drafted, inForce *run
	tally            comparison

	pastAgents map[revisions]*engine.Agent
	data       pastData
	// listedInForce has the data that the played policies of Current list.
	listedInForce map[string]bool
	// rulings has what Judge has said of the current step, so that both runs hear the same.
	rulings map[string]*v1.Judgement
}

// NewBacktest reads no decision yet.
func NewBacktest(ctx context.Context, t Trial) (*Backtest, error) {
	b := &Backtest{Trial: t, data: pastData{db: t.Store, catalog: t.Catalog}, listedInForce: map[string]bool{}, rulings: map[string]*v1.Judgement{}}
	drafts := map[string]draft{}
	var window time.Duration
	for _, p := range t.Drafts {
		name := p.Source.Agent
		head, err := t.Catalog.Head(ctx, name)
		if err != nil {
			return nil, err
		}
		next := p.Succeed(engine.CountersOf(head.Policy, head.Counters), head.Change.Revision+1)
		drafts[name] = draft{p, engine.InUse(next.Counters)}
		b.tally.expect(p.Source, next.FromZero)
		b.tally.guardsChanged = b.tally.guardsChanged || !proto.Equal(head.Policy.GetOutput(), p.Source.Output)
		b.Agents, window = append(b.Agents, name), max(window, p.LongestWindow())
	}
	played := b.Agents
	if slices.Contains(played, engine.Everyone) {
		b.Agents, played = nil, slices.Concat(played, t.Current.Agents())
	}
	// A policy that does not load is an error, unless a draft takes its place.
	others := slices.DeleteFunc(slices.Concat(played, []string{engine.Everyone}), func(agent string) bool {
		return drafts[agent].Policy != nil || !t.Current.Has(agent)
	})
	longest, err := t.Current.LongestWindow(others)
	if err != nil {
		return nil, err
	}
	b.drafted = b.newRun(drafts, played)
	if !t.AgainstStored {
		b.inForce = b.newRun(nil, played)
		for _, agent := range played {
			for _, p := range b.inForce.agent(agent).Policies() {
				window = max(window, p.LongestWindow())
				for _, name := range p.Source.Data {
					b.listedInForce[name] = true
				}
			}
		}
	}
	b.Earliest = t.Start.Add(-max(window, longest))
	return b, nil
}

// A Difference is what a backtest tells of one decision. Either part may be nil.
type Difference struct {
	// Change is one of verdict, and Trial what the drafts would do but for test mode.
	Change, Trial *v1.BacktestChange
}

// Take plays one step.
func (b *Backtest) Take(ctx context.Context, step session.Step) (d Difference, _ error) {
	clear(b.rulings)
	after, err := b.drafted.take(ctx, step)
	if err != nil {
		return d, err
	}
	stored := step.Decision.GetDecision()
	before := &verdict{EvaluateResponse: stored.GetResponse(), late: stored.GetLate().GetFindings()}
	if b.inForce != nil {
		if before, err = b.inForce.take(ctx, step); err != nil {
			return d, err
		}
	}
	switch {
	case stored.GetProposal() == nil || step.Time.Before(b.Start):
		return d, nil
	case after == nil || before == nil:
		b.tally.erased++
		return d, nil
	case b.Watch != nil:
		b.Watch(stored, after.EvaluateResponse, after.unjudged)
	}
	return b.tally.add(stored, before, after, b.ownerIn(step.Agent)), nil
}

// isNewData tells data that only the drafts list. It is usually put when they are applied, and
// until then the denials for want of it would hide all that the drafts loosen.
func (b *Backtest) isNewData(name string) bool { return b.inForce != nil && !b.listedInForce[name] }

// ownerIn tells whose a constraint is that was met in an agent's call.
func (b *Backtest) ownerIn(agent string) func(id string) string {
	return func(id string) string {
		has := func(p *engine.Policy) bool { return p != nil && p.HasConstraint(id) }
		after := b.drafted.agent(agent)
		before, _ := b.Current.Agent(agent)
		if !has(after.Own) && (has(after.Shared) || !has(before.Own) && has(before.Shared)) {
			return engine.Everyone
		}
		return agent
	}
}

// Compared returns the number of decisions compared so far, or left out as erased.
func (b *Backtest) Compared() int64 { return b.tally.decisions + b.tally.erased }

// Summary sums up the steps so far.
func (b *Backtest) Summary() *v1.BacktestSummary { return b.tally.summary() }
