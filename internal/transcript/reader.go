package transcript

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
)

// A reader takes JSON apart one level at a time, so payloads stay as their source text and are
// never decoded. It keeps the first error; after one, what it returns may be incomplete.
type reader struct {
	err  error
	idle []*scanner
}

func (r *reader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// A scanner walks one JSON value.
type scanner struct {
	jsontext.Decoder

	reader *reader
	source bytes.Buffer
	data   []byte
}

func (r *reader) scan(data []byte) *scanner {
	var s *scanner
	if last := len(r.idle) - 1; last >= 0 {
		s, r.idle = r.idle[last], r.idle[:last]
	} else {
		s = &scanner{reader: r}
	}
	s.data, s.source = data, *bytes.NewBuffer(data)
	// A past call's arguments may repeat a key, and text may hold half a surrogate pair. Repeats
	// in the structure of a message are refused by object.checked.
	s.Reset(&s.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return s
}

func (s *scanner) release() { s.reader.idle = append(s.reader.idle, s) }

// next consumes one token and returns its kind.
func (s *scanner) next() jsontext.Kind {
	token, err := s.ReadToken()
	if err != nil {
		s.invalid(err)
	}
	return token.Kind()
}

// value consumes one value and returns its place in the source.
func (s *scanner) value() jsontext.Value {
	v, err := s.ReadValue()
	if err != nil {
		s.invalid(err)
		return nil
	}
	end := int(s.InputOffset())
	return s.data[end-len(v) : end]
}

func (s *scanner) invalid(err error) { s.reader.failf("invalid JSON: %w", err) }

// more reports whether the open array or object has another element.
func (s *scanner) more() bool {
	kind := s.PeekKind()
	return s.reader.err == nil && kind != jsontext.KindEndArray && kind != jsontext.KindEndObject
}

// object consumes one object.
func (s *scanner) object() object {
	o := object{reader: s.reader}
	if s.next() != jsontext.KindBeginObject {
		s.reader.failf("expected a JSON object")
		return o
	}
	start := s.InputOffset() - 1
	o.members = make([]member, 0, 4)
	for s.more() {
		name := unquote(s.value())
		o.members = append(o.members, member{name, s.value()})
	}
	s.next()
	o.source = s.data[start:s.InputOffset()]
	return o
}

// parse splits an object into its members, whether or not their names repeat.
func (r *reader) parse(v jsontext.Value) object {
	s := r.scan(v)
	defer s.release()
	return s.object()
}

// elements yields the elements of an array until there is an error.
func (r *reader) elements(v jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		s := r.scan(v)
		defer s.release()
		s.next()
		for s.more() {
			if !yield(s.value()) {
				return
			}
		}
	}
}

// each visits the elements of an array, or any other value that is present as if it were the only one.
func (r *reader) each(v jsontext.Value, visit func(jsontext.Value)) {
	if v.Kind() == jsontext.KindBeginArray {
		for element := range r.elements(v) {
			visit(element)
		}
	} else if v != nil {
		visit(v)
	}
}

// unquote returns the content of a JSON string that a scanner has accepted.
func unquote(v jsontext.Value) []byte {
	if len(v) < len(`""`) {
		return nil
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return v[1 : len(v)-1]
	}
	// The only error left is half a surrogate pair, which has been replaced by U+FFFD.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v)
	return text
}

// textOf returns the content of a string, and the JSON text of any other value.
func textOf(v jsontext.Value) string {
	if v.Kind() == jsontext.KindString {
		return string(unquote(v))
	}
	return string(v)
}
