package schema

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// A Literal is a text in a schema that arguments are compared with.
type Literal struct {
	// Path points into the schema.
	Path, Text string
	// MayForbid means that a value which differs from it could pass for that reason. An entry of a plain enum only permits.
	MayForbid bool
}

// Literals returns the texts in a schema's enums, constants and patterns. Descriptions, defaults and examples have none.
func Literals(text string) []Literal {
	document, _ := ParseValue(text)
	var s literalSearch
	s.visit(document, "")
	for i := range s.found {
		// A $ref can bring any part of the schema under a `not`.
		s.found[i].MayForbid = s.found[i].MayForbid || s.negates
	}
	return s.found
}

type literalSearch struct {
	found   []Literal
	negates bool
}

func (s *literalSearch) visit(node any, path string) {
	list, _ := node.([]any)
	for i, item := range list {
		s.visit(item, path+"/"+strconv.Itoa(i))
	}
	object, _ := node.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value := object[key]
		at := path + "/" + escape(key)
		keyword := cmp.Or(geminiKeywords[key], key)
		switch {
		case keyword == "enum" || keyword == "const" || keyword == "pattern":
			s.add(value, at, keyword == "pattern")
		case slices.Contains(holdsSchemas, keyword):
			s.negates = s.negates || keyword == "not" || keyword == "if"
			s.visit(value, at)
		case slices.Contains(holdsNamedSchemas, keyword):
			named, _ := value.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				if keyword == "patternProperties" {
					s.add(name, at+"/"+escape(name), true)
				}
				s.visit(named[name], at+"/"+escape(name))
			}
		}
	}
}

func (s *literalSearch) add(value any, path string, isPattern bool) {
	switch value := value.(type) {
	case string:
		s.found = append(s.found, Literal{Path: path, Text: value, MayForbid: isPattern})
	case []any:
		for i, item := range value {
			s.add(item, path+"/"+strconv.Itoa(i), isPattern)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			s.add(value[key], path+"/"+escape(key), isPattern)
		}
	}
}
