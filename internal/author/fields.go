package author

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/fieldpath"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A field is a place in a tool's results.
type field struct {
	tool *tool
	// name is a path from the top. A bare name would move to a nested field in a result that lacks this one.
	name string
}

// An occurrence is a value in a field of the message with this index.
type occurrence struct {
	field
	message int
}

// A fieldIndex has, for each run, the occurrences of each value in lower case, oldest first.
type fieldIndex map[*run]map[string][]occurrence

// maxFieldDepth keeps a drafted path short enough to review.
const maxFieldDepth = 8

var (
	fieldName = regexp.MustCompile(`^[a-zA-Z_][\w-]{0,63}$`)
	serial    = regexp.MustCompile(`\d{3}`)
)

// isData reports whether a key is a value, such as an ID, that the next result may not have.
func isData(key string) bool { return !fieldName.MatchString(key) || serial.MatchString(key) }

// trustCandidates trusts every field that never held more than a name or an ID, unless its name
// says that outsiders fill it. It never trusts a whole result: recordings cannot show that.
func (d *drafter) trustCandidates() fieldIndex {
	byName := map[string]*tool{}
	index := fieldIndex{}
	plain := map[field]bool{}
	for _, t := range d.tools {
		byName[t.Name] = t
	}
	for _, r := range d.runs {
		index[r] = map[string][]occurrence{}
		history := transcript.NewHistory(r.Messages)
		for i, m := range r.Messages {
			c, isResult := history.CallOf(i)
			if !isResult || byName[c.Proposal.Tool] == nil {
				continue
			}
			result, _ := schema.ParseValue(m.Text)
			eachField(result, nil, func(path []fieldpath.Step, value string) {
				f := field{byName[c.Proposal.Tool], fieldpath.Write(path)}
				wasPlain, seen := plain[f]
				if !seen {
					wasPlain = mayBeTrusted(path)
				}
				plain[f] = wasPlain && isPlain(value)
				if plain[f] {
					key := strings.ToLower(value)
					index[r][key] = append(index[r][key], occurrence{f, i})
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

// mayBeTrusted reports whether a path ends in a name, and none of its names says that outsiders fill it.
func mayBeTrusted(path []fieldpath.Step) bool {
	if len(path) == 0 || slices.ContainsFunc(path, func(step fieldpath.Step) bool { return mentions(step.Key, senderNouns) }) {
		return false
	}
	name := path[len(path)-1].Key
	return !isData(name) && (!among(head(name), proseNouns) || mentions(name, qualifiers))
}

// isPlain reports whether a value is too short to be a sentence.
func isPlain(value string) bool {
	const maxWords = 4
	return len(value) <= maxValueBytes && !strings.Contains(value, "\n") && len(strings.Fields(value)) <= maxWords
}

// eachField visits each text and number with the path of the field that holds it, or that holds its list.
func eachField(value any, path []fieldpath.Step, visit func(path []fieldpath.Step, value string)) {
	switch v := value.(type) {
	case map[string]any:
		if len(path) == maxFieldDepth {
			return
		}
		keys := slices.Sorted(maps.Keys(v))
		// * matches every key, so it is drafted only for an object that is not known to have fields.
		isMap := !slices.ContainsFunc(keys, func(key string) bool { return !isData(key) })
		for _, key := range keys {
			step := fieldpath.Step{Key: key}
			if isMap {
				step = fieldpath.Step{Any: true}
			}
			eachField(v[key], append(slices.Clip(path), step), visit)
		}
	case []any:
		for _, item := range v {
			eachField(item, path, visit)
		}
	case string:
		visit(path, v)
	case json.Number:
		visit(path, string(v))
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
