package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/policy"
)

// mostUnusedCounters bounds the counters that a policy keeps for limits that it no longer has.
const mostUnusedCounters = 1000

// CounterNames has the name of each counter of a policy that is not named by its limit's ID.
type CounterNames map[string]string

// NamesOf takes counters that may be nil.
func NamesOf(counters *storagev1.Counters) CounterNames {
	names := CounterNames{}
	for _, c := range counters.GetCounters() {
		if !c.Unused && c.Name != c.Limit.Id {
			names[c.Limit.Id] = c.Name
		}
	}
	return names
}

func (a Agent) counterName(k *constraint) string {
	if k.policy == a.Own {
		return cmp.Or(a.OwnCounters[k.Id], k.Id)
	}
	return cmp.Or(a.SharedCounters[k.Id], k.Id)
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

// A Succession is what becomes of a policy's counters in a new revision.
type Succession struct {
	Counters *storagev1.Counters
	// NewWindows has by name the window of each counter that has so far counted within sessions.
	NewWindows map[string]time.Duration
}

// Succeed hands the counters of the revision before to the limits of p, which is nil if the new
// revision deletes the policy. A limit keeps its count through a change of its ID or of what it
// counts, and through both if it still counts all that it did.
func (p *Policy) Succeed(before *storagev1.Counters, revision int32) Succession {
	s := &succession{before: before.GetCounters(), heirs: map[*storagev1.Counter]*constraint{}, inherited: map[*constraint]*storagev1.Counter{}}
	if p != nil {
		s.limits = slices.DeleteFunc(slices.Clone(p.constraints), func(k *constraint) bool { return k.limit == nil })
	}
	for _, unused := range []bool{false, true} {
		s.match(unused, byID, (*constraint).countsAllOf)
		s.match(unused, byDefinition, nil)
		s.match(unused, byID, nil)
		s.match(unused, byMeasure, (*constraint).countsAllOf)
	}
	s.replaceCopies()
	return s.result(revision)
}

type succession struct {
	before []*storagev1.Counter
	limits []*constraint
	// heirs and inherited hold the same pairs.
	heirs     map[*storagev1.Counter]*constraint
	inherited map[*constraint]*storagev1.Counter
}

// match gives each limit that has no counter the first free one with the same key that fits, if fits is set.
func (s *succession) match(unused bool, key func(*v1.Constraint) string, fits func(*constraint, *v1.Constraint) bool) {
	free := map[string][]*storagev1.Counter{}
	for _, c := range s.before {
		if c.Unused == unused && c.Limit != nil && s.heirs[c] == nil {
			free[key(c.Limit)] = append(free[key(c.Limit)], c)
		}
	}
	for _, k := range s.limits {
		if s.inherited[k] != nil {
			continue
		}
		for _, c := range free[key(k.Constraint)] {
			if s.heirs[c] == nil && (fits == nil || fits(k, c.Limit)) {
				s.heirs[c], s.inherited[k] = k, c
				break
			}
		}
	}
}

// replaceCopies is for a limit that was renamed in two steps: a copy was added, and now the original goes.
func (s *succession) replaceCopies() {
	leaving := map[string]*storagev1.Counter{}
	for _, c := range s.before {
		if !c.Unused && s.heirs[c] == nil {
			leaving[c.Name] = c
		}
	}
	for _, k := range s.limits {
		own := s.inherited[k]
		if original := leaving[own.GetCopyOf()]; original != nil && s.heirs[original] == nil {
			delete(s.heirs, own)
			s.heirs[original], s.inherited[k] = k, original
		}
	}
}

func (s *succession) result(revision int32) Succession {
	r := Succession{Counters: &storagev1.Counters{}, NewWindows: map[string]time.Duration{}}
	taken := map[string]bool{}
	for _, c := range s.before {
		taken[c.Name] = true
	}
	// originals has the counters that go on counting every call of a kind, by that kind.
	originals, kept := map[string]string{}, map[*storagev1.Counter]bool{}
	for _, k := range s.limits {
		if old := s.inherited[k]; old != nil && !startsAfresh(k, old) {
			kept[old] = true
			if kind := byDefinition(k.Constraint); originals[kind] == "" && k.Mode != v1.Mode_MODE_TEST && kind == byDefinition(old.Limit) {
				originals[kind] = old.Name
			}
		}
	}
	for _, k := range s.limits {
		old := s.inherited[k]
		c := &storagev1.Counter{Name: k.Id, Limit: proto.CloneOf(k.Constraint), Restarts: old.GetRestarts()}
		c.Limit.Message = ""
		if startsAfresh(k, old) {
			c.Restarts = append(slices.Clip(c.Restarts), k.Limit.Restart)
		}
		switch {
		case kept[old]:
			c.Name = old.Name
			if k.limit.window > 0 && old.Limit.Limit.Window == nil {
				r.NewWindows[c.Name] = k.limit.window
			}
		case taken[k.Id] || k.Limit.Restart != "":
			c.Name = fmt.Sprintf("%s\x00%d", k.Id, revision) // No ID holds a NUL.
		}
		if original := originals[byDefinition(k.Constraint)]; !startsAfresh(k, old) && (old == nil || old.CopyOf == original) {
			c.CopyOf = original
		}
		r.Counters.Counters = append(r.Counters.Counters, c)
	}
	for _, old := range s.before {
		if kept[old] || len(r.Counters.Counters) == len(s.limits)+mostUnusedCounters {
			continue
		}
		c := &storagev1.Counter{Name: old.Name, Unused: true}
		if s.heirs[old] == nil {
			c.Limit, c.Restarts = old.Limit, old.Restarts
		}
		r.Counters.Counters = append(r.Counters.Counters, c)
	}
	return r
}

// startsAfresh reports whether the author asks for a fresh count. old may be nil.
func startsAfresh(k *constraint, old *storagev1.Counter) bool {
	return k.Limit.Restart != "" && !slices.Contains(old.GetRestarts(), k.Limit.Restart)
}

func byID(k *v1.Constraint) string { return k.Id }

// byMeasure is the same for limits that add up the same amounts under the same keys.
func byMeasure(k *v1.Constraint) string {
	return spelt(cmp.Or(k.Limit.Sum, "1")) + "\x00" + spelt(k.Limit.Per)
}

// byDefinition is the same for limits that also count the same calls, and both within sessions or both across them.
func byDefinition(k *v1.Constraint) string {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return fmt.Sprintf("%q %q %q %q %t", byMeasure(k), spelt(k.When), sorted(k.Tools), sorted(k.Except), k.Limit.Window == nil)
}

// spelt leaves out of a rule its spacing and its choice of quotes.
func spelt(rule string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(rule), ""), "'", `"`)
}

// countsAllOf reports whether a limit would have counted all that an earlier one did.
func (k *constraint) countsAllOf(old *v1.Constraint) bool {
	if byMeasure(k.Constraint) != byMeasure(old) || k.When != "" && spelt(k.When) != spelt(old.When) {
		return false
	}
	patterns := old.Tools
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	return !slices.ContainsFunc(patterns, func(pattern string) bool { return !k.coversAll(pattern, old.Except) })
}

// coversAll reports whether k covers every tool that a pattern matches and except leaves.
func (k *constraint) coversAll(pattern string, except []string) bool {
	p := k.policy
	leavesOut := func(t *tool) bool {
		return !t.matches(except) && (len(k.Tools) > 0 && !t.matches(k.Tools) || k.excepts(t))
	}
	if !policy.IsGlob(pattern) {
		return !leavesOut(p.tool(pattern))
	}
	exceptsMore := slices.ContainsFunc(k.Except, func(e string) bool { return !matchesAny(except, e) })
	if !exceptsMore && (len(k.Tools) == 0 || matchesAny(k.Tools, pattern)) {
		return true
	}
	if p.allowsUndeclared() || p.Source.Agent == Everyone {
		return false
	}
	declared := slices.DeleteFunc(slices.Clone(p.tools), func(t *tool) bool { return !t.matches([]string{pattern}) })
	return len(declared) > 0 && !slices.ContainsFunc(declared, leavesOut)
}
