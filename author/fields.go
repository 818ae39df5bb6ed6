package author

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/rules/schema"
	"github.com/interlock-pdp/interlock/transcript"
)

// A field is a key, at any depth, of a tool's results.
type field struct {
	tool *tool
	name string
}

// A sighting is a value in a field of the message with this index.
type sighting struct {
	field
	message int
}

// A fieldIndex has, for each run, the sightings of each value in lower case, oldest first.
type fieldIndex map[*run]map[string][]sighting

// fieldName leaves out keys that are data, and those that `trusted` would read as a glob.
var fieldName = regexp.MustCompile(`^[a-zA-Z_][\w-]{0,63}$`)

// trustCandidates trusts every field that never held more than a name or an ID, unless its name
// says that outsiders fill it. It never trusts a whole result: recordings cannot show that.
func (d *drafter) trustCandidates() fieldIndex {
	byName, index, plain := map[string]*tool{}, fieldIndex{}, map[field]bool{}
	for _, t := range d.tools {
		byName[t.Name] = t
	}
	for _, r := range d.runs {
		index[r] = map[string][]sighting{}
		history := transcript.NewHistory(r.Messages)
		for i, m := range r.Messages {
			c, isResult := history.CallOf(i)
			if !isResult || byName[c.Proposal.Tool] == nil {
				continue
			}
			result, _ := schema.ParseValue(m.Text)
			eachField(result, "", func(name, value string) {
				f := field{byName[c.Proposal.Tool], name}
				wasPlain, seen := plain[f]
				if !seen {
					wasPlain = fieldName.MatchString(name) && !mentions(name, senderNouns) &&
						(!among(head(name), proseNouns) || mentions(name, qualifiers))
				}
				if plain[f] = wasPlain && isPlain(value); plain[f] {
					key := strings.ToLower(value)
					index[r][key] = append(index[r][key], sighting{f, i})
				}
			})
		}
	}
	for f, isCandidate := range plain {
		if isCandidate {
			f.tool.Trusted = append(f.tool.Trusted, f.name)
		}
	}
	return index
}

// isPlain reports whether a value is too short to be a sentence.
func isPlain(value string) bool {
	const maxWords = 4
	return len(value) <= maxValueBytes && !strings.Contains(value, "\n") && len(strings.Fields(value)) <= maxWords
}

// eachField visits each text and number with the key that holds it, or that holds its list.
func eachField(value any, key string, visit func(key, value string)) {
	switch v := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			eachField(v[name], name, visit)
		}
	case []any:
		for _, item := range v {
			eachField(item, key, visit)
		}
	case string:
		visit(key, v)
	case json.Number:
		visit(key, string(v))
	}
}

// supplier returns the first trusted field that held a value before a call.
func (index fieldIndex) supplier(r *run, c call, value string) (field, bool) {
	for _, s := range index[r][strings.ToLower(value)] {
		if s.message < c.turn && slices.Contains(s.tool.Trusted, s.name) {
			return s.field, true
		}
	}
	return field{}, false
}

// trustOnly narrows the trusted fields to those that supplied a value to one of the guards, and
// reports whether that took any away.
func (d *drafter) trustOnly(guards []*guard) (narrowed bool) {
	for _, t := range d.tools {
		t.supplied = map[string]int{}
	}
	for _, g := range guards {
		for f, n := range g.suppliers {
			f.tool.supplied[f.name] += n
		}
	}
	for _, t := range d.tools {
		narrowed = narrowed || len(t.supplied) < len(t.Trusted)
		t.Trusted = slices.Sorted(maps.Keys(t.supplied))
	}
	return narrowed
}
