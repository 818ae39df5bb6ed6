package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/store"
)

// A Snapshot has every change to policies, data, keys and stops that was made before it was checked. It never changes.
type Snapshot struct {
	checked  time.Time
	version  int64
	policies map[string]*livePolicy
	// revisions has the latest of every agent, also of one whose policy was deleted.
	revisions map[string]int32
	keys      map[store.KeyHash]*v1.Key
	data      map[string]*liveData
	// stops has those that the changes up to lastStop have left.
	stops    *engine.Stops
	lastStop string

	limits      engine.Limits
	feedbackKey feedback.Key
	latestData  engine.Data
}

type livePolicy struct {
	change   *v1.Revision
	counters engine.Counters
	// compiled waits for the policy, so that a large one delays only the calls that it governs.
	// It fails for one that was stored by a later version, or is damaged.
	compiled func() (*engine.Policy, error)
}

// Agent returns what governs an agent's calls. An unknown agent has no policy of its own.
func (s *Snapshot) Agent(name string) (engine.Agent, error) {
	a := engine.Agent{Limits: s.limits, Key: s.feedbackKey, Data: s.latestData}
	var shared, own error
	if p := s.policies[engine.Everyone]; p != nil {
		a.SharedRevision, a.SharedCounters = p.change.Revision, p.counters
		a.Shared, shared = p.compiled()
	}
	if p := s.policies[name]; p != nil && name != engine.Everyone {
		a.OwnRevision, a.OwnCounters = p.change.Revision, p.counters
		a.Own, own = p.compiled()
	}
	return a, cmp.Or(shared, own)
}

// Policy returns an agent's own, or nil if it has none that loads.
func (s *Snapshot) Policy(agent string) *engine.Policy {
	a, _ := s.Agent(agent)
	return a.Own
}

// Has reports whether an agent has a policy.
func (s *Snapshot) Has(agent string) bool { return s.policies[agent] != nil }

// Agents returns those that have a policy, "*" among them, sorted.
func (s *Snapshot) Agents() []string { return slices.Sorted(maps.Keys(s.policies)) }

// Key returns nil for one that is unknown or revoked.
func (s *Snapshot) Key(hash store.KeyHash) *v1.Key { return s.keys[hash] }

// KeysOf returns a person's, also any that have expired.
func (s *Snapshot) KeysOf(person string) (keys []*v1.Key) {
	for _, key := range s.keys {
		if person != "" && strings.EqualFold(key.Person, person) {
			keys = append(keys, key)
		}
	}
	return keys
}

// HasKeys reports whether there is any key that has not been revoked.
func (s *Snapshot) HasKeys() bool { return len(s.keys) > 0 }

// LongestWindow returns how far back the limits of these agents' policies count.
func (s *Snapshot) LongestWindow(agents []string) (longest time.Duration, err error) {
	for _, agent := range agents {
		p, err := s.policies[agent].compiled()
		if err != nil {
			return 0, err
		}
		longest = max(longest, p.LongestWindow())
	}
	return longest, nil
}

// ConstraintIDs includes output guards. A policy that does not load has none.
func (s *Snapshot) ConstraintIDs(agent string) (ids []string) {
	if s.policies[agent] == nil {
		return nil
	}
	p, err := s.policies[agent].compiled()
	if err != nil {
		return nil
	}
	for _, k := range p.Source.Constraints {
		ids = append(ids, k.Id)
	}
	return append(ids, p.GuardIDs()...)
}

// compiled returns the policies that load, by agent.
func (s *Snapshot) compiled() map[string]*engine.Policy {
	all := make(map[string]*engine.Policy, len(s.policies))
	for agent, live := range s.policies {
		if p, err := live.compiled(); err == nil {
			all[agent] = p
		}
	}
	return all
}

// UnknownTools warns of tools that the "*" policy names and no agent has, with the draft in place of
// its stored revision. A stored policy that does not load has no tools to offer.
func (s *Snapshot) UnknownTools(d Draft) []*v1.Problem {
	if d.Source.Agent != engine.Everyone && !s.Has(engine.Everyone) {
		return nil
	}
	return unknownTools(d, s.compiled())
}

func unknownTools(d Draft, policies map[string]*engine.Policy) []*v1.Problem {
	var sorted []*engine.Policy
	for _, agent := range slices.Sorted(maps.Keys(policies)) {
		sorted = append(sorted, policies[agent])
	}
	return lint.Draft{Policy: d.Policy, Shared: policies[engine.Everyone], Document: d.Doc}.UnknownTools(sorted)
}
