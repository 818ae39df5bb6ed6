package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// mostUnusedCounters bounds the counters that a policy keeps for limits that it no longer has.
const mostUnusedCounters = 1000

// A Succession is what becomes of a policy's counters in a new revision.
type Succession struct {
	Counters *storagev1.Counters
	// NewWindow is the longest that is given to a limit which has so far counted within sessions, or 0.
	NewWindow time.Duration
	// FromZero has the IDs of the limits that go on from no earlier count.
	FromZero []string
}

// Succeed hands the counters of the revision before to the limits of p, which is nil if the new
// revision deletes the policy. A limit keeps its count through a change of its ID or of what it
// counts, and through both if it still counts all that it did.
func (p *Policy) Succeed(before *storagev1.Counters, revision int32) Succession {
	s := &succession{
		before: before.GetCounters(), revision: revision,
		heirs: map[*storagev1.Counter]*limit{}, inherited: map[*limit]*storagev1.Counter{}, divided: map[*storagev1.Counter]bool{},
	}
	if p != nil {
		s.limits = p.limits
	}
	for _, unused := range []bool{false, true} {
		s.match(unused, byID, (*limit).countsAllOf)
		s.match(unused, byDefinition, nil)
		s.match(unused, byID, (*limit).keepsMeasureOf)
		s.match(unused, bySum, (*limit).countsAllOf)
		s.match(unused, byID, nil)
	}
	s.replaceCopies()
	s.divide()
	return s.result()
}

type succession struct {
	before   []*storagev1.Counter
	limits   []*limit
	revision int32
	// heirs has the first limit to inherit each counter, and inherited the counter of each limit.
	heirs     map[*storagev1.Counter]*limit
	inherited map[*limit]*storagev1.Counter
	// divided has the counters with more than one heir.
	divided map[*storagev1.Counter]bool
}

// match gives each limit that has no counter the first free one with the same key that fits, if fits is set.
func (s *succession) match(unused bool, key func(*v1.Constraint) string, fits func(*limit, *v1.Constraint) bool) {
	free := map[string][]*storagev1.Counter{}
	for _, c := range s.before {
		if c.Unused == unused && c.Limit != nil && s.heirs[c] == nil {
			free[key(c.Limit)] = append(free[key(c.Limit)], c)
		}
	}
	for _, l := range s.limits {
		if s.inherited[l] != nil {
			continue
		}
		for _, c := range free[key(l.Constraint)] {
			if s.heirs[c] == nil && (fits == nil || fits(l, c.Limit)) {
				s.heirs[c], s.inherited[l] = l, c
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
	for _, l := range s.limits {
		own := s.inherited[l]
		if original := leaving[own.GetCopyOf()]; original != nil && s.heirs[original] == nil {
			delete(s.heirs, own)
			s.heirs[original], s.inherited[l] = l, original
		}
	}
}

// divide is for an edit that changes one limit and adds another like it. Either may be the one that
// the author takes for the old, so both go on from its count.
func (s *succession) divide() {
	changed := map[string][]*storagev1.Counter{}
	for _, c := range s.before {
		if heir := s.heirs[c]; heir != nil && (c.Unused || !proto.Equal(withoutMessage(heir.Constraint), withoutMessage(c.Limit))) {
			changed[bySum(c.Limit)] = append(changed[bySum(c.Limit)], c)
		}
	}
	for _, l := range s.limits {
		if s.inherited[l] != nil || l.Limit.Restart != "" {
			continue
		}
		for _, c := range changed[bySum(l.Constraint)] {
			if l.countsAllOf(c.Limit) {
				s.inherited[l], s.divided[c] = c, true
				break
			}
		}
	}
}

// keeps reports whether a limit goes on adding to the very counter that it inherited.
func (s *succession) keeps(l *limit) bool {
	old := s.inherited[l]
	return old != nil && !startsAfresh(l, old) && !s.divided[old]
}

func (s *succession) result() Succession {
	r := Succession{Counters: &storagev1.Counters{}}
	taken := map[string]bool{}
	for _, c := range s.before {
		taken[c.Name] = true
	}
	originals := s.originals()
	for _, l := range s.limits {
		c, old := s.counterFor(l, taken[l.Id]), s.inherited[l]
		if old == nil || startsAfresh(l, old) {
			r.FromZero = append(r.FromZero, l.Id)
		}
		if !startsAfresh(l, old) {
			if original := originals[byDefinition(l.Constraint)]; old == nil || old.CopyOf == original {
				c.CopyOf = original
			}
			if old != nil && old.Limit.Limit.Window == nil {
				r.NewWindow = max(r.NewWindow, l.window)
			}
		}
		r.Counters.Counters = append(r.Counters.Counters, c)
	}
	unused := s.unused()
	r.Counters.Counters = append(r.Counters.Counters, unused[:min(len(unused), mostUnusedCounters)]...)
	return r
}

// originals returns the names of the counters that go on counting every call of a kind, by that kind.
func (s *succession) originals() map[string]string {
	originals := map[string]string{}
	for _, l := range s.limits {
		kind := byDefinition(l.Constraint)
		if s.keeps(l) && originals[kind] == "" && l.Mode != v1.Mode_MODE_TEST && kind == byDefinition(s.inherited[l].Limit) {
			originals[kind] = s.inherited[l].Name
		}
	}
	return originals
}

func (s *succession) counterFor(l *limit, idIsTaken bool) *storagev1.Counter {
	old := s.inherited[l]
	c := &storagev1.Counter{Name: l.Id, Limit: withoutMessage(l.Constraint), Restarts: old.GetRestarts()}
	if idIsTaken || l.Limit.Restart != "" {
		c.Name = fmt.Sprintf("%s\x00%d", l.Id, s.revision) // No ID holds a NUL.
	}
	switch {
	case startsAfresh(l, old):
		c.Restarts = append(slices.Clip(c.Restarts), l.Limit.Restart)
	case s.keeps(l):
		c.Name, c.Earlier = old.Name, old.Earlier
	case s.divided[old]:
		c.Earlier = append(slices.Clip(old.Earlier), old.Name)
	}
	return c
}

// unused returns the counters that no limit adds to any more. One that had an heir is closed: only its name stays taken.
func (s *succession) unused() (unused []*storagev1.Counter) {
	for _, old := range s.before {
		switch heir := s.heirs[old]; {
		case heir == nil:
			unused = append(unused, &storagev1.Counter{Name: old.Name, Unused: true, Limit: old.Limit, Restarts: old.Restarts, Earlier: old.Earlier})
		case !s.keeps(heir):
			unused = append(unused, &storagev1.Counter{Name: old.Name, Unused: true})
		}
	}
	return unused
}

func withoutMessage(k *v1.Constraint) *v1.Constraint {
	k = proto.CloneOf(k)
	k.Message = ""
	return k
}

// startsAfresh reports whether the author asks for a fresh count. old may be nil.
func startsAfresh(l *limit, old *storagev1.Counter) bool {
	return l.Limit.Restart != "" && !slices.Contains(old.GetRestarts(), l.Limit.Restart)
}

func byID(k *v1.Constraint) string { return k.Id }

func bySum(k *v1.Constraint) string { return spelt(cmp.Or(k.Limit.Sum, "1")) }

// byDefinition is the same for limits that add up the same calls in the same way, both within sessions or both across them.
func byDefinition(k *v1.Constraint) string {
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	return fmt.Sprintf("%q %q %q %q %q %t", bySum(k), spelt(k.Limit.Per), spelt(k.When), sorted(k.Tools), sorted(k.Except), k.Limit.Window == nil)
}

var fieldInBrackets = regexp.MustCompile(`\["(\w+)"\]`)

// spelt leaves out of a rule its spacing, its choice of quotes and how it selects a field.
func spelt(rule string) string {
	rule = strings.ReplaceAll(strings.Join(strings.Fields(rule), ""), "'", `"`)
	return fieldInBrackets.ReplaceAllString(rule, ".$1")
}

// keepsMeasureOf reports whether a limit adds up the same amounts as an earlier one, under keys that its counts can be found by.
func (l *limit) keepsMeasureOf(old *v1.Constraint) bool {
	// A session's one count can be filed under a `per` when it is carried into a window.
	leavesTheSession := old.Limit.Window == nil && old.Limit.Per == "" && l.window > 0
	return bySum(l.Constraint) == bySum(old) && (leavesTheSession || spelt(l.Limit.Per) == spelt(old.Limit.Per))
}

// countsAllOf reports whether a limit would have counted all that an earlier one did.
func (l *limit) countsAllOf(old *v1.Constraint) bool {
	if !l.keepsMeasureOf(old) || l.When != "" && spelt(l.When) != spelt(old.When) {
		return false
	}
	patterns := old.Tools
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	return !slices.ContainsFunc(patterns, func(pattern string) bool { return !l.coversAll(pattern, old.Except) })
}

// coversAll reports whether l covers every tool that a pattern matches and except leaves.
func (l *limit) coversAll(pattern string, except []string) bool {
	p := l.policy
	leavesOut := func(t *tool) bool {
		return !t.matches(except) && (len(l.Tools) > 0 && !t.matches(l.Tools) || l.excepts(t))
	}
	if !policy.IsGlob(pattern) {
		return !leavesOut(p.tool(pattern))
	}
	exceptsMore := slices.ContainsFunc(l.Except, func(e string) bool { return !matchesAny(except, e) })
	if !exceptsMore && (len(l.Tools) == 0 || matchesAny(l.Tools, pattern)) {
		return true
	}
	if p.governsUndeclared() {
		return false
	}
	declared := slices.DeleteFunc(slices.Clone(p.tools), func(t *tool) bool { return !t.matches([]string{pattern}) })
	return len(declared) > 0 && !slices.ContainsFunc(declared, leavesOut)
}
