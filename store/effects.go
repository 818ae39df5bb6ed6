package store

import (
	"context"
	"errors"
	"sort"
	"time"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

// An effect is what one entry of a session's log left behind.
type effect struct {
	version int32
	totals  *v1.Totals
	elapsed time.Duration
	route   string
	taints  bool
	// charges are those that it made, or else gave back from the decision with the ID refunded.
	charges  []*storagev1.Charge
	refunded string
}

// A count is what a counter stood at from one entry on.
type count struct {
	version int32
	amount  *apd.Decimal
}

// A playback is a session's log as far as it has been played.
type playback struct {
	state   session.State
	version int32
	// effects are found by their time in Unix microseconds, which is that of their record.
	effects map[int64]effect
	// counts has each value that a counter has had in the session, oldest first.
	counts map[string][]count
}

// pausedPlaybacks is how many lists of events can go on to their next page without playing their log again.
const pausedPlaybacks = 8

// play goes on to the end of the log.
func (t *timeline) play(ctx context.Context, log []byte) error {
	state := &t.state
	var version int32
	var body []byte
	return t.db.Slow.Each(ctx, `SELECT version, body FROM session_log WHERE log = $1 AND version > $2 AND live ORDER BY version`, []any{log, t.version}, []any{&version, &body}, func() error {
		entry, err := t.db.OpenEntry(log, version, body)
		if err != nil {
			return err
		}
		if t.effects == nil || entry.Erases {
			t.effects, t.counts = map[int64]effect{}, map[string][]count{}
		}
		t.version = version
		e := effect{version: version, totals: entry.Totals, charges: entry.Call.GetCharges()}
		e.taints = entry.Totals.GetTainted() && !state.Totals.GetTainted()
		state.Apply(entry)
		e.elapsed = state.Elapsed(state.Updated)
		e.route = state.Identity.GetRoute()
		changed := e.charges
		if entry.Refund {
			call, _ := state.Call(entry.ReportedCall)
			e.charges = call.Charges
			e.refunded = call.AuditID
			changed = state.ChargesOf(call.AuditID)
		}
		for _, c := range changed {
			t.counts[string(c.Counter)] = append(t.counts[string(c.Counter)], count{version, state.Spent(c.Counter)})
		}
		t.effects[state.Updated.UnixMicro()] = e
		return nil
	})
}

// spending returns the session's total in each limit that an effect changed. d made the charges.
// If it is nil, a total leaves out what its limit goes on from.
func (t *timeline) spending(ctx context.Context, e effect, d *v1.Decision) (list []*v1.Spending, err error) {
	spent := func(counter []byte) *apd.Decimal { return t.countAfter(e.version, counter) }
	for _, c := range e.charges {
		claim := session.Claim{Counter: c.Counter}
		if d != nil {
			claim.Earlier, err = t.earlier(ctx, d, c)
			if err != nil {
				return nil, err
			}
		}
		list = append(list, &v1.Spending{ConstraintId: c.ConstraintId, Shared: c.Shared, Amount: session.Plain(claim.Total(spent))})
	}
	return list, nil
}

func (t *timeline) spendingAfterRefund(ctx context.Context, e effect) ([]*v1.Spending, error) {
	if len(e.charges) == 0 {
		return nil, nil
	}
	d, err := t.Brief(ctx, e.refunded)
	if err != nil && !errors.Is(err, ErrNotFound) { // It may have been pruned.
		return nil, err
	}
	return t.spending(ctx, e, d)
}

func (t *timeline) countAfter(version int32, counter []byte) *apd.Decimal {
	counts := t.counts[string(counter)]
	if n := sort.Search(len(counts), func(i int) bool { return counts[i].version > version }); n > 0 {
		return counts[n-1].amount
	}
	return new(apd.Decimal)
}
