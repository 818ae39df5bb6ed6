// Package rawjson reads and edits JSON one level at a time, and leaves all else as it was written.
package rawjson

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Value is JSON text.
type Value = jsontext.Value

// lenient leaves repeated keys and broken text in a call's arguments for Interlock to refuse and record.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))

// An Object is one level of a JSON object, in order and with its values as they were written.
type Object []Member

// A Member is a key of an object, with its value.
type Member struct {
	Name  string
	Value Value
}

// Parse returns nil for anything but one whole JSON object.
func Parse(v Value) Object {
	s := Scan(v)
	o, _ := s.Object()
	isWhole := s.Err() == nil && s.AtEnd()
	if s.Close() != nil || !isWhole {
		return nil
	}
	return o
}

// Get returns nil for a member that is absent or null.
func (o Object) Get(name string) Value {
	for _, m := range o {
		if m.Name == name && m.Value.Kind() != 'n' {
			return m.Value
		}
	}
	return nil
}

// Child returns nil for a member that is no object.
func (o Object) Child(name string) Object { return Parse(o.Get(name)) }

// Text returns "" for a member that is no string.
func (o Object) Text(name string) string {
	text, _ := jsontext.AppendUnquote(nil, o.Get(name))
	return string(text)
}

// IsTrue reports whether a member is the value true.
func (o Object) IsTrue(name string) bool { return o.Get(name).Kind() == 't' }

// List returns no items for a member that is no list.
func (o Object) List(name string) (items []Value) {
	_ = json.Unmarshal(o.Get(name), &items, lenient)
	return items
}

// With returns a copy in which the member has this value.
func (o Object) With(name string, v any) Object {
	o = slices.Clone(o)
	if i := slices.IndexFunc(o, func(m Member) bool { return m.Name == name }); i >= 0 {
		o[i].Value = Encode(v)
		return o
	}
	return append(o, Member{name, Encode(v)})
}

// Without returns a copy that lacks the member.
func (o Object) Without(name string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m Member) bool { return m.Name == name })
}

// Ambiguous returns the first of the names that is repeated, or written in other letter case.
// Parsers disagree about those, so the peer might act on a value that was never checked.
func (o Object) Ambiguous(names ...string) string {
	for _, name := range names {
		seen := false
		for _, m := range o {
			if strings.EqualFold(m.Name, name) {
				if seen || m.Name != name {
					return name
				}
				seen = true
			}
		}
	}
	return ""
}

// MarshalJSON cannot fail.
func (o Object) MarshalJSON() ([]byte, error) {
	text := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			text = append(text, ',')
		}
		text, _ = jsontext.AppendQuote(text, m.Name)
		text = append(append(text, ':'), m.Value...)
	}
	return append(text, '}'), nil
}

// Encode takes only texts, numbers and JSON that has been read, which cannot fail.
func Encode(v any) Value {
	text, _ := json.Marshal(v, lenient, json.Deterministic(true))
	return text
}

// Canonical is equal for two spellings of one value. Integers stay exact.
func Canonical(v Value) string {
	v = v.Clone()
	_ = v.Canonicalize(jsontext.CanonicalizeRawInts(false)) // What cannot be changed is compared as it is.
	return string(v)
}
