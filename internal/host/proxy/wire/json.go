package wire

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A Value is JSON as it was written.
type Value = rawjson.Value

// An Object is one level of such a value.
type Object = rawjson.Object

var (
	null      = Value("null")
	noItems   = Value("[]")
	noMembers = Value("{}")
)

// object takes names and values in turn.
func object(members ...any) (o Object) {
	for pair := range slices.Chunk(members, 2) {
		o = append(o, rawjson.Member{Name: pair[0].(string), Value: rawjson.Encode(pair[1])})
	}
	return o
}

func textOf(o Object) Value {
	text, _ := o.MarshalJSON()
	return text
}

// List returns the JSON array of some values.
func List(items []Value) Value {
	size := len("[]")
	for _, item := range items {
		size += len(item) + len(",")
	}
	text := append(make(Value, 0, size), '[')
	for i, item := range items {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, item...)
	}
	return append(text, ']')
}

// itemsOf returns those of an array, without copying them. Any other value that is present counts as one item.
func itemsOf(v Value) (items []Value) {
	if v == nil {
		return nil
	}
	if v.Kind() != '[' {
		return []Value{v}
	}
	s := rawjson.Scan(v)
	defer s.Close()
	for s.Next(); s.More(); {
		items = append(items, s.Value())
	}
	return items
}

// editItems returns a copy of o in whose list each object is as edit has it, or nil if edit changed none. It
// returns nil to leave an item as it is, and dropped to take it out.
func editItems(o Object, list string, edit func(Object) Object) Object {
	var kept []Value
	var changed bool
	for _, item := range itemsOf(o.Get(list)) {
		switch edited := edit(rawjson.Parse(item)); {
		case edited == nil:
			kept = append(kept, item)
		case len(edited) == 0:
			changed = true
		default:
			kept, changed = append(kept, textOf(edited)), true
		}
	}
	if !changed {
		return nil
	}
	return o.With(list, List(kept))
}

var dropped = Object{}

// dropUnless is a result for editItems.
func dropUnless(isKept bool) Object {
	if isKept {
		return nil
	}
	return dropped
}

// orElse returns o unless an edit gave another.
func orElse(edited, o Object) Object {
	if edited == nil {
		return o
	}
	return edited
}

func without(o Object, names ...string) Object {
	return slices.DeleteFunc(slices.Clone(o), func(m rawjson.Member) bool { return slices.Contains(names, m.Name) })
}

// merged returns o with each member of more that is not null.
func merged(o, more Object) Object {
	for _, m := range more {
		if m.Value.Kind() != 'n' {
			o = o.With(m.Name, m.Value)
		}
	}
	return o
}

func isEmpty(v Value) bool {
	return v == nil || v.Kind() == '[' && len(itemsOf(v)) == 0 || string(v) == `""` || v.Kind() == 'n'
}

func mentions(item Value, word string) bool { return bytes.Contains(item, []byte(word)) }

func number(o Object, name string) int64 {
	n, _ := strconv.ParseInt(string(o.Get(name)), 10, 64)
	return max(n, 0)
}

// strict returns nil for text that parsers could read in different ways.
func strict(text Value) Object {
	if !text.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil
	}
	return rawjson.Parse(text)
}

// sum adds each number of one usage to that of another, and joins their lists.
func sum(a, b Object) Object {
	for _, m := range b {
		switch had := a.Get(m.Name); {
		case had == nil:
			a = a.With(m.Name, m.Value)
		case had.Kind() != m.Value.Kind():
		case had.Kind() == '{':
			a = a.With(m.Name, sum(rawjson.Parse(had), rawjson.Parse(m.Value)))
		case had.Kind() == '[':
			a = a.With(m.Name, List(append(itemsOf(had), itemsOf(m.Value)...)))
		case had.Kind() == '0':
			x, _ := strconv.ParseFloat(string(had), 64)
			y, _ := strconv.ParseFloat(string(m.Value), 64)
			a = a.With(m.Name, x+y)
		}
	}
	return a
}

// A growing object has members that come in pieces, each of which costs only its own length.
type growing struct {
	Object
	texts map[string][]byte
	lists map[string][]Value
}

// add appends to a text or a list, and replaces any other value.
func (g *growing) add(name string, v Value) {
	if g.texts == nil {
		g.texts, g.lists = map[string][]byte{}, map[string][]Value{}
	}
	switch v.Kind() {
	case 'n':
		return
	case '"':
		if _, began := g.texts[name]; !began {
			g.texts[name] = []byte(g.Text(name))
		}
		g.texts[name] = append(g.texts[name], rawjson.Unquote(v)...)
	case '[':
		if _, began := g.lists[name]; !began {
			g.lists[name] = itemsOf(g.Get(name))
		}
		g.lists[name] = append(g.lists[name], itemsOf(v)...)
	default:
		g.Object = g.With(name, v)
	}
	if g.Get(name) == nil {
		g.Object = g.With(name, Value(`""`))
	}
}

func (g *growing) whole() Object {
	o := g.Object
	for name, text := range g.texts {
		o = o.With(name, string(text))
	}
	for name, list := range g.lists {
		o = o.With(name, List(list))
	}
	return o
}
