package transcript

import (
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A reader takes JSON apart one level at a time, so payloads stay as their source text and are
// never decoded. It keeps the first error; after one, what it returns may be incomplete.
type reader struct {
	err error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) close(s *rawjson.Scanner) { r.fail(s.Close()) }

// nextObject consumes one object, whether or not its names repeat.
func (r *reader) nextObject(s *rawjson.Scanner) object {
	members, source := s.Object()
	r.fail(s.Err())
	return object{reader: r, source: source, members: members}
}

// parse splits an object into its members, whether or not their names repeat.
func (r *reader) parse(v jsontext.Value) object {
	s := rawjson.Scan(v)
	defer r.close(s)
	return r.nextObject(s)
}

// elements yields the elements of an array until there is an error.
func (r *reader) elements(v jsontext.Value) iter.Seq[jsontext.Value] {
	return func(yield func(jsontext.Value) bool) {
		s := rawjson.Scan(v)
		defer r.close(s)
		s.Next()
		for r.err == nil && s.More() {
			if !yield(s.Value()) {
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

// textOf returns the content of a string, and the JSON text of any other value.
func textOf(v jsontext.Value) string {
	if v.Kind() == jsontext.KindString {
		return rawjson.Unquote(v)
	}
	return string(v)
}
