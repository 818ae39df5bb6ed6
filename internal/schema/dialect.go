package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// Keywords by what they hold. The walk follows only these, so data in `enum` or `default` is left alone.
var (
	holdsSchemas = []string{
		"additionalItems", "additionalProperties", "allOf", "anyOf", "contains", "else", "if", "items", "not",
		"oneOf", "prefixItems", "propertyNames", "then", "unevaluatedItems", "unevaluatedProperties",
	}
	holdsNamedSchemas = []string{"$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"}
	holdsCount        = []string{"maxItems", "maxLength", "maxProperties", "minItems", "minLength", "minProperties"}
	holdsOther        = []string{
		"$ref", "const", "dependentRequired", "enum", "exclusiveMaximum", "exclusiveMinimum", "format", "maxContains",
		"maximum", "minContains", "minimum", "multipleOf", "nullable", "pattern", "required", "type", "uniqueItems",
	}
	assertions = slices.Concat(holdsSchemas, holdsNamedSchemas, holdsCount, holdsOther)
	// annotations check nothing, and are no misspellings.
	annotations = []string{"default", "description", "title"}

	geminiKeywords = map[string]string{
		"additional_properties": "additionalProperties", "any_of": "anyOf", "defs": "$defs", "ref": "$ref",
		"max_items": "maxItems", "max_length": "maxLength", "max_properties": "maxProperties",
		"min_items": "minItems", "min_length": "minLength", "min_properties": "minProperties",
	}
	tupleReference = regexp.MustCompile(`/items/(\d+)(/|$)`)
)

// A translator rewrites Gemini's, OpenAPI's and unlabelled draft 7 schemas as standard ones, in place.
type translator struct {
	draft    string // the root's $schema
	warnings []Fault
}

func (t *translator) translate(node any, path string) {
	if list, ok := node.([]any); ok {
		for i, item := range list {
			t.translate(item, path+"/"+strconv.Itoa(i))
		}
	}
	s, ok := node.(map[string]any)
	if !ok {
		return
	}
	t.warnOfBlanks(s, path)
	dropUnset(s)
	fromGemini(s)
	for _, key := range slices.Sorted(maps.Keys(s)) {
		switch {
		case slices.Contains(holdsSchemas, key):
			t.translate(s[key], path+"/"+key)
		case slices.Contains(holdsNamedSchemas, key):
			named, _ := s[key].(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(named)) {
				t.translate(named[name], path+"/"+key+"/"+escape(name))
			}
		case !slices.Contains(assertions, key) && !strings.HasPrefix(key, "x-") && !slices.Contains(annotations, key):
			if meant := spelling.Nearest(key, assertions); meant != "" {
				t.warnings = append(t.warnings, Fault{path + "/" + escape(key),
					fmt.Sprintf("%q is no JSON Schema keyword and checks nothing; did you mean %q?", key, meant)})
			}
		}
	}
	if !strings.Contains(t.draft, "draft-04") {
		fromBooleanBounds(s)
	}
	if t.draft == "" || strings.Contains(t.draft, "2020-12") {
		fromTuple(s)
	}
	fromNullable(s)
}

// warnOfBlanks names the checks whose value was forgotten. It passes over the work of an SDK, which
// writes null for all that is unset, and so also for keywords that check nothing.
func (t *translator) warnOfBlanks(s map[string]any, path string) {
	var blanks []Fault
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if s[key] != nil || key == "const" || key == "default" {
			continue
		}
		if !slices.Contains(assertions, key) {
			return
		}
		blanks = append(blanks, Fault{path + "/" + escape(key), fmt.Sprintf("%q has no value and checks nothing; give it one, or remove it", key)})
	}
	t.warnings = append(t.warnings, blanks...)
}

// dropUnset drops the null keywords that SDKs write for whatever is unset. Among no others, a null default is meant.
func dropUnset(s map[string]any) {
	before := len(s)
	maps.DeleteFunc(s, func(key string, value any) bool { return value == nil && key != "const" && key != "default" })
	if len(s) < before && s["default"] == nil {
		delete(s, "default")
	}
}

func fromGemini(s map[string]any) {
	for gemini, standard := range geminiKeywords {
		if value, ok := s[gemini]; ok && s[standard] == nil {
			s[standard] = value
			delete(s, gemini)
		}
	}
	if ref, ok := s["$ref"].(string); ok && strings.HasPrefix(ref, "#/defs/") {
		s["$ref"] = "#/$" + ref[len("#/"):]
	}
	if name, ok := s["type"].(string); ok {
		s["type"] = strings.ToLower(name)
		if name == "TYPE_UNSPECIFIED" {
			delete(s, "type")
		}
	}
	for _, key := range holdsCount {
		if count, ok := s[key]; ok {
			s[key] = unquoteNumber(count)
		}
	}
	if values, ok := s["enum"].([]any); ok && (s["type"] == "integer" || s["type"] == "number") {
		for i, value := range values {
			values[i] = unquoteNumber(value)
		}
	}
}

func unquoteNumber(value any) any {
	if text, ok := value.(string); ok {
		parsed, _ := ParseValue(text)
		if number, ok := parsed.(json.Number); ok && Tractable(text) {
			return number
		}
	}
	return value
}

func fromBooleanBounds(s map[string]any) {
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if on, ok := s[exclusive].(bool); ok {
			delete(s, exclusive)
			if on && s[bound] != nil {
				s[exclusive] = s[bound]
			}
		}
	}
}

func fromTuple(s map[string]any) {
	if ref, ok := s["$ref"].(string); ok {
		s["$ref"] = tupleReference.ReplaceAllString(ref, "/prefixItems/$1$2")
	}
	if tuple, ok := s["items"].([]any); ok {
		delete(s, "items")
		if len(tuple) > 0 {
			s["prefixItems"] = tuple
		}
		if rest, ok := s["additionalItems"]; ok {
			s["items"] = rest
		}
	}
}

func fromNullable(s map[string]any) {
	if s["nullable"] != true {
		return
	}
	if name, ok := s["type"].(string); ok && name != "null" {
		s["type"] = []any{name, "null"}
	}
	if values, ok := s["enum"].([]any); ok && !slices.Contains(values, nil) {
		s["enum"] = append(values, nil)
	}
	null := map[string]any{"type": "null"}
	if branches, ok := s["anyOf"].([]any); ok {
		s["anyOf"] = append(branches, null)
	} else if ref, ok := s["$ref"]; ok {
		s["anyOf"] = []any{map[string]any{"$ref": ref}, null}
		delete(s, "$ref")
	}
}

// standardText writes a translated schema out, with the `type` that every vendor asks for at the
// root. If that changes nothing it returns the original, whose order of keys a model may rely on.
func standardText(original string, translated map[string]any) string {
	translated = maps.Clone(translated)
	translated["type"] = "object"
	if parsed, _ := ParseValue(original); reflect.DeepEqual(parsed, any(translated)) {
		return original
	}
	text, err := json.Marshal(translated)
	if err != nil {
		return original
	}
	return string(text)
}
