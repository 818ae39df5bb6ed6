package author

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fieldpath"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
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

type fieldIndex struct {
	// occurrences has, for each run, those of each value in lower case, oldest first.
	occurrences map[*run]map[string][]occurrence
	isPlain     map[field]bool
}

// maxFieldDepth keeps a drafted path short enough to review.
const maxFieldDepth = 8

var (
	fieldName = regexp.MustCompile(`^[a-zA-Z_][\w-]{0,63}$`)
	digits    = regexp.MustCompile(`\d{3}`)
)

// isData reports whether a key is a value, such as an ID, that the next result may not have.
func isData(key string) bool { return !fieldName.MatchString(key) || digits.MatchString(key) }

// indexFields finds the fields that could be trusted: those of records that never held more than a name or an ID, unless
// their names say that outsiders fill them.
func (d *drafter) indexFields() fieldIndex {
	index := fieldIndex{occurrences: map[*run]map[string][]occurrence{}, isPlain: map[field]bool{}}
	plain := index.isPlain
	for _, r := range d.runs {
		index.occurrences[r] = map[string][]occurrence{}
		history := transcript.NewHistory(r.Messages)
		for i, m := range r.Messages {
			c, isResult := history.CallOf(i)
			if !isResult || !d.byName[c.Proposal.Tool].returnsRecords() {
				continue
			}
			result, _ := schema.ParseValue(m.Text)
			eachField(result, nil, func(path []fieldpath.Step, value string) {
				f := field{d.byName[c.Proposal.Tool], fieldpath.Write(path)}
				wasPlain, seen := plain[f]
				if !seen {
					wasPlain = mayBeTrusted(path)
				}
				plain[f] = wasPlain && isPlain(value)
				if plain[f] {
					key := strings.ToLower(value)
					index.occurrences[r][key] = append(index.occurrences[r][key], occurrence{f, i})
				}
			})
		}
	}
	return index
}

// returnsRecords takes nil for a tool that is not declared.
func (t *tool) returnsRecords() bool {
	return t != nil && t.action == reads && (t.Returns == v1.Returns_RETURNS_RECORDS || t.Returns == v1.Returns_RETURNS_DIRECTORY)
}

// mayBeTrusted reports whether a path ends in a name, and none of its names says that outsiders fill it.
func mayBeTrusted(path []fieldpath.Step) bool {
	if len(path) == 0 || slices.ContainsFunc(path, func(step fieldpath.Step) bool { return mentions(step.Key, senderNouns) }) {
		return false
	}
	name := path[len(path)-1].Key
	return !isData(name) && (!among(head(spelling.Words(name)), proseNouns) || mentions(name, qualifiers))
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

// supplier returns the first field that could be trusted and held a value before a call.
func (index fieldIndex) supplier(r *run, c call, value string) (field, bool) {
	for _, s := range index.occurrences[r][strings.ToLower(value)] {
		if s.message < c.turn && index.isPlain[s.field] {
			return s.field, true
		}
	}
	return field{}, false
}
