package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
)

// A Claim is what a call would add to the counter of a limit.
type Claim struct {
	Counter []byte
	// Earlier has closed counters whose counts this one goes on from.
	Earlier     [][]byte
	Amount, Max *apd.Decimal
	// Window is zero for a limit within one session.
	Window time.Duration
	// Waived means that a person has approved going past Max.
	Waived bool
}

// A Spend is what one call added to the counter of a limit with a window.
type Spend struct {
	Time   time.Time
	Amount *apd.Decimal
}

// Usage is how a claim's counter stands without the claim.
type Usage struct {
	Spent *apd.Decimal
	// RoomAt is when the window will have slid far enough for a claim that does not fit now.
	// It is zero if the claim can never fit.
	RoomAt time.Time
}

// Fits reports whether the counter can take the claim.
func (c Claim) Fits(u Usage) bool { return add(u.Spent, c.Amount).Cmp(c.Max) <= 0 }

// Left returns what the counter can still take, in plain decimal.
func (c Claim) Left(u Usage) string {
	if left := subtract(c.Max, u.Spent); left.Sign() > 0 {
		return Plain(left)
	}
	return "0"
}

// Plain writes a number with no exponent and no trailing zeros.
func Plain(d *apd.Decimal) string {
	reduced, _ := new(apd.Decimal).Reduce(d)
	return reduced.Text('f')
}

// add and subtract are exact: with no precision set nothing is rounded, and the exponents of
// amounts are far within apd's range.
func add(a, b *apd.Decimal) *apd.Decimal {
	sum := new(apd.Decimal)
	_, _ = apd.BaseContext.Add(sum, a, b)
	return sum
}

func subtract(a, b *apd.Decimal) *apd.Decimal { return add(a, new(apd.Decimal).Neg(b)) }

// amountOf reads what Plain wrote.
func amountOf(c *storagev1.Charge) *apd.Decimal {
	amount := new(apd.Decimal)
	_, _, _ = amount.SetString(c.Amount)
	return amount
}

// Windows holds windowed counters in memory, for runs that store nothing. The zero value is empty.
type Windows struct {
	counters map[string]*window
}

// A window lists its spends by time, each with the sum of all up to it. The first has lapsed.
type window struct {
	times []time.Time
	sums  []*apd.Decimal
}

// Spend adds a claim to its counter, no earlier than that counter's latest.
func (ws *Windows) Spend(c Claim, now time.Time) {
	w := ws.counters[string(c.Counter)]
	if w == nil {
		w = &window{times: []time.Time{{}}, sums: []*apd.Decimal{new(apd.Decimal)}}
		put(&ws.counters, string(c.Counter), w)
	}
	last := len(w.times) - 1
	if now.Before(w.times[last]) {
		now = w.times[last]
	}
	w.times = append(w.times, now)
	w.sums = append(w.sums, add(w.sums[last], c.Amount))
	for len(w.times) > 2 && !w.times[1].After(now.Add(-c.Window)) {
		w.times = w.times[1:]
		w.sums = w.sums[1:]
	}
}

// Refund takes back what a call spent, where that is still within its window.
func (ws *Windows) Refund(call Call) {
	for _, c := range call.Charges {
		w := ws.counters[string(c.Counter)]
		if w == nil || !c.Windowed {
			continue
		}
		if i, found := slices.BinarySearchFunc(w.times[1:], call.Time, time.Time.Compare); found {
			amount := amountOf(c)
			for later := i + 1; later < len(w.sums); later++ {
				w.sums[later] = subtract(w.sums[later], amount)
			}
		}
	}
}

// ClaimOf returns a claim that adds to a window what has been allowed already.
func ClaimOf(c *storagev1.Charge, window time.Duration) Claim {
	return Claim{Counter: c.Counter, Amount: amountOf(c), Window: window, Waived: true}
}

// CounterName returns the name of the counter that a charge went to.
func CounterName(c *storagev1.Charge) string { return cmp.Or(c.CounterName, c.ConstraintId) }

// Total adds up the claim's counter and the earlier ones, given what each has counted.
func (c Claim) Total(spent func(counter []byte) *apd.Decimal) *apd.Decimal {
	total := spent(c.Counter)
	for _, counter := range c.Earlier {
		total = add(total, spent(counter))
	}
	return total
}

// ChargesOf returns those of a decision, and of any others that allowed the same call.
func (s *State) ChargesOf(auditID string) (charges []*storagev1.Charge) {
	for _, call := range s.decisionsOf(auditID) {
		charges = append(charges, call.Charges...)
	}
	return charges
}

// Standing returns the decisions whose charges have not been given back, oldest first.
func (s *State) Standing() (calls []Call) {
	for _, call := range s.calls {
		if len(call.Charges) > 0 && !call.refunded {
			calls = append(calls, call)
		}
	}
	slices.SortFunc(calls, func(a, b Call) int { return a.Time.Compare(b.Time) })
	return calls
}

// Usage returns what a claim's counter has taken within its window.
func (ws *Windows) Usage(c Claim, now time.Time) Usage {
	w := ws.counters[string(c.Counter)]
	if w == nil {
		return Usage{Spent: new(apd.Decimal)}
	}
	first, _ := slices.BinarySearchFunc(w.times[1:], now.Add(-c.Window).Add(1), time.Time.Compare)
	total := w.sums[len(w.sums)-1]
	u := Usage{Spent: subtract(total, w.sums[first])}
	if !c.Fits(u) {
		if i, _ := slices.BinarySearchFunc(w.sums, subtract(add(total, c.Amount), c.Max), (*apd.Decimal).Cmp); i < len(w.sums) {
			u.RoomAt = w.times[i].Add(c.Window)
		}
	}
	return u
}

// Plus returns u as it would be with more spent, at a time that is not known.
func (u Usage) Plus(more Usage) Usage {
	if more.Spent.IsZero() {
		return u
	}
	return Usage{Spent: add(u.Spent, more.Spent), RoomAt: slices.MaxFunc([]time.Time{u.RoomAt, more.RoomAt}, time.Time.Compare)}
}
