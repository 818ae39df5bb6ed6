package store

import (
	"context"
	"errors"
	"slices"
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

// readEffects plays a session's log from its start.
func (t *timeline) readEffects(ctx context.Context, log []byte) error {
	t.effects = map[int64]effect{}
	t.counts = map[string][]count{}
	state := &session.State{}
	var version int32
	var body []byte
	return t.db.Slow.Each(ctx, `SELECT version, body FROM session_log WHERE log = $1 AND live ORDER BY version`, []any{log}, []any{&version, &body}, func() error {
		entry, err := t.db.OpenEntry(log, version, body)
		if err != nil {
			return err
		}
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
	for _, c := range slices.Backward(t.counts[string(counter)]) {
		if c.version <= version {
			return c.amount
		}
	}
	return new(apd.Decimal)
}
