package guard

import (
	"cmp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/guard/personal"
)

// deepestQuoting bounds how often JSON within a JSON string is opened.
const deepestQuoting = 4

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A scalar is a name, a string or a number in JSON text.
type scalar struct {
	// raw is as it is written, from the byte start on, and text is what it says.
	raw, text string
	start     int
	// path has the names that lead to it, outermost first. A name's own path is empty.
	path []string
	// in is the object or array that holds it, and place is its index there.
	in    *container
	place int
}

func (s scalar) label() string { return last(s.path) }

func last(path []string) string {
	if len(path) == 0 {
		return ""
	}
	return path[len(path)-1]
}

// isJSON is true only of an object or an array.
func isJSON(text string) bool {
	first := strings.TrimLeft(text, " \t\r\n")
	return first != "" && (first[0] == '{' || first[0] == '[') && jsontext.Value(text).IsValid(lenient...)
}

// A container is an object or an array.
type container struct {
	parent  *container
	isArray bool
	// key is the name that leads to it, if one does.
	key string
	// setting is a string of the object that names a secret, as in {"name": "DB_PASSWORD"}.
	setting string
}

// eachScalar takes text that isJSON. A path is valid only during its visit.
func eachScalar(text string, visit func(scalar)) {
	in := jsontext.NewDecoder(strings.NewReader(text), lenient...)
	var path []string
	var open *container
	for {
		_, count := in.StackIndex(in.StackDepth())
		kind := in.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := in.ReadToken(); err != nil {
				return
			}
			switch kind {
			case '{':
				open = &container{parent: open, key: last(path)}
				path = append(path, "")
			case '[':
				open = &container{parent: open, key: last(path), isArray: true}
			case '}':
				open = open.parent
				path = path[:len(path)-1]
			case ']':
				open = open.parent
			default:
			}
			continue
		}
		value, _ := in.ReadValue()
		s := scalar{start: int(in.InputOffset()) - len(value), path: path, in: open, place: int(count)}
		s.raw = text[s.start:][:len(value)]
		s.text = strings.Trim(s.raw, `"`)
		if strings.Contains(s.raw, `\`) {
			unquoted, _ := jsontext.AppendUnquote(nil, s.raw) // Half a pair becomes U+FFFD.
			s.text = string(unquoted)
		}
		if !open.isArray && count%2 == 0 {
			path[len(path)-1] = s.text
			s.path = nil
		}
		visit(s)
	}
}

// In runs find on a text. If that is JSON, it runs on each name and value as it reads once
// decoded, and the hits are such that the text is still JSON without them.
func (find Finder) In(text, label string) []Hit { return find.within(text, label, 0) }

func (find Finder) within(text, label string, depth int) (hits []Hit) {
	if depth == deepestQuoting || !isJSON(text) {
		return find(text, label)
	}
	eachLabelled(text, func(s scalar, label string) {
		found := find.within(s.text, label, depth+1)
		if s.raw[0] == '"' {
			hits = append(hits, s.locate(found)...)
		} else if len(found) > 0 {
			hits = append(hits, Hit{s.start, s.start + len(s.raw), found[0].What, `"` + found[0].With + `"`})
		}
	})
	return hits
}

// eachLabelled visits each scalar with the name that says what it is. That is its key, unless the
// name of a secret stands beside it. Such a name may follow its value, so values are visited last.
func eachLabelled(text string, visit func(s scalar, label string)) {
	var values []scalar
	var previous scalar
	eachScalar(text, func(s scalar) {
		label := s.label()
		switch {
		case s.in.isArray && previous.in == s.in && previous.place == s.place-1 && personal.IsListedSecret(previous.text, s.text):
			visit(s, previous.text)
		case personal.IsValueKey(label):
			s.path = []string{label}
			values = append(values, s)
		default:
			if !s.in.isArray && s.path != nil && personal.NamesSecret(s.text) {
				s.in.setting = s.text
			}
			visit(s, label)
		}
		previous = s
	})
	for _, s := range values {
		if name := s.in.settingName(); personal.IsPairedSecret(name, s.text) {
			visit(s, name)
		} else {
			visit(s, s.label())
		}
	}
}

// settingName returns what names the value that the container holds: a string beside it, or the
// container's own key. It looks through wrappers such as "Values": […] and "value": {"stringValue": …}.
func (c *container) settingName() string {
	const deepestWrapping = 3
	for range deepestWrapping {
		if c.setting != "" || c.parent == nil || !personal.IsValueKey(c.key) {
			break
		}
		c = c.parent
	}
	return cmp.Or(c.setting, c.key)
}

// locate turns hits in a string's text into hits in the JSON that holds it.
func (s scalar) locate(hits []Hit) []Hit {
	var places []int32 // of each byte of the text, in raw
	if len(hits) > 0 && len(s.text) != len(s.raw)-2 {
		places = make([]int32, 0, len(s.text)+1)
		at := int32(1)
		for _, r := range s.text {
			for range utf8.RuneLen(r) {
				places = append(places, at)
			}
			switch _, size := utf8.DecodeRuneInString(s.raw[at:]); {
			case s.raw[at] != '\\':
				at += int32(size) //nolint:gosec // It is at most 4.
			case s.raw[at+1] == 'u':
				at += 6 * int32(utf16.RuneLen(r)) //nolint:gosec // It is at most 2.
			default:
				at += 2
			}
		}
		places = append(places, at)
	}
	for i, h := range hits {
		start, end := h.Start+1, h.End+1
		if places != nil {
			start, end = int(places[h.Start]), int(places[h.End])
		}
		hits[i] = Hit{s.start + start, s.start + end, h.What, quoteOnceMore.Replace(h.With)}
	}
	return hits
}

var quoteOnceMore = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// eachText visits a text, or if it is JSON each of its names and values, and so on within those.
func eachText(text string, visit func(text string, path []string)) { descend(text, nil, 0, visit) }

func descend(text string, path []string, depth int, visit func(text string, path []string)) {
	if depth == deepestQuoting || !isJSON(text) {
		visit(text, path)
		return
	}
	eachScalar(text, func(s scalar) {
		if len(path) > 0 && s.path != nil {
			s.path = append(path[:len(path):len(path)], s.path...)
		}
		descend(s.text, s.path, depth+1, visit)
	})
}
