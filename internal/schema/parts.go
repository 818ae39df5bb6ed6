package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A part is one of the schemas that apply to a value.
type part struct {
	*jsonschema.Schema
	// isTest marks what stands under `if` or `contains`. It picks values out, and does not describe them whole.
	isTest bool
}

type parts []part

// with adds a schema, which may be nil.
func (ps parts) with(s *jsonschema.Schema, isTest bool) parts {
	p := part{withoutMemo(s), isTest}
	if s == nil || slices.Contains(ps, p) {
		return ps
	}
	return append(ps, p)
}

// ofField returns the schemas that an object's parts give to one of its fields.
func (ps parts) ofField(name string) (field parts) {
	evaluated := false
	for _, p := range ps {
		own, found := p.Properties[name]
		field = field.with(own, p.isTest)
		for pattern, s := range p.PatternProperties {
			if pattern.MatchString(name) {
				field = field.with(s, p.isTest)
				found = true
			}
		}
		if rest, ok := p.AdditionalProperties.(*jsonschema.Schema); ok && !found {
			field = field.with(rest, p.isTest)
		}
		evaluated = evaluated || found || p.AdditionalProperties != nil
	}
	if !evaluated {
		for _, p := range ps {
			field = field.with(p.UnevaluatedProperties, p.isTest)
		}
	}
	return field
}

// ofItem returns the schemas that a list's parts give to the item at an index.
func (ps parts) ofItem(index int) (item parts) {
	for _, p := range ps {
		first, rest := p.PrefixItems, p.Items2020
		switch draft7 := p.Items.(type) {
		case *jsonschema.Schema:
			rest = draft7
		case []*jsonschema.Schema:
			first = draft7
			rest, _ = p.AdditionalItems.(*jsonschema.Schema)
		}
		if index < len(first) {
			item = item.with(first[index], p.isTest)
		} else {
			item = item.with(rest, p.isTest)
		}
	}
	if len(item) == 0 {
		for _, p := range ps {
			item = item.with(p.UnevaluatedItems, p.isTest)
		}
	}
	return item
}

// inPlace returns the schemas that s may apply to its own value. Some are nil.
func inPlace(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, []*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else})
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	for _, dependent := range s.DependentSchemas {
		all = append(all, dependent)
	}
	for _, dependency := range s.Dependencies {
		if dependent, ok := dependency.(*jsonschema.Schema); ok {
			all = append(all, dependent)
		}
	}
	return all
}

// replaceInner calls replace with each schema that s applies to a field or an item, and keeps the result in its place.
func replaceInner(s *jsonschema.Schema, replace func(*jsonschema.Schema) *jsonschema.Schema) {
	for name, field := range s.Properties {
		s.Properties[name] = replace(field)
	}
	for pattern, field := range s.PatternProperties {
		s.PatternProperties[pattern] = replace(field)
	}
	tuple, _ := s.Items.([]*jsonschema.Schema)
	for _, items := range [][]*jsonschema.Schema{s.PrefixItems, tuple} {
		for i, item := range items {
			items[i] = replace(item)
		}
	}
	for _, place := range []**jsonschema.Schema{&s.Items2020, &s.Contains, &s.UnevaluatedItems, &s.UnevaluatedProperties} {
		if *place != nil {
			*place = replace(*place)
		}
	}
	for _, place := range []*any{&s.AdditionalProperties, &s.Items, &s.AdditionalItems} {
		if inner, ok := (*place).(*jsonschema.Schema); ok {
			*place = replace(inner)
		}
	}
}

// reachable returns every schema that root uses, and whether any of them leads back to itself.
func reachable(root *jsonschema.Schema) (all []*jsonschema.Schema, recursive bool) {
	finished := map[*jsonschema.Schema]bool{}
	var visit func(*jsonschema.Schema) *jsonschema.Schema
	visit = func(s *jsonschema.Schema) *jsonschema.Schema {
		done, started := finished[s]
		if s == nil || started {
			recursive = recursive || started && !done
			return s
		}
		finished[s] = false
		all = append(all, s)
		for _, next := range inPlace(s) {
			visit(next)
		}
		replaceInner(s, visit)
		finished[s] = true
		return s
	}
	visit(root)
	return all, recursive
}

// onlyBranch returns the one branch of a union that can take an object, or a list, as value is.
// It returns nil if there are more or none.
func (v *validator) onlyBranch(branches []*jsonschema.Schema, value any) (only *jsonschema.Schema) {
	kind := Object
	if _, isList := value.([]any); isList {
		kind = List
	}
	for _, branch := range branches {
		if v.kinds[branch]&kind == 0 {
			continue
		}
		if only != nil {
			return nil
		}
		only = branch
	}
	return only
}

// sourceOf returns the JSON in a document that s was compiled from. For a schema of another document it is an empty one.
func sourceOf(s *jsonschema.Schema, document any) any {
	fragment, isLocal := strings.CutPrefix(s.Location, location+"#")
	pointer, err := url.PathUnescape(fragment)
	if !isLocal || err != nil {
		return map[string]any{}
	}
	for step := range jsontext.Pointer(pointer).Tokens() {
		list, _ := document.([]any)
		object, _ := document.(map[string]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			document = list[i]
		} else {
			document = object[step]
		}
	}
	return document
}
