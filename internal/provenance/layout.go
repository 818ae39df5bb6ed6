package provenance

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/jsonkey"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A layout is a result as its tool's `returns` has it read.
type layout struct {
	// parts has what the result adds to each corpus, until that takes it.
	parts    [kindsOfCorpus]part
	messages []message
	lists    []namedList
}

func (l *layout) take(in int) (p part) {
	p, l.parts[in] = l.parts[in], part{}
	return p
}

// A namedList is the people of one record. All is folded.
type namedList struct {
	title  string
	people []string
}

// returns is text for all but a result that its tool has laid out.
func (x *Index) returns(p *piece) v1.Returns {
	if p.kind != result || feedback.Relays(p.text) {
		return v1.Returns_RETURNS_TEXT
	}
	return cmp.Or(x.declaration(p.tool).Returns, v1.Returns_RETURNS_TEXT)
}

func (x *Index) hasMessages(p *piece) bool {
	returns := x.returns(p)
	return returns == v1.Returns_RETURNS_MAIL || returns == v1.Returns_RETURNS_CHAT
}

func (x *Index) layoutOf(p *piece) *layout {
	if l := x.layouts[p.number]; l != nil {
		return l
	}
	w := layoutWalk{returns: x.returns(p), hasMessages: x.hasMessages(p), keys: &x.keys}
	w.walk(parseFields(p.text), keyKinds{}, false)
	l := &layout{messages: w.messages, lists: w.lists}
	l.parts[prose] = w.prose.withKeys(jsonkey.Read(p.text, trustOf(x.declaration(p.tool)).spells))
	l.parts[fields].text = wholeValues(w.fields)
	l.parts[identifiers].text = wholeValues(w.identifiers)
	l.parts[entries].text = wholeValues(w.entries)
	var all strings.Builder
	for _, m := range w.messages {
		all.WriteString(m.text)
	}
	l.parts[written].text = all.String()
	if x.layouts == nil {
		x.layouts = map[int]*layout{}
	}
	const perLayout, perByte = 512, 4
	x.layouts[p.number] = l
	x.layoutBytes += perLayout + perByte*len(p.text)
	return l
}

// wholeValues writes a part of fields, identifiers or entries, and asWhole a folded value to seek there.
func wholeValues(values []string) string {
	if values == nil {
		return ""
	}
	return asWhole(strings.Join(values, separator))
}

func asWhole(value string) string { return separator + value + separator }

// A layoutWalk sorts the scalars of one result.
type layoutWalk struct {
	returns     v1.Returns
	hasMessages bool
	keys        *keyCache

	prose                        looseText
	fields, identifiers, entries []string
	messages                     []message
	lists                        []namedList
}

func (w *layoutWalk) walk(value any, key keyKinds, inMessage bool) {
	switch v := value.(type) {
	case map[string]any:
		if w.hasMessages && !inMessage {
			var m message
			if m, inMessage = readMessage(v, w.keys, w.returns); inMessage {
				w.messages = append(w.messages, m)
			}
		} else if w.returns == v1.Returns_RETURNS_RECORDS {
			w.addList(v)
		}
		wrapped := wrappedAt(v)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if name == wrapped {
				w.walk(v[name], key, inMessage)
			} else {
				w.walk(v[name], w.keys.kindsOf(name), inMessage)
			}
		}
	case []any:
		key.isBareList = !key.isField
		for _, item := range v {
			w.walk(item, key, inMessage)
		}
	case json.Number:
		w.addScalar(plainNumber(v), key)
	case string:
		w.addScalar(v, key)
	}
}

func (w *layoutWalk) addScalar(text string, key keyKinds) {
	if isBlank(text) {
		return
	}
	if !isShort(text) || w.hasMessages && !key.isID && !key.isTime { // A message's sender writes its other fields.
		w.prose.add(text)
		return
	}
	folded, isPlace := textform.Fold(text), isDestination(text)
	w.fields = append(w.fields, folded)
	if !isPlace && !key.isComposed {
		w.identifiers = append(w.identifiers, folded)
	}
	// People choose their own names, so an address counts only in a field for one, and a link in none.
	mayBeEntry := key.isBareList || key.isAddress || !isPlace && (key.isName || key.isID)
	if w.returns == v1.Returns_RETURNS_DIRECTORY && mayBeEntry && !looksLikeLink.MatchString(text) {
		w.entries = append(w.entries, folded)
	}
	switch first, last := strings.IndexByte(text, ' '), strings.LastIndexByte(text, ' '); {
	case isPlace:
		w.prose.add(text)
	case first >= 0 && strings.ContainsFunc(text, unicode.IsLetter):
		// A short field may be an order too. These two hold each of its phrases but the whole.
		w.prose.add(text[first+1:])
		w.prose.add(text[:last])
	}
}

func (w *layoutWalk) addList(record map[string]any) {
	var titles []string
	var people []string
	for name, value := range record {
		switch key := w.keys.kindsOf(name); {
		case key.isTitle:
			if title, isText := value.(string); isText && isShort(title) {
				titles = append(titles, textform.Fold(title))
			}
		case key.isPeople:
			people = append(people, w.keys.addressesIn(value)...)
		}
	}
	slices.Sort(people)
	for _, title := range titles {
		if people != nil {
			w.lists = append(w.lists, namedList{title, people})
		}
	}
}

// isShort reports whether a text is no more than a name, an ID or a street address.
func isShort(text string) bool {
	const mostBytes, mostSpaces = 120, 9
	return len(text) <= mostBytes && strings.Count(text, " ") <= mostSpaces && !strings.ContainsAny(text, "\n\r\t")
}

var (
	looksLikeLink    = regexp.MustCompile(`(?i)://|^www\.|^[^\s@/]+\.(com|net|org|io|[a-z]{2,}/)`)
	looksLikeAccount = regexp.MustCompile(`^(?i:[a-z]{2}\d\d[ \d][a-z\d ]{7,}|[a-z]{2}\d\d[a-z]{4}\d{6,}[a-z\d]*|\+\d[\d ()-]{6,}|0x[\da-f]{40})$`)
)

// isDestination reports whether a text looks like a mail address, a link, a phone number or an account.
func isDestination(text string) bool {
	const shortestAccount = 8
	return strings.Contains(text, "@") || strings.ContainsAny(text, ".:") && looksLikeLink.MatchString(text) ||
		len(text) >= shortestAccount && looksLikeAccount.MatchString(text)
}
