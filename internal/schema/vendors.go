package schema

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// refusedAtTop has the keywords over which vendors refuse a whole request, if they stand at the top of a tool's schema.
var refusedAtTop = []string{"$ref", "allOf", "anyOf", "const", "dependentSchemas", "else", "enum", "if", "not", "oneOf", "then"}

// ForVendors is like Standard, in a form that the models' vendors take: one object with
// `properties` at the top, `items` in every array, and nothing that draft 2020-12 lacks. What that
// form cannot hold goes into the description. Validate still checks all of it.
func (s *Schema) ForVendors() string {
	if s == nil {
		return s.Standard()
	}
	return s.forVendors()
}

// vendorText returns standard itself, with its order of keys, if it needs no change.
func vendorText(standard string) string {
	original, _ := ParseValue(standard)
	document, _ := ParseValue(standard)
	root, _ := document.(map[string]any)

	new(translator).translate(root, "") // With no draft named, it rewrites the older ones' tuples and bounds.
	if !reflect.DeepEqual(document, original) {
		delete(root, "$schema")
	}
	if slices.ContainsFunc(refusedAtTop, func(key string) bool { return root[key] != nil }) {
		root = flatten(root)
	}
	eachSchema(root, addItems)
	properties := objectAt(root, "properties")
	required, _ := root["required"].([]any)
	for _, name := range required {
		if name, ok := name.(string); ok && properties[name] == nil {
			properties[name] = map[string]any{}
		}
	}

	text, err := json.Marshal(root)
	if err != nil || reflect.DeepEqual(any(root), original) {
		return standard
	}
	return string(text)
}

func addItems(s map[string]any) {
	types, _ := s["type"].([]any)
	if _, isSchema := s["items"].(map[string]any); isSchema || s["type"] != "array" && !slices.Contains(types, "array") {
		return
	}
	if s["items"] == false && s["maxItems"] == nil {
		tuple, _ := s["prefixItems"].([]any)
		s["maxItems"] = len(tuple)
	}
	s["items"] = map[string]any{}
}

// eachSchema visits node and the schemas within it.
func eachSchema(node any, visit func(map[string]any)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			eachSchema(item, visit)
		}
	case map[string]any:
		visit(node)
		for _, key := range holdsSchemas {
			eachSchema(node[key], visit)
		}
		for _, key := range holdsNamedSchemas {
			named, _ := node[key].(map[string]any)
			for _, s := range named {
				eachSchema(s, visit)
			}
		}
	}
}

// objectAt returns the object under a key, and puts an empty one there if there is none.
func objectAt(s map[string]any, key string) map[string]any {
	object, ok := s[key].(map[string]any)
	if !ok {
		object = map[string]any{}
		s[key] = object
	}
	return object
}

// flatten returns a schema with none of refusedAtTop that lists every argument that root may take.
func flatten(root map[string]any) map[string]any {
	flat := maps.Clone(root)
	moved := map[string]any{}
	for _, key := range refusedAtTop {
		if value, ok := root[key]; ok {
			moved[key] = value
			delete(flat, key)
		}
	}
	if v, err := newValidator(root); err == nil {
		flattener{v, root}.merge(flat)
	}
	keepReferences(flat, moved)
	return flat
}

// keepReferences puts the keywords that left the top under $defs, if a $ref points into one.
func keepReferences(flat, moved map[string]any) {
	name := "arguments"
	for defs, _ := flat["$defs"].(map[string]any); defs[name] != nil; {
		name += "_"
	}
	needed := false
	eachSchema([]any{flat, moved}, func(s map[string]any) {
		ref, _ := s["$ref"].(string)
		target, isLocal := strings.CutPrefix(ref, "#/")
		if key, _, _ := strings.Cut(target, "/"); isLocal && moved[key] != nil {
			s["$ref"] = "#/$defs/" + name + "/" + target
			needed = true
		}
	})
	if needed {
		objectAt(flat, "$defs")[name] = moved
	}
}

type flattener struct {
	*validator
	root map[string]any
}

// merge adds to flat what the root's parts say.
func (f flattener) merge(flat map[string]any) {
	certain := f.certain(parts{{Schema: f.schema}}, map[string]any{})
	possible := slices.Clone(certain)
	for i := 0; i < len(possible); i++ {
		for _, s := range inPlace(possible[i].Schema) {
			if s != possible[i].Not && s != possible[i].If {
				possible = possible.with(s, false)
			}
		}
	}

	properties := map[string]any{}
	for name, options := range f.fields(possible) {
		properties[name] = options[0]
		if len(options) > 1 {
			properties[name] = map[string]any{"anyOf": options}
		}
	}
	for name, all := range f.fields(certain) {
		properties[name] = allOf(all)
	}
	flat["properties"] = properties
	if required := f.required(certain); len(required) > 0 {
		flat["required"] = required
	}

	var conditions []string
	for _, p := range certain {
		source, _ := sourceOf(p.Schema, f.root).(map[string]any)
		for _, key := range []string{"description", "additionalProperties", "patternProperties"} {
			if flat[key] == nil && source[key] != nil {
				flat[key] = source[key]
			}
		}
		condition := maps.Clone(source)
		maps.DeleteFunc(condition, func(key string, _ any) bool {
			return !slices.Contains(refusedAtTop, key) || key == "$ref" || key == "allOf"
		})
		if text, err := json.Marshal(condition); err == nil && len(condition) > 0 {
			conditions = append(conditions, "The arguments must also meet this schema: "+string(text))
		}
	}
	if description, _ := flat["description"].(string); len(conditions) > 0 {
		flat["description"] = strings.TrimSpace(description + "\n" + strings.Join(conditions, "\n"))
	}
}

// fields returns the different schemas that the parts give to each property, less those that forbid it.
func (f flattener) fields(ps parts) map[string][]any {
	fields := map[string][]any{}
	seen := map[[2]string]bool{}
	for _, p := range ps {
		for name, field := range p.Properties {
			source := sourceOf(field, f.root)
			text, _ := json.Marshal(source)
			if key := [2]string{name, string(text)}; !seen[key] && source != false {
				fields[name] = append(fields[name], source)
				seen[key] = true
			}
		}
	}
	return fields
}

// allOf keeps the first schema on the outside, where a $ref may point into it.
func allOf(schemas []any) any {
	if len(schemas) == 1 {
		return schemas[0]
	}
	joined := map[string]any{}
	if first, ok := schemas[0].(map[string]any); ok {
		maps.Copy(joined, first)
	}
	own, _ := joined["allOf"].([]any)
	joined["allOf"] = slices.Concat(own, schemas[1:])
	return joined
}

// required returns the names that the parts require, or every branch of one of their unions does.
func (f flattener) required(ps parts) (required []any) {
	names := requiredBy(ps)
	for _, p := range ps {
		for _, union := range [][]*jsonschema.Schema{p.AnyOf, p.OneOf} {
			branches := map[string]int{}
			for _, branch := range union {
				for name := range requiredBy(f.certain(parts{{Schema: branch}}, map[string]any{})) {
					branches[name]++
				}
			}
			for name, count := range branches {
				names[name] = names[name] || count == len(union)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if names[name] {
			required = append(required, name)
		}
	}
	return required
}
