package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A Kind is a set of JSON types. Null is left out: any field may be compared with it.
type Kind uint8

// The kinds of JSON value.
const (
	String Kind = 1 << iota
	Number
	Bool
	List
	Object
	Any = String | Number | Bool | List | Object
)

// A Shape is what is known of a value before it arrives. Nil means nothing is. Shapes may be cyclic.
type Shape struct {
	Kind   Kind
	Fields map[string]*Shape // the declared fields; nil if any name may occur
	Open   bool              // the schema describes further fields by pattern or type
	Closed bool              // the schema forbids further fields
	Rest   *Shape            // the shape of further fields
	Item   *Shape            // the shape of a list's items
	Values []string          // all the strings that it can be, if they are few

	folded map[string]string // declared names by their folded form
}

// Paths returns the path of each declared field, the shallowest first. It stops at a thousand, since shapes may be cyclic.
func (s *Shape) Paths() (paths [][]string) {
	const maxPlaces = 1000
	type place struct {
		shape *Shape
		path  []string
	}
	places := []place{{s, nil}}
	for i := 0; i < min(len(places), maxPlaces); i++ {
		shape := places[i].shape
		path := slices.Clip(places[i].path)
		if len(path) > 0 && path[len(path)-1] != EachItem {
			paths = append(paths, path)
		}
		if shape == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(shape.Fields)) {
			places = append(places, place{shape.Fields[name], append(path, name)})
		}
		if shape.Item != nil {
			places = append(places, place{shape.Item, append(path, EachItem)})
		}
	}
	return paths
}

// maxShapes bounds the combinations that nested unions can make. Past it values are dynamic.
const maxShapes = 10_000

type shaper map[string]*Shape

// shape describes a value that meets at least one of the schemas.
func (known shaper) shape(schemas []*jsonschema.Schema) *Shape {
	if len(schemas) == 0 || len(known) >= maxShapes {
		return nil
	}
	locations := make([]string, len(schemas))
	for i, s := range schemas {
		schemas[i] = withoutMemo(s)
		locations[i] = s.Location
	}
	slices.Sort(locations)
	key := strings.Join(slices.Compact(locations), " ")
	if shape, ok := known[key]; ok {
		return shape
	}
	shape := new(Shape)
	known[key] = shape

	var parts, items, rest []*jsonschema.Schema
	for _, s := range schemas {
		shape.Kind |= kindsOf(s)
		parts = appendParts(parts, s, map[*jsonschema.Schema]bool{})
	}
	fields := map[string][]*jsonschema.Schema{}
	listsFields := false
	invitesMore := false
	for _, s := range parts {
		listsFields = listsFields || s.Properties != nil
		for name, field := range s.Properties {
			fields[name] = append(fields[name], field)
		}
		for _, name := range s.Required {
			if _, ok := fields[name]; !ok {
				fields[name] = nil
			}
		}
		for _, field := range s.PatternProperties {
			rest = append(rest, field)
		}
		switch more := s.AdditionalProperties.(type) {
		case *jsonschema.Schema:
			rest = append(rest, more)
		case bool:
			invitesMore = invitesMore || more
			shape.Closed = shape.Closed || !more && len(parts) == 1
		}
		items = appendItems(items, s)
	}
	shape.Item = known.shape(items)
	shape.Rest = known.shape(rest)
	// A schema for further fields that accepts anything says no more than `true` does.
	shape.Open = len(rest) > 0 && (len(fields) == 0 || shape.Rest == nil || shape.Rest.Kind != Any)
	if len(parts) == 1 {
		shape.Values = stringValues(parts[0])
	}
	if shape.Closed || listsFields && (len(fields) > 0 || !invitesMore) {
		shape.Fields = map[string]*Shape{}
		shape.folded = map[string]string{}
		for name, field := range fields {
			shape.Fields[name] = known.shape(field)
			shape.folded[fold(name)] = max(name, shape.folded[fold(name)])
		}
	}
	return shape
}

// appendParts adds a schema and all those that it applies to the same value.
func appendParts(parts []*jsonschema.Schema, s *jsonschema.Schema, seen map[*jsonschema.Schema]bool) []*jsonschema.Schema {
	if s == nil || seen[s] {
		return parts
	}
	seen[s] = true
	parts = append(parts, s)
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.Then, s.Else}) {
		parts = appendParts(parts, part, seen)
	}
	for _, part := range s.DependentSchemas {
		parts = appendParts(parts, part, seen)
	}
	return parts
}

func appendItems(items []*jsonschema.Schema, s *jsonschema.Schema) []*jsonschema.Schema {
	items = append(items, s.PrefixItems...)
	if s.Items2020 != nil {
		items = append(items, s.Items2020)
	}
	for _, draft7 := range []any{s.Items, s.AdditionalItems} {
		switch item := draft7.(type) {
		case *jsonschema.Schema:
			items = append(items, item)
		case []*jsonschema.Schema:
			items = append(items, item...)
		}
	}
	return items
}

var kindNames = map[string]Kind{"string": String, "number": Number, "integer": Number, "boolean": Bool, "array": List, "object": Object}

func kindsOf(s *jsonschema.Schema) Kind { return kindsWithin(s, map[*jsonschema.Schema]Kind{}) }

func kindsWithin(s *jsonschema.Schema, known map[*jsonschema.Schema]Kind) Kind {
	if s == nil {
		return Any
	}
	if kinds, ok := known[s]; ok {
		return kinds
	}
	known[s] = Any // ends a cycle
	kinds := kindsWithin(s.Ref, known)
	if s.Types != nil {
		var named Kind
		for _, name := range s.Types.ToStrings() {
			named |= kindNames[name]
		}
		kinds &= named
	}
	if stringValues(s) != nil {
		kinds &= String
	}
	for _, part := range s.AllOf {
		kinds &= kindsWithin(part, known)
	}
	for _, branches := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		var union Kind
		for _, branch := range branches {
			union |= kindsWithin(branch, known)
		}
		if len(branches) > 0 {
			kinds &= union
		}
	}
	known[s] = kinds
	return kinds
}

// stringValues returns an enum of strings, or nil for any other schema.
func stringValues(s *jsonschema.Schema) (values []string) {
	if s.Enum == nil {
		return nil
	}
	for _, value := range s.Enum.Values {
		if text, ok := value.(string); ok {
			values = append(values, text)
		} else if value != nil {
			return nil
		}
	}
	return values
}

// findMiscased reports keys that a case-insensitive tool would take for a declared parameter,
// though the schema and the rules would not.
func (s *Shape) findMiscased(value any, path []string, faults *[]Fault) {
	if s == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if isContainer(item) {
				s.Item.findMiscased(item, append(path, strconv.Itoa(i)), faults)
			}
		}
	case map[string]any:
		for key, item := range value {
			field, declared := s.Fields[key]
			if !declared {
				field = s.Rest
				if name, ok := s.folded[fold(key)]; ok && len(*faults) < maxFaults {
					*faults = append(*faults, *faultAt(pointer(append(path, key)), fmt.Sprintf("must be spelt %q", name)))
				}
			}
			if isContainer(item) {
				field.findMiscased(item, append(path, key), faults)
			}
		}
	}
}

func isContainer(value any) bool {
	switch value.(type) {
	case nil, bool, string, json.Number:
		return false
	}
	return true
}
