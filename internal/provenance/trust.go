package provenance

import (
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fieldpath"
)

// WholeResult is the entry in a tool's trusted list that trusts all that it returns.
const WholeResult = "*"

func whollyTrusted(tool *v1.Tool) bool { return slices.Contains(tool.Trusted, WholeResult) }

// A trust is a tool's list of trusted fields.
type trust struct {
	names []string // the bare ones
	paths [][]fieldpath.Step
}

func trustOf(tool *v1.Tool) (t trust) {
	for _, entry := range tool.Trusted {
		switch path, err := fieldpath.Parse(entry); {
		case err != nil: // A stored policy may hold such an entry. It trusts nothing.
		case path.Bare:
			t.names = append(t.names, entry)
		default:
			t.paths = append(t.paths, path.Steps)
		}
	}
	return t
}

// spells reports whether the list names a key, which is then the policy's own word.
func (t trust) spells(key string) bool {
	return slices.Contains(t.names, key) || slices.ContainsFunc(t.paths, func(steps []fieldpath.Step) bool {
		return slices.Contains(steps, fieldpath.Step{Key: key})
	})
}

// A place is where a value stands in a result.
type place struct {
	// depth counts the objects around it. Lists do not count.
	depth int
	// top is true of the result itself, and of what a wrapper holds.
	top bool
	// ahead has what is left of each path that leads here.
	ahead   [][]fieldpath.Step
	trusted bool
}

// A resultWalk visits the scalars of one result.
type resultWalk struct {
	trust
	// shallowest has the least depth at which each bare name stands, whatever it holds there.
	shallowest map[string]int
	visit      func(scalar any, trusted bool)
}

// visitScalars calls visit with each scalar of a result, and whether it is the value of a trusted
// field or stands in that field's list. JSON within a text is only text.
func (t trust) visitScalars(result any, visit func(scalar any, trusted bool)) {
	w := resultWalk{trust: t, visit: visit}
	if len(t.names) > 0 {
		w.shallowest = map[string]int{}
		w.measure(result, place{top: true})
	}
	w.walk(result, place{top: true, ahead: t.paths})
}

func (w *resultWalk) measure(value any, at place) {
	switch v := value.(type) {
	case map[string]any:
		wrapped := at.wrappedAt(v)
		for key, child := range v {
			if least, found := w.shallowest[key]; (!found || at.depth < least) && slices.Contains(w.names, key) {
				w.shallowest[key] = at.depth
			}
			w.measure(child, at.beneath(key, wrapped))
		}
	case []any:
		for _, item := range v {
			w.measure(item, place{depth: at.depth})
		}
	}
}

func (w *resultWalk) walk(value any, at place) {
	switch v := value.(type) {
	case map[string]any:
		wrapped := at.wrappedAt(v)
		for key, child := range v {
			next := at.beneath(key, wrapped)
			next.ahead, next.trusted = follow(at.ahead, key)
			if next.top {
				next.ahead = append(next.ahead, w.paths...)
			}
			if least, isName := w.shallowest[key]; isName && least == at.depth {
				next.trusted = true
			}
			w.walk(child, next)
		}
	case []any:
		at.top = false
		for _, item := range v {
			w.walk(item, at)
		}
	default:
		w.visit(v, at.trusted)
	}
}

// wrappedAt is "" for an object that is no wrapper, or stands where none can.
func (at place) wrappedAt(object map[string]any) string {
	if !at.top || at.depth >= maxWrappers {
		return ""
	}
	return wrappedAt(object)
}

// beneath returns the place of a field of the object that stands here.
func (at place) beneath(key, wrapped string) place {
	if wrapped == "" {
		return place{depth: at.depth + 1}
	}
	if key == wrapped {
		return place{depth: at.depth + 1, top: true}
	}
	// What stands beside a wrapped result, such as MCP's content, must not pass for a field of that result.
	const deeperThanAnyField = 1000 // No deeper result is parsed.
	return place{depth: at.depth + 1 + deeperThanAnyField}
}

// follow takes one step along each path, and reports whether one ends there.
func follow(paths [][]fieldpath.Step, key string) (ahead [][]fieldpath.Step, ends bool) {
	for _, steps := range paths {
		switch {
		case !steps[0].Any && steps[0].Key != key:
		case len(steps) == 1:
			ends = true
		default:
			ahead = append(ahead, steps[1:])
		}
	}
	return ahead, ends
}
