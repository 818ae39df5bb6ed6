package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"
	"google.golang.org/protobuf/types/known/durationpb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
)

type limit struct {
	sum, per *rules.Expr
	max      *apd.Decimal
	window   time.Duration
}

func (e *expressions) compileLimit(path string, source *v1.Limit) *limit {
	l := &limit{
		sum:    e.add(path+".sum", source.Sum, rules.Use{Want: schema.Number}),
		per:    e.add(path+".per", source.Per, rules.Use{Want: rules.KeyKinds}),
		window: source.Window.AsDuration(),
	}
	var err error
	switch l.max, _, err = apd.NewFromString(source.Max); {
	case source.Max == "":
		e.errorf(path+".max", "%s: a limit needs a max", e.owner)
	case err != nil || l.max.Form != apd.Finite || !schema.Tractable(source.Max):
		e.errorf(path+".max", "%s: max must be a plain number such as 50 or 0.3, not %.40q", e.owner, source.Max)
	case l.max.Sign() < 0:
		e.errorf(path+".max", "%s: max cannot be negative", e.owner)
	}
	if source.Window != nil && (l.window < time.Millisecond || l.window > maxSpan) {
		e.errorf(path+".window", "%s: window must be between 1ms and ten years", e.owner)
	}
	return l
}

// LongestWindow returns how far back the policy's limits count across sessions.
func (p *Policy) LongestWindow() (longest time.Duration) {
	for _, k := range p.constraints {
		if k.limit != nil {
			longest = max(longest, k.limit.window)
		}
	}
	return longest
}

// A claim is what the call would add to one limit.
type claim struct {
	session.Claim
	constraint *constraint
	// assumed means that the counter was not read, and is taken to have room.
	assumed bool
	// paid means that the call is a retry, and the counter holds it already.
	paid bool
}

func (d *decision) checkLimit(k *constraint) error {
	if k.limit.window == 0 && d.Change == nil {
		d.needSession(k)
		return nil
	}
	c, err := d.claim(k)
	if err != nil {
		return err
	}
	usage, known := d.usage[string(c.Counter)]
	if c.Window == 0 {
		usage, known = session.Usage{Spent: d.state.Counted(c.Claim)}, true
	}
	c.assumed, c.Waived = !known, known && !c.Fits(usage)
	d.claims = append(d.claims, c)
	if !c.Waived {
		return nil
	}
	left := fmt.Sprintf("%s of %s is left", c.Left(usage), session.Plain(c.Max))
	var wait time.Duration
	if !usage.RoomAt.IsZero() {
		wait = max(usage.RoomAt.Sub(d.Now)+time.Second-1, time.Second).Truncate(time.Second)
		left += fmt.Sprintf(", and there will be room for this call in %v", wait)
	}
	f := d.fail(k, v1.Code_CODE_LIMIT_EXCEEDED, "The call would pass the limit %q.")
	f.tell(left + ".")
	if wait > 0 {
		f.Retryable, f.RetryAfter = true, durationpb.New(wait)
	}
	return nil
}

func (d *decision) claim(k *constraint) (c claim, err error) {
	c = claim{constraint: k, Claim: session.Claim{Amount: apd.New(1, 0), Max: k.limit.max, Window: k.limit.window}}
	if k.limit.sum != nil {
		if c.Amount, err = d.scope(k.policy).Amount(k.limit.sum); err != nil {
			return c, err
		}
	}
	var per []string
	if k.limit.per != nil {
		if per, err = d.scope(k.policy).Key(k.limit.per); err != nil {
			return c, err
		}
	}
	name, earlier := d.agent.counterOf(k)
	c.Counter = k.policy.counterKey(name, per)
	for _, name := range earlier {
		c.Earlier = append(c.Earlier, k.policy.counterKey(name, per))
	}
	c.paid = d.retry.Paid(c.Counter) || slices.ContainsFunc(c.Earlier, d.retry.Paid)
	if !c.paid && per != nil && c.Window > 0 && d.retry.Paid(k.policy.counterKey(name, nil)) {
		_, c.paid = k.perOf(d.who) // WindowsOf has then carried it over.
	}
	if c.paid && c.Amount.Cmp(c.Max) <= 0 { // One that is too large by itself must still not fit.
		c.Amount = new(apd.Decimal)
	}
	return c, nil
}

func (d *decision) needSession(k *constraint) {
	d.add(k.policy, k, deny, v1.Code_CODE_SESSION_REQUIRED, fmt.Sprintf("The limit %q counts within a session, so the request needs a session_id.", k.Id))
}

// spend returns the charges of the call, and sorts its windowed claims into those to commit and
// those to read first.
func (d *decision) spend() (charges []*storagev1.Charge) {
	for _, c := range d.claims {
		spends := d.spends(c)
		if c.assumed && (!spends || !d.CheckedAtCommit || len(d.Questions) > 0) {
			d.Unread = append(d.Unread, c.Claim)
		}
		if !spends {
			continue
		}
		if c.Window > 0 {
			d.Claims = append(d.Claims, c.Claim)
		}
		k := c.constraint
		charge := &storagev1.Charge{Counter: c.Counter, ConstraintId: k.Id, Shared: k.policy != d.agent.Own, Amount: session.Plain(c.Amount), Windowed: c.Window > 0}
		if name, _ := d.agent.counterOf(k); name != k.Id {
			charge.CounterName = name
		}
		charges = append(charges, charge)
	}
	return charges
}

// spends reports whether a claim adds to its counter. A limit that is enforced counts every call
// that is allowed, and one in test mode only what it would if it were enforced.
func (d *decision) spends(c claim) bool {
	switch k := c.constraint; {
	case c.paid:
		return false
	case k.inTest():
		return !c.Waived && d.mayRun(d.verdictIfEnforced(k.policy))
	}
	return d.mayRun(d.verdict())
}
