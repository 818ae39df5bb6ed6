package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"
	"google.golang.org/protobuf/types/known/durationpb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
)

func init() { declareKind("limit", compileLimit) }

// A limit bounds how many calls there are, or what they add up to.
type limit struct {
	*constraint
	sum, per *rules.Expr
	max      *apd.Decimal
	window   time.Duration
}

func compileLimit(e *expressions, path string, k *constraint) kind {
	path += ".limit"
	source := k.Limit
	l := &limit{
		constraint: k,
		sum:        e.add(path+".sum", source.Sum, rules.Use{Want: schema.Number}),
		per:        e.add(path+".per", source.Per, rules.Use{Want: rules.KeyKinds}),
		window:     source.Window.AsDuration(),
	}
	var err error
	l.max, _, err = apd.NewFromString(source.Max)
	switch {
	case source.Max == "":
		e.errorf(path+".max", "%s: a limit needs a max", e.owner)
	case err != nil || l.max.Form != apd.Finite || !schema.Tractable(source.Max):
		e.errorf(path+".max", "%s: max must be a plain number such as 50 or 0.3, not %.40q", e.owner, source.Max)
	case l.max.Sign() < 0:
		e.errorf(path+".max", "%s: max cannot be negative", e.owner)
	}
	if source.Window != nil && (l.window < time.Millisecond || l.window > maxSpan && l.window != policy.Forever) {
		e.errorf(path+".window", "%s: window must be between 1ms and ten years, or forever", e.owner)
	}
	e.limits = append(e.limits, l)
	return l
}

func (*limit) checkKind() v1.CheckKind { return v1.CheckKind_CHECK_KIND_LIMIT }

// LongestWindow returns how far back the policy's limits count across sessions.
func (p *Policy) LongestWindow() (longest time.Duration) {
	for _, l := range p.limits {
		longest = max(longest, l.window)
	}
	return longest
}

// A claim is what the call would add to one limit.
type claim struct {
	session.Claim
	limit *limit
	// assumed means that the counter was not read, and is taken to have room.
	assumed bool
	// paid means that the call is a retry, and the counter holds it already.
	paid bool
}

func (l *limit) check(d *decision) error {
	if l.window == 0 && d.Change == nil {
		d.needSession(l)
		return nil
	}
	c, err := d.claim(l)
	if err != nil {
		return err
	}
	usage, known := d.counters[string(c.Counter)]
	if c.Window == 0 {
		usage, known = session.Usage{Spent: d.task.Counted(c.Claim)}, true
	}
	c.assumed, c.Waived = !known, known && !c.Fits(usage)
	d.claims = append(d.claims, c)
	if !c.Waived {
		return nil
	}
	left := fmt.Sprintf("%s of %s is left", c.Left(usage), session.Plain(c.Max))
	var wait time.Duration
	if !usage.RoomAt.IsZero() && c.Window != policy.Forever {
		wait = max(usage.RoomAt.Sub(d.Now)+time.Second-1, time.Second).Truncate(time.Second)
		left += ", and there will be room for this call in " + phrase.Wait(wait)
	}
	f := d.fail(l.constraint, v1.Code_CODE_LIMIT_EXCEEDED, "The call would exceed the limit %q.")
	f.tell(left + ".")
	if wait > 0 {
		f.Retryable, f.RetryAfter = true, durationpb.New(wait)
	}
	return nil
}

func (d *decision) claim(l *limit) (c claim, err error) {
	c = claim{limit: l, Claim: session.Claim{Amount: apd.New(1, 0), Max: l.max, Window: l.window}}
	if l.sum != nil {
		if c.Amount, err = d.scope(l.policy).Amount(l.sum); err != nil {
			return c, err
		}
	}
	var per []string
	if l.per != nil {
		if per, err = d.scope(l.policy).Key(l.per); err != nil {
			return c, err
		}
	}
	name, earlier := d.agent.counterOf(l)
	c.Counter = l.policy.counterKey(name, per)
	for _, name := range earlier {
		c.Earlier = append(c.Earlier, l.policy.counterKey(name, per))
	}
	c.paid = d.retry.Paid(c.Counter) || slices.ContainsFunc(c.Earlier, d.retry.Paid)
	if !c.paid && per != nil && c.Window > 0 && d.retry.Paid(l.policy.counterKey(name, nil)) {
		_, c.paid = l.perOf(d.who) // WindowsOf has then carried it over.
	}
	if c.paid && c.Amount.Cmp(c.Max) <= 0 { // One that is too large by itself must still not fit.
		c.Amount = new(apd.Decimal)
	}
	return c, nil
}

// limitWithinSession returns the first that applies to the call and has no window, or nil.
func (d *decision) limitWithinSession() *limit {
	for _, k := range d.covered {
		l, isLimit := k.kind.(*limit)
		// One that is more in test mode than the agent's policy must not end the check.
		if !isLimit || l.window > 0 || k.inTest() && !k.isPartOf(d.agent.Own) {
			continue
		}
		if applies, _ := d.applies(k); applies {
			return l
		}
	}
	return nil
}

func (d *decision) needSession(l *limit) {
	d.add(l.policy, l.constraint, deny, v1.Code_CODE_SESSION_REQUIRED, fmt.Sprintf("The limit %q counts within a session, so the request needs a session_id.", l.Id))
}

// spend returns the charges of the call, and sorts its windowed claims into those to commit and
// those to read first.
func (d *decision) spend() (charges []*storagev1.Charge) {
	// A slow need is too dear to fetch for a call that a counter would deny.
	mayAssume := d.CheckedAtCommit && len(d.Needs) == 0
	for _, c := range d.claims {
		spends := d.spends(c)
		if c.assumed && (!spends || !mayAssume) {
			d.Needs = append(d.Needs, &CounterNeed{Claim: c.Claim, Now: d.Now, call: d.Call})
		}
		if !spends {
			continue
		}
		if c.Window > 0 {
			d.Claims = append(d.Claims, c.Claim)
		}
		l := c.limit
		charge := &storagev1.Charge{Counter: c.Counter, ConstraintId: l.Id, Shared: l.policy != d.agent.Own, Amount: session.Plain(c.Amount), Windowed: c.Window > 0}
		if name, _ := d.agent.counterOf(l); name != l.Id {
			charge.CounterName = name
		}
		charges = append(charges, charge)
	}
	return charges
}

// spends reports whether a claim adds to its counter. A limit that is enforced counts every call
// that is allowed, and one in test mode only what it would if it were enforced.
func (d *decision) spends(c claim) bool {
	switch l := c.limit; {
	case c.paid:
		return false
	case l.inTest():
		return !c.Waived && d.mayRun(d.verdictIfEnforced(l.policy))
	}
	return d.mayRun(d.verdict())
}
