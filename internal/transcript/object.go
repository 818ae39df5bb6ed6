package transcript

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// An object is one level of a JSON object. A null member counts as absent, because SDKs write out
// every unset field that way. A member of the wrong type is an error of the reader.
type object struct {
	reader  *reader
	source  jsontext.Value
	members rawjson.Object
}

// checked refuses a repeated key, since the vendor may have read the other one.
func (o object) checked() object {
	seen := make(map[string]struct{}, 8)
	for _, m := range o.members {
		if _, repeated := seen[m.Name]; repeated {
			o.reader.failf("the key %.40q is repeated", m.Name)
			break
		}
		seen[m.Name] = struct{}{}
	}
	return o
}

func (o object) get(name string) jsontext.Value {
	if name == "" {
		return nil
	}
	return o.members.Get(name)
}

func (o object) has(name string) bool { return o.get(name) != nil }

// holds reports whether a member is present, and is not an empty string, array or object.
func (o object) holds(name string) bool {
	switch v := o.get(name); v.Kind() {
	case jsontext.KindString:
		return len(v) > len(`""`)
	case jsontext.KindBeginArray, jsontext.KindBeginObject:
		return len(bytes.TrimSpace(v[1:len(v)-1])) > 0
	default:
		return v != nil
	}
}

// first returns the first of the names that is present, or "".
func (o object) first(names ...string) string {
	for _, name := range names {
		if o.has(name) {
			return name
		}
	}
	return ""
}

// forbid refuses members that belong to another format and would otherwise be passed over.
func (o object) forbid(names ...string) {
	if name := o.first(names...); name != "" {
		o.reader.failf("%q is not a field of this format", name)
	}
}

// typed returns a member if it is present and of the given kind.
func (o object) typed(name string, kind jsontext.Kind, what string) jsontext.Value {
	v := o.get(name)
	if v != nil && v.Kind() != kind {
		o.reader.failf("%q must be %s", name, what)
		return nil
	}
	return v
}

func (o object) text(name string) string {
	return textOf(o.typed(name, jsontext.KindString, "a string"))
}

// required returns a string that must not be absent or empty.
func (o object) required(name string) string {
	text := o.text(name)
	if text == "" {
		o.reader.failf("%q is required", name)
	}
	return text
}

func (o object) flag(name string) bool {
	if o.get(name).Kind() == jsontext.KindFalse {
		return false
	}
	return o.typed(name, jsontext.KindTrue, "true or false") != nil
}

// object returns a member that is an object, or an empty one if it is absent.
func (o object) object(name string) object {
	v := o.typed(name, jsontext.KindBeginObject, "an object")
	if v == nil {
		return object{reader: o.reader}
	}
	return o.reader.parse(v).checked()
}

// objects yields the objects of a member that is an array.
func (o object) objects(name string) iter.Seq[object] {
	return func(yield func(object) bool) {
		v := o.typed(name, jsontext.KindBeginArray, "an array")
		if v == nil {
			return
		}
		s := rawjson.Scan(v)
		defer o.reader.close(s)
		s.Next()
		for o.reader.err == nil && s.More() {
			if s.Peek() != jsontext.KindBeginObject {
				o.reader.failf("%q must hold objects", name)
				return
			}
			if !yield(o.reader.nextObject(s).checked()) {
				return
			}
		}
	}
}

// wrapped returns JSON text for an object that holds only the named member. It gives free-form
// input the shape that all other arguments have.
func (o object) wrapped(name string) string {
	v := o.get(name)
	if v == nil {
		return ""
	}
	return `{"` + name + `":` + string(v) + `}`
}
