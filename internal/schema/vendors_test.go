package schema_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/schema"
)

func TestForVendors(t *testing.T) {
	const plain = `{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"z": {"anyOf": [{}, {}]}, "a": {}}}`
	if got := compile(t, plain).ForVendors(); got != plain {
		t.Errorf("a schema that vendors take became %s", got)
	}
	for text, want := range map[string]string{
		`{}`: `{"properties": {}}`,
		`{"properties": {"l": {"type": ["array", "null"]}, "e": {"enum": [{"type": "array"}]}}, "required": ["r"]}`: `{"required": ["r"],
			"properties": {"l": {"type": ["array", "null"], "items": {}}, "e": {"enum": [{"type": "array"}]}, "r": {}}}`,
		`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"l": {"type": "array", "items": [{}], "additionalItems": false}}}`: `{
			"properties": {"l": {"type": "array", "prefixItems": [{}], "items": {}, "maxItems": 1, "additionalItems": false}}}`,
		`{"$ref": "#/$defs/a b", "$defs": {"a b": {"description": "A.", "properties": {"a": {}}, "required": ["a"]}}}`: `{"description": "A.",
			"properties": {"a": {}}, "required": ["a"], "$defs": {"a b": {"description": "A.", "properties": {"a": {}}, "required": ["a"]}}}`,
		`{"allOf": [{"properties": {"a": {"minimum": 1}}}, {"properties": {"a": {"maximum": 2}, "b": {}}, "required": ["b"]}]}`: `{
			"properties": {"a": {"minimum": 1, "allOf": [{"maximum": 2}]}, "b": {}}, "required": ["b"]}`,
		`{"oneOf": [{"properties": {"k": {"const": 1}, "a": {}}, "required": ["k", "a"]}, {"properties": {"k": {"const": 2}}, "required": ["k"]}]}`: `{
			"properties": {"k": {"anyOf": [{"const": 1}, {"const": 2}]}, "a": {}}, "required": ["k"], "description": "oneOf"}`,
		`{"anyOf": [{"properties": {"a": {}}}, {"properties": {"b": {"$ref": "#/anyOf/0/properties/a"}}}]}`: `{"description": "anyOf",
			"properties": {"a": {}, "b": {"$ref": "#/$defs/arguments/anyOf/0/properties/a"}},
			"$defs": {"arguments": {"anyOf": [{"properties": {"a": {}}}, {"properties": {"b": {"$ref": "#/$defs/arguments/anyOf/0/properties/a"}}}]}}}`,
		`{"properties": {"a": {}}, "not": {"properties": {"z": {}}, "required": ["z"]}}`: `{"properties": {"a": {}}, "description": "not"}`,
	} {
		got, want := object(t, compile(t, text).ForVendors()), object(t, want)
		want["type"] = "object"
		// Of a condition that went into the description, the case gives only the keyword.
		description, _ := got["description"].(string)
		if condition, ok := strings.CutPrefix(description, `The arguments must also meet this schema: {"`); ok {
			got["description"], _, _ = strings.Cut(condition, `"`)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %v\nwant %v", text, got, want)
		}
	}
}

func TestVendorsGetASoundSchemaWithAPlainTop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, _ := json.Marshal(drawSchema(t, 3))
		s, _, _ := schema.Compile(string(text))
		if s == nil {
			t.Skip("it takes no object")
		}
		document, _ := schema.ParseValue(s.ForVendors())
		root := document.(map[string]any)
		for _, key := range []string{"$ref", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"} {
			if root[key] != nil {
				t.Fatalf("%s keeps %s: %s", text, key, s.ForVendors())
			}
		}
		compiler := jsonschema.NewCompiler()
		_ = compiler.AddResource("mem:///s", document)
		if _, err := compiler.Compile("mem:///s"); err != nil || root["type"] != "object" || root["properties"] == nil {
			t.Fatalf("%s became %s: %v", text, s.ForVendors(), err)
		}
	})
}
