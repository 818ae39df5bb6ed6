package schema_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// A tool reads the arguments with a parser of its own, and must find the values that the rules saw.
func FuzzArguments(f *testing.F) {
	for _, text := range []string{
		``, `{"a": [1, -0.10e+3, true, null, {"b": "\ud83d\ude00\u0000"}]}`, `{"a": 1, "a": 2}`, `{"ſ": 1, "S": 2}`,
		`{"a": "\ud83d"}`, `{"a": 1e9999}`, `{} {}`, `[]`, "\ufeff{}", "{\"\xff\": 1}", `{"a": [[[[[[[[[1]]]]]]]]]}`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, fault := schema.ParseArguments(text, 1<<16, 8)
		if fault != nil {
			if got != nil || fault.Message == "" || !utf8.ValidString(fault.Path+fault.Message) {
				t.Fatalf("got %v with the fault %q at %q", got, fault.Message, fault.Path)
			}
			return
		}
		want := map[string]any{}
		if strings.Trim(text, " \t\r\n") != "" {
			other := json.NewDecoder(strings.NewReader(text))
			if other.UseNumber(); !json.Valid([]byte(text)) || other.Decode(&want) != nil {
				t.Fatalf("read %v from what is not a JSON object", got)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, and encoding/json %v", got, want)
		}
		for a := range got {
			for b := range got {
				if a != b && strings.EqualFold(a, b) {
					t.Fatalf("encoding/json would take the keys %q and %q for one field", a, b)
				}
			}
		}
	})
}

// A model is shown the schema in standard form, which must accept what the original does.
func FuzzSchema(f *testing.F) {
	f.Add(`{"type": "object", "properties": {"a": {"type": "string", "pattern": "^x+$", "format": "email"}}, "required": ["a"]}`, `{"a": "x"}`)
	f.Add(`{"type": "OBJECT", "properties": {"a": {"type": "ARRAY", "nullable": true, "minItems": "1", "items": {"type": "INTEGER"}}}}`, `{"a": null}`)
	f.Add(`{"$defs": {"n": {"anyOf": [{"$ref": "#"}, {"enum": [1, "b"]}]}}, "properties": {"a": {"$ref": "#/$defs/n"}}}`, `{"a": {"a": 1.0}}`)
	f.Add(`{"$schema": "http://json-schema.org/draft-07/schema#", "additionalProperties": {"multipleOf": 0.01, "maximum": 1e2}}`, `{"a": 0.07}`)
	f.Fuzz(func(t *testing.T, text, arguments string) {
		s, faults, _ := schema.Compile(text)
		if (s == nil) != (len(faults) > 0) {
			t.Fatalf("got %v with the faults %v", s, faults)
		}
		args, fault := schema.ParseArguments(arguments, 1<<10, 8)
		if s == nil || fault != nil {
			return
		}
		standard, faults, _ := schema.Compile(s.Standard())
		if standard == nil {
			t.Fatalf("its standard form %s has the faults %v", s.Standard(), faults)
		}
		if got, want := standard.Validate(args), s.Validate(args); (len(got) == 0) != (len(want) == 0) {
			t.Fatalf("it finds %v, and its standard form %s finds %v", want, s.Standard(), got)
		}
	})
}
