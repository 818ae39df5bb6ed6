package replay

import (
	"context"
	"slices"
	"time"

	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// NewBacktest prepares to compare a draft's verdicts with those stored from start to end, beside the other policies of current.
func NewBacktest(ctx context.Context, db *store.Store, policies *catalog.Catalog, current *catalog.Snapshot, draft *engine.Policy, start, end time.Time) (*Backtest, error) {
	name := draft.Source.Agent
	others := slices.DeleteFunc(current.Agents(), func(other string) bool {
		meetsDraft := name == engine.Everyone || other == engine.Everyone
		return other == name || !meetsDraft
	})
	window, err := current.LongestWindow(others)
	if err != nil {
		return nil, err
	}
	head, err := policies.Head(ctx, name)
	if err != nil {
		return nil, err
	}
	next := draft.Succeed(engine.CountersOf(head.Policy, head.Counters), head.Change.Revision+1)
	b := &Backtest{
		Start: start, Earliest: start.Add(-max(window, draft.LongestWindow())),
		draft: draft, counters: engine.InUse(next.Counters), current: current, policies: policies, db: db,
		sessions: map[string]*playedSession{}, byName: map[session.Name]*playedSession{}, tasks: map[session.Name]*storedTask{},
	}
	played := others
	if name != engine.Everyone {
		b.Agents = []string{name}
		played = b.Agents
	}
	b.recalls = slices.ContainsFunc(played, func(agent string) bool { return b.agent(agent).Recalls() })
	b.unseen = func(ctx context.Context, counter []byte) ([]session.Spend, error) {
		return db.UnseenSpends(ctx, counter, b.Agents, b.Earliest, end)
	}
	return b, nil
}
