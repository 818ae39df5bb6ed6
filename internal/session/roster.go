package session

import (
	"maps"
	"slices"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
)

// A roster is the state of a task's log: its members in the order of joining, and how far each has come.
type roster struct {
	names   []Name
	steps   []int32
	numbers map[Name]int32
}

func (r *roster) apply(p *storagev1.Progress) {
	if p.Name != nil {
		put(&r.numbers, NameOf(p.Name), p.Member)
		r.names = append(r.names, NameOf(p.Name))
		r.steps = append(r.steps, 0)
	}
	if int(p.Member) < len(r.steps) { // An erasure in progress may have blanked the entry that named it.
		r.steps[p.Member] = p.Steps
	}
}

func (r *roster) clone() roster {
	return roster{slices.Clip(r.names), slices.Clone(r.steps), maps.Clone(r.numbers)}
}

// Members returns those of a task's log.
func (s *State) Members() []Name { return slices.Clip(s.roster.names) }
