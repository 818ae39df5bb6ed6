package telemetry

import (
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// other stands for every name that has no label of its own.
	other = "_other"
	// mostGuests bounds the names of one kind that no policy declares.
	mostGuests = 64
)

// plain keeps free text, and so personal data, out of labels.
var plain = regexp.MustCompile(`^[A-Za-z][\w.:/-]{0,95}$`)

// A vocabulary has the values that a label may take: those that policies declare, and the first few others.
type vocabulary struct {
	mu     sync.RWMutex
	known  map[string]bool
	guests int
}

func (v *vocabulary) declare(name string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.add(name)
}

func (v *vocabulary) add(name string) {
	if v.known == nil {
		v.known = map[string]bool{}
	}
	v.known[name] = true
}

func (v *vocabulary) all() []string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	return slices.Collect(maps.Keys(v.known))
}

func (v *vocabulary) label(name string) string {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if v.known[name] {
		return name
	}
	return other
}

// admit is label for a name that has earned one, while there is room.
func (v *vocabulary) admit(name string) string {
	if v.label(name) == name {
		return name
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.known[name] {
		if v.guests == mostGuests || !plain.MatchString(name) {
			return other
		}
		v.guests++
		v.add(name)
	}
	return name
}

// names has the labels of one agent.
type names struct {
	agent                 string
	tools, routes, models vocabulary
	// isStarted means that it has series.
	isStarted atomic.Bool
}
