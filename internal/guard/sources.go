package guard

import (
	"slices"
	"strings"
)

// sources is what the evidence holds, in the forms in which an answer is held against it.
type sources struct {
	values  []float64 // sorted
	moments map[moment]bool
	// names has what a citation may name, in lower case: calls, tools, and what identifies a result's items.
	names map[string]bool
	// items is the most that a citation by number may count up to.
	items int
	// phrases are those of the answer's quotations, links and citations.
	phrases *phraseSearch
}

// namingFields end the names of the fields that identify an item.
var namingFields = []string{"id", "source", "url", "uri", "title", "name", "file", "path", "ref", "number", "index", "rank", "doc", "document", "citation"}

func readSources(e *Evidence, phrases []string) *sources {
	s := &sources{moments: map[moment]bool{}, names: map[string]bool{}, phrases: newPhraseSearch(phrases)}
	for _, call := range e.Calls {
		if !call.OK {
			if !call.Blocked { // An answer may tell of an error, and cannot cite it.
				eachText(call.Result, func(text string, _ []string) { s.read(text) })
			}
			continue
		}
		s.names[strings.ToLower(call.ID)] = true
		s.names[strings.ToLower(call.Tool)] = true
		if call.MayBe != "" {
			s.names[strings.ToLower(call.MayBe)] = true
		}
		s.readSource(call.Result)
		if !call.IsRead { // What was really sent is a fact. What was searched for is not.
			eachText(call.Arguments, func(text string, _ []string) { s.read(text) })
		}
	}
	for _, passage := range e.Passages {
		s.readSource(passage)
	}
	for _, said := range e.Said {
		s.read(said)
		s.readMarkers(said)
	}
	slices.Sort(s.values)
	s.values = slices.Compact(s.values)
	return s
}

func (s *sources) readSource(source string) {
	// A list of records repeats its fields, and a list of texts has none, so the commonest label counts the items.
	labels := map[string]int{}
	most := 1
	numbered := false
	eachText(source, func(text string, path []string) {
		s.read(text)
		numbered = s.readMarkers(text) || numbered
		if path == nil && strings.HasPrefix(source, "{") {
			return
		}
		label := strings.ToLower(scalar{path: path}.label())
		labels[label]++
		if label != "" || len(labels) == 1 {
			most = max(most, labels[label])
		}
		if len(text) <= longestMarker && slices.ContainsFunc(namingFields, func(field string) bool { return strings.HasSuffix(label, field) }) {
			s.names[strings.ToLower(text)] = true
		}
	})
	if !numbered {
		s.items += most
	}
}

// readMarkers notes the labels, such as [3], that a text gives its parts, and reports whether it has any.
func (s *sources) readMarkers(text string) (has bool) {
	eachMarker(text, func(_ span, name string) {
		s.names[strings.ToLower(name)] = true
		has = true
	})
	return has
}

func (s *sources) read(text string) {
	s.phrases.read(text)
	eachMention(text, func(m *mention) {
		for _, r := range m.readings {
			s.values = append(s.values, r.value)
		}
		for _, at := range m.moments {
			s.moments[at] = true
			s.moments[moment{month: at.month, day: at.day}] = true
			s.moments[moment{year: at.year, month: at.month}] = true
			if at.day != 0 {
				s.values = append(s.values, float64(at.year), float64(at.day))
			}
		}
	})
}

// has reports whether a source has a value that the reading gives, rounded to its last digit.
func (s *sources) has(r reading) bool {
	i, _ := slices.BinarySearch(s.values, r.value-r.unit*0.5001)
	return i < len(s.values) && s.values[i] <= r.value+r.unit*0.5001
}

// hasMoment also takes a day whose year stands elsewhere.
func (s *sources) hasMoment(at moment) bool {
	return s.moments[at] || at.day != 0 && s.moments[moment{month: at.month, day: at.day}] && s.has(reading{float64(at.year), 1})
}
