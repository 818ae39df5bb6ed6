package schema_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// TestMain makes the properties repeatable. Flags on the command line still win.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func compile(t *testing.T, text string) *schema.Schema {
	t.Helper()
	s, faults, _ := schema.Compile(text)
	if s == nil {
		t.Fatalf("%s: %s", text, show(faults))
	}
	return s
}

func object(t *testing.T, text string) map[string]any {
	t.Helper()
	args, fault := schema.ParseArguments(text, 1<<20, 200)
	if fault != nil {
		t.Fatalf("%s: %v", text, fault)
	}
	return args
}

func TestAnArgumentThatIsNotListedIsRefused(t *testing.T) {
	const (
		a      = `{"properties": {"a": {}}}`
		b      = `{"properties": {"b": {}}}`
		draft7 = `"$schema": "http://json-schema.org/draft-07/schema#", `
		pets   = `[{"properties": {"kind": {"const": "cat"}, "purr": {}}}, {"properties": {"kind": {"const": "dog"}, "bark": {}}}]`
	)
	// Each case gives arguments, and the paths of their faults.
	for text, cases := range map[string]map[string]string{
		a:                     {`{"a": {"free": 1}}`: "", `{"a": 1, "z": null}`: "/z", `{"": 1}`: "/"},
		`{"type": "object"}`:  {`{"z": 1}`: ""},
		`{"properties": {}}`:  {`{"z": 1}`: ""},
		`{"required": ["a"]}`: {`{"a": 1, "z": 1}`: ""},
		`{"properties": {"a": {}}, "required": ["b"], "dependentRequired": {"a": ["c"]}}`: {`{"a": 1, "b": 1, "c": 1}`: "", `{"z": 1}`: "/b /z"},

		`{"properties": {"o": ` + a + `}, "additionalProperties": true}`:     {`{"z": {"y": 1}}`: "", `{"o": {"z": 1}}`: "/o/z"},
		`{"properties": {"b": {}}, "additionalProperties": ` + a + `}`:       {`{"z": {"a": 1}, "b": {"y": 1}}`: "", `{"z": {"y": 1}}`: "/z/y"},
		`{"properties": {"b": {}}, "unevaluatedProperties": ` + a + `}`:      {`{"z": {"a": 1}, "b": {"y": 1}}`: "", `{"z": {"y": 1}}`: "/z/y"},
		`{"allOf": [` + a + `], "unevaluatedProperties": false}`:             {`{"a": 1, "z": 1}`: "/z"},
		`{"properties": {"b": {}}, "patternProperties": {"^x-": ` + a + `}}`: {`{"x-1": {"a": 1}}`: "", `{"z": 1, "x-1": {"y": 1}}`: "/x-1/y /z"},
		`{"patternProperties": {"^x-": {}}}`:                                 {`{"z": 1}`: ""},

		`{"properties": {"l": {"items": {"items": ` + a + `}}}}`:                                    {`{"l": [[{"a": 1}, {"z": 1}]]}`: "/l/0/1/z"},
		`{"properties": {"l": {"prefixItems": [` + a + `], "items": ` + b + `}}}`:                   {`{"l": [{"a": 1}, {"b": 1}]}`: "", `{"l": [{"b": 1}, {"a": 1}]}`: "/l/0/b /l/1/a"},
		`{"properties": {"l": {"prefixItems": [` + a + `], "unevaluatedItems": ` + b + `}}}`:        {`{"l": [{"a": 1}, {"a": 1}]}`: "/l/1/a"},
		`{` + draft7 + `"properties": {"l": {"items": [` + a + `], "additionalItems": ` + b + `}}}`: {`{"l": [{"b": 1}, {"a": 1}]}`: "/l/0/b /l/1/a"},
		`{"properties": {"l": {"contains": ` + a + `}}}`:                                            {`{"l": [{"a": 1, "z": 1}]}`: ""},

		`{"$ref": "#/$defs/a", "allOf": [` + b + `], "$defs": {"a": ` + a + `}}`:          {`{"a": 1, "b": 1}`: "", `{"z": 1}`: "/z"},
		`{"$ref": "#/$defs/a", "additionalProperties": true, "$defs": {"a": ` + a + `}}`:  {`{"z": 1}`: ""},
		`{"allOf": [{"properties": {"o": ` + a + `}}, {"properties": {"o": ` + b + `}}]}`: {`{"o": {"a": 1, "b": 1}}`: "", `{"o": {"z": 1}}`: "/o/z"},
		`{"oneOf": ` + pets + `}`:           {`{"kind": "cat", "purr": 1}`: "", `{"kind": "cat", "bark": 1}`: "/bark", `{"kind": "cow", "bark": 1}`: "/kind"},
		`{"anyOf": [` + a + `, ` + b + `]}`: {`{"a": 1, "b": 1}`: "", `{"z": 1}`: "/z"},
		`{"anyOf": [` + a + `, {"required": ["b"], "additionalProperties": true}]}`:                  {`{"b": 1, "z": 1}`: "", `{"z": 1}`: "/z"},
		`{"properties": {"o": {"anyOf": [` + a + `, {"type": "null"}]}}}`:                            {`{"o": null}`: "", `{"o": {"z": 1}}`: "/o/z"},
		`{"properties": {"k": {}}, "if": {"required": ["k"]}, "then": ` + a + `, "else": ` + b + `}`: {`{"k": 1, "a": 1}`: "", `{"k": 1, "b": 1}`: "/b", `{"a": 1}`: "/a"},
		`{"if": ` + a + `, "then": {"required": ["b"]}}`:                                             {`{"b": 1, "z": 1}`: ""},
		`{"properties": {"a": {}}, "if": {"additionalProperties": true}}`:                            {`{"z": 1}`: "/z"},
		`{"properties": {"a": {}}, "not": {"properties": {"z": {"const": 0}}, "required": ["z"]}}`:   {`{"z": 1}`: "/z"},
		`{"properties": {"a": {}}, "dependentRequired": {"a": ["b"]}}`:                               {`{"a": 1, "b": 1}`: "", `{"b": 1}`: "/b"},
		`{` + draft7 + `"properties": {"a": {}}, "dependencies": {"a": ["b"]}}`:                      {`{"a": 1, "b": 1}`: "", `{"b": 1}`: "/b"},
		`{"properties": {"a": {}}, "dependentSchemas": {"a": ` + b + `}}`:                            {`{"a": 1, "b": 1}`: "", `{"b": 1}`: "/b"},
		`{` + draft7 + `"properties": {"a": {}}, "dependencies": {"a": ` + b + `}}`:                  {`{"a": 1, "b": 1}`: "", `{"b": 1}`: "/b"},

		`{"properties": {"next": {"$ref": "#"}, "n": {"type": "number"}}}`: {`{"next": {"next": {"n": 1}}}`: "", `{"next": {"next": {"z": 1, "n": ""}}}`: "/next/next/n /next/next/z"},
		`{"$dynamicAnchor": "n", "$ref": "tree", "properties": {"a": {}}, "$defs": {"t": {"$id": "tree", "$dynamicAnchor": "n", "properties": {"next": {"$dynamicRef": "#n"}}}}}`: {
			`{"next": {"a": 1}}`: "", `{"next": {"z": 1}}`: "/next/z",
		},
		`{"type": "OBJECT", "properties": {"o": {"ref": "#/defs/a", "nullable": true}}, "additional_properties": null, "defs": {"a": ` + a + `}}`: {`{"o": {"z": 1}, "y": 1}`: "/o/z /y"},
		`{"type": "OBJECT", "properties": {"a": {}}, "additional_properties": true}`:                                                              {`{"z": 1}`: ""},
	} {
		s := compile(t, text)
		for args, want := range cases {
			var paths []string
			for _, f := range s.Validate(object(t, args)) {
				paths = append(paths, f.Path)
			}
			if got := strings.Join(paths, " "); got != want {
				t.Errorf("%s with %s: got faults at %q, want %q", text, args, got, want)
			}
		}
	}
}

func TestTheModelIsToldWhatIsAccepted(t *testing.T) {
	for _, closing := range []string{"", `, "additionalProperties": false`} {
		s := compile(t, `{"properties": {"to": {}, "file": {"properties": {"name": {}}, "patternProperties": {"^x-": {}}}}`+closing+`}`)
		want := `/To The argument "To" must be spelt "to".
/bcc The argument "bcc" is not a parameter of this tool, which takes "file", "to".
/file/size The argument "file/size" is not a parameter of this tool; that object takes "name", names that match ^x-.`
		if got := validate(t, s, `{"To": 1, "bcc": 1, "file": {"size": 1}}`); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

// If each branch checked all that lies below it, these would take 2^60 steps.
func TestARecursiveUnionIsCheckedOnce(t *testing.T) {
	s := compile(t, `{"oneOf": [{"properties": {"op": {"const": "not"}, "of": {"$ref": "#"}}}, {"properties": {"op": {"const": "neg"}, "of": {"$ref": "#"}}}]}`)
	deep := strings.Repeat("/of", 60)
	for leaf, want := range map[string]string{`{"op": "neg"}`: "", `{"op": "neg", "z": 1}`: deep + "/z", `{"op": 1}`: deep + "/op"} {
		got := validate(t, s, strings.Repeat(`{"op": "not", "of": `, 60)+leaf+strings.Repeat("}", 60))
		if path, _, _ := strings.Cut(got, " "); path != want {
			t.Errorf("%s: got %s, want a fault at %q", leaf, got, want)
		}
	}
}

func TestManyUnlistedArgumentsGiveTheSameFewFaults(t *testing.T) {
	args := map[string]any{}
	for i := range 5000 {
		args[fmt.Sprint("k", i)] = nil
	}
	s := compile(t, `{"properties": {"a": {}}}`)
	if first := s.Validate(args); len(first) != 100 || !slices.Equal(first, s.Validate(args)) {
		t.Errorf("got %d faults, or others the second time", len(first))
	}
}

var names = rapid.SampledFrom([]string{"a", "b", "c"})

func drawSchema(t *rapid.T, depth int) any {
	if depth == 0 {
		return rapid.SampledFrom([]any{true, false, map[string]any{"type": "object"}, map[string]any{"type": "null"}}).Draw(t, "leaf")
	}
	inner := func() any {
		if rapid.Bool().Draw(t, "recursive") {
			return map[string]any{"$ref": "#"}
		}
		return drawSchema(t, depth-1)
	}
	s := map[string]any{}
	keywords := []string{"properties", "required", "not", "if", "then", "else", "anyOf", "oneOf", "allOf", "items", "additionalProperties", "unevaluatedProperties"}
	for _, keyword := range rapid.SliceOfN(rapid.SampledFrom(keywords), 0, 3).Draw(t, "keywords") {
		switch keyword {
		case "properties":
			s[keyword] = map[string]any{names.Draw(t, "name"): inner()}
		case "required":
			s[keyword] = []any{names.Draw(t, "name")}
		case "anyOf", "oneOf", "allOf":
			s[keyword] = []any{drawSchema(t, depth-1), drawSchema(t, depth-1)}
		case "not", "if", "then", "else":
			s[keyword] = drawSchema(t, depth-1)
		default:
			s[keyword] = inner()
		}
	}
	return s
}

func drawObject(t *rapid.T, depth int) map[string]any {
	value := map[string]any{}
	for _, name := range rapid.SliceOfN(names, 0, depth).Draw(t, "names") {
		inner := drawObject(t, depth-1)
		value[name] = rapid.SampledFrom([]any{nil, inner, []any{inner}}).Draw(t, "field")
	}
	return value
}

func TestClosingOnlyAddsFaultsOfUnlistedArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		document := drawSchema(t, 3)
		text, _ := json.Marshal(document)
		s, _, _ := schema.Compile(string(text))
		if s == nil {
			t.Skip("it takes no object")
		}
		compiler := jsonschema.NewCompiler()
		if err := compiler.AddResource("mem:///s", document); err != nil {
			t.Fatal(err)
		}
		plain := compiler.MustCompile("mem:///s")
		for range 20 {
			args := drawObject(t, 3)
			faults, err := s.Validate(args), plain.Validate(args)
			if err != nil && len(faults) == 0 {
				t.Fatalf("%s accepts %v, which breaks it: %v", text, args, err)
			}
			if err == nil && slices.ContainsFunc(faults, func(f schema.Fault) bool { return !strings.Contains(f.Message, "is not a parameter") }) {
				t.Fatalf("%s refuses %v: %s", text, args, show(faults))
			}
		}
	})
}
