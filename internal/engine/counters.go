package engine

import (
	"slices"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// Counters has the counter of each limit of a policy, by the limit's ID.
type Counters map[string]*storagev1.Counter

// InUse takes stored counters that may be nil.
func InUse(stored *storagev1.Counters) Counters {
	counters := Counters{}
	for _, c := range stored.GetCounters() {
		if !c.Unused {
			counters[c.Limit.Id] = c
		}
	}
	return counters
}

// CountersOf returns the counters of a revision: those stored with it, or else one for each limit, named by its ID.
func CountersOf(p *v1.Policy, stored *storagev1.Counters) *storagev1.Counters {
	if stored != nil {
		return stored
	}
	counters := &storagev1.Counters{}
	for _, k := range p.GetConstraints() {
		if k.Limit != nil {
			counters.Counters = append(counters.Counters, &storagev1.Counter{Name: k.Id, Limit: k})
		}
	}
	return counters
}

// of returns the name of a limit's counter, and those of the earlier ones that it goes on from.
func (cs Counters) of(l *limit) (name string, earlier []string) {
	if c := cs[l.Id]; c != nil {
		return c.Name, c.Earlier
	}
	return l.Id, nil
}

func (a Agent) counterOf(l *limit) (name string, earlier []string) {
	if l.policy == a.Own {
		return a.OwnCounters.of(l)
	}
	return a.SharedCounters.of(l)
}

// counterKey is what a count is stored under.
func (p *Policy) counterKey(name string, per []string) []byte {
	key := digest.Of(append([]string{p.Source.Agent, name}, per...)...)
	return key[:16]
}

// WindowsOf returns what a charge that was made within a session adds to the policy's limits that
// have since been given a window. If one has also been given a `per`, who must be enough to work that out.
func (p *Policy) WindowsOf(counters Counters, who *v1.SessionHistory, charge *storagev1.Charge) (claims []session.Claim) {
	charged := session.CounterName(charge)
	for _, l := range p.limits {
		if l.window == 0 {
			continue
		}
		if name, earlier := counters.of(l); charged != name && !slices.Contains(earlier, charged) {
			continue
		}
		claim := session.ClaimOf(charge, l.window)
		if hadNoPer := slices.Equal(charge.Counter, p.counterKey(charged, nil)); hadNoPer && l.per != nil {
			per, known := l.perOf(who)
			if !known {
				continue
			}
			claim.Counter = p.counterKey(charged, per)
		}
		if !slices.ContainsFunc(claims, func(other session.Claim) bool { return slices.Equal(other.Counter, claim.Counter) }) {
			claims = append(claims, claim)
		}
	}
	return claims
}

// perOf returns the `per` of a limit, if that needs nothing of a call but who makes it.
func (l *limit) perOf(who *v1.SessionHistory) (per []string, known bool) {
	facts := &rules.Facts{Session: who, Route: who.GetRoute(), Past: rules.NewPast(transcript.NewHistory(nil), l.policy.Tool, nil)}
	per, err := l.policy.env.Bind(facts).Key(l.per)
	return per, err == nil
}

// EarlierCounters returns the closed counters whose counts a stored decision's charge goes on from.
// It works the charge's `per` out again from the call alone, and returns none if that does not give
// the counter that was charged.
func (a Agent) EarlierCounters(d *v1.Decision, charge *storagev1.Charge) (counters [][]byte) {
	p := a.Own
	if charge.Shared {
		p = a.Shared
	}
	if p == nil {
		return nil
	}
	i := slices.IndexFunc(p.limits, func(l *limit) bool { return l.Id == charge.ConstraintId })
	if i < 0 {
		return nil
	}
	l := p.limits[i]
	name, earlier := a.counterOf(l)
	if len(earlier) == 0 {
		return nil
	}
	var per []string
	if l.per != nil {
		call := a.Converse(d.History, transcript.NewHistory(nil)).Propose(Request{Proposal: d.Proposal, Now: d.Now.AsTime(), HostRead: d.HostRead})
		per, _ = call.begin(nil).scope(p).Key(l.per) // A failure gives another counter.
	}
	if !slices.Equal(p.counterKey(name, per), charge.Counter) {
		return nil
	}
	for _, name := range earlier {
		counters = append(counters, p.counterKey(name, per))
	}
	return counters
}
