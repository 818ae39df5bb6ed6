package schema_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/schema"
)

func show(faults []schema.Fault) string {
	var lines []string
	for _, f := range faults {
		lines = append(lines, f.Path+" "+f.Message)
	}
	return strings.Join(lines, "\n")
}

func TestParseArgumentsRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`null`: "one JSON object", `[]`: "one JSON object", `"{}"`: "one JSON object", `{}{}`: "nothing after it",
		`{"a": 1`: "ends too early", `{"a": [1,`: "ends too early", `{"a": NaN}`: "not valid JSON", `{'a': 1}`: "not valid JSON",
		`{"a": 1,}`: "not valid JSON", "\ufeff{}": "not valid JSON", `{"a": "\ud83d"}`: "/a The arguments are not valid JSON",
		`{"a": {"b": 1, "\u0062": 2}}`: `/a/b The argument "a/b" is given more than once`,
		`{"ab": 1, "aB": 2}`:           "/aB", `{"aB": 1, "ab": 2}`: "/ab", `{"Ab": 1, "aB": 2}`: "/aB", `{"s": 1, "ſ": 2}`: "letter case",
		`{"a": 1e999999999}`: "/a", `{"a": [[[[1]]]]}`: "limit of 4 levels",
		strings.Repeat(" ", 101): "limit of 100 bytes",
	} {
		_, fault := schema.ParseArguments(text, 100, 4)
		if fault == nil || !strings.Contains(show([]schema.Fault{*fault}), want) {
			t.Errorf("%s: got %v, want %q", text, fault, want)
		}
	}
	if _, fault := schema.ParseArguments(`{"a": [[[1]]]}`, 14, 4); fault != nil {
		t.Errorf("at the limits: %v", fault)
	}
}

func TestAcceptedArgumentsReadAsTheStandardLibraryReadsThem(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"a":`, `"b":`, `"A":`, `"\ud83d\ude00"`, `1.50`, `-0`, `true`, `null`, `{`, `}`, `[`, `]`, `[]`, `,`, ` `, `"x"`})
	rapid.Check(t, func(t *rapid.T) {
		text := `{"k":` + strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "pieces"), "") + `}`
		got, fault := schema.ParseArguments(text, 1000, 64)
		if valid := json.Valid([]byte(text)); valid != (fault == nil) {
			t.Fatalf("%s: valid is %v, but the fault is %v", text, valid, fault)
		}
		var want map[string]any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if fault == nil && (decoder.Decode(&want) != nil || !reflect.DeepEqual(got, want)) {
			t.Fatalf("%s: got %v, want %v", text, got, want)
		}
	})
}

func validate(t *testing.T, s *schema.Schema, args string) string {
	parsed, fault := schema.ParseArguments(args, 1<<20, 64)
	if fault != nil {
		t.Errorf("%s: %v", args, fault)
	}
	return show(s.Validate(parsed))
}

func TestValidate(t *testing.T) {
	const pet = `{"oneOf": [{"properties": {"kind": {"const": "cat"}}, "required": ["kind"]},
		{"properties": {"kind": {"const": "dog"}}, "required": ["kind", "bark", "size"]}]}`
	for _, c := range []struct{ field, good, bad, want string }{
		{`{"type": "integer"}`, `7.0`, `7.5`, `/x The argument "x" must be of type integer.`},
		{`{"multipleOf": 0.01, "maximum": 4.35}`, `4.35`, `4.350000000000000001`, `must be at most 4.35`},
		{`{"format": "date"}`, `"2030-02-28"`, `"2030-02-30"`, `format date (YYYY-MM-DD)`},
		{`{"type": "STRING", "nullable": true, "enum": ["a"], "format": "enum"}`, `null`, `"b"`, `one of ["a",null]`},
		{`{"type": "ARRAY", "max_items": "1", "items": {"type": "INTEGER", "enum": ["1"]}, "title": null}`, `[1]`, `[1, 1]`, `1 or fewer items`},
		{`{"any_of": [{"type": "STRING"}, {"type": "NUMBER"}], "nullable": true}`, `null`, `true`, `type string or number or null`},
		{`{"items": [{"type": "string"}, {"$ref": "#/properties/x/items/0"}], "additionalItems": false}`, `["a", "b"]`, `["a", 1]`, `/x/1 `},
		{`{"minimum": 0, "exclusiveMinimum": true}`, `1`, `0`, `more than 0`},
		{`{"dependencies": {"a": ["b"]}}`, `{"b": 1}`, `{"a": 1}`, `/x/b `},
		{`{"anyOf": [{"required": ["a/b"], "type": "object"}, {"type": "null"}]}`, `null`, `{}`, `/x/a~1b `},
		{pet, `{"kind": "cat"}`, `{"kind": "dog"}`, `/x/bark `},
		{`{"properties": {"type": {"const": "STRING"}}, "additionalProperties": false}`, `{"type": "STRING"}`, `{"y": 1}`, `/x/y `},
		{`{"items": {"properties": {"userId": {}}, "additionalProperties": true}}`, `[{"userId": 1, "other": 2}]`, `[{"userid": 1}]`, `/x/0/userid The argument "x/0/userid" must be spelt "userId"`},
		{`{"pattern": "^\\d+$"}`, `"12"`, `"12\n"`, `must match`},
		{`{"pattern": "^\\d+$"}`, `"12"`, `"١٢"`, `must match`},
		{`{"pattern": "^(?!\\.)[\\w\\-.]+\\:$"}`, `"a-b:"`, `".a:"`, `must match`},
		{`{"pattern": "^\\p{Letter}\\p{Script=Greek}.$"}`, `"éα😀"`, `"1α😀"`, `must match`},
		{`{"pattern": "^\\p{L}\\:$"}`, `"é:"`, `"é:\n"`, `must match`},
		{`{"pattern": "^(?P<n>a)$"}`, `"a"`, `"b"`, `must match`},
		{`{"not": {"pattern": "^(a|aa)+\\1$"}}`, `"b"`, `"` + strings.Repeat("a", 200) + `!"`, `longer than the limit`},
	} {
		s, faults, warnings := schema.Compile(`{"properties": {"x": ` + c.field + `}}`)
		if faults != nil || warnings != nil {
			t.Errorf("%s: %v %v", c.field, faults, warnings)
			continue
		}
		if got := validate(t, s, `{"x": `+c.good+`}`); got != "" {
			t.Errorf("%s refuses %s: %s", c.field, c.good, got)
		}
		if got := validate(t, s, `{"x": `+c.bad+`}`); !strings.Contains(got, c.want) {
			t.Errorf("%s with %.30s: got %q, want %q", c.field, c.bad, got, c.want)
		}
	}
}

func TestEachFaultIsReportedInOrderFromAnyGoroutine(t *testing.T) {
	s, _, _ := schema.Compile(`{"$schema": "http://json-schema.org/draft-07/schema#", "required": ["d", "a"],
		"properties": {"c": {"format": "uuid"}, "b": {"pattern": "^x"}}}`)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			got := validate(t, s, `{"c": "secret", "b": "secret"}`)
			var paths []string
			for line := range strings.Lines(got) {
				paths = append(paths, strings.Fields(line)[0])
			}
			if fmt.Sprint(paths) != "[/a /b /c /d]" || strings.Contains(got, "secret") {
				t.Errorf("got %s", got)
			}
		})
	}
	group.Wait()
}

func TestCompileRefuses(t *testing.T) {
	for text, want := range map[string]string{
		`[]`: "one JSON object", `{"type": "string"}`: "must describe an object", `{"a": 1, "a": 2}`: "duplicate",
		`{"properties": {"x": {"type": "text"}}}`:    "/properties/x/type ",
		`{"properties": {"x": {"pattern": "("}}}`:    "/properties/x/pattern ",
		`{"properties": {"x": {"maximum": 1e9999}}}`: "/properties/x/maximum ",
		`{"$ref": "#/$defs/absent"}`:                 "absent",
		`{"$ref": "http://127.0.0.1:1/schema"}`:      "nothing is fetched",
		`{"$ref": "file:///schema.json"}`:            "nothing is fetched",
	} {
		if s, faults, _ := schema.Compile(text); s != nil || !strings.Contains(show(faults), want) {
			t.Errorf("%s: got %q, want %q", text, show(faults), want)
		}
	}
	if _, _, warnings := schema.Compile(`{"requird": ["a"], "description": "", "default": {}, "examples": [], "$id": "a"}`); len(warnings) != 1 {
		t.Errorf("want one warning about the misspelt keyword, got %s", show(warnings))
	}
}

func TestABoundWithNoValueIsNamedUnlessAnSDKWroteIt(t *testing.T) {
	for field, want := range map[string]string{
		`{"type": "number", "maximum": null, "default": null}`:                 `/properties/x/maximum "maximum" has no value and checks nothing; give it one, or remove it`,
		`{"type": "NUMBER", "maximum": null, "example": null, "any_of": null}`: "",
		`{"const": null}`: "",
	} {
		if s, _, warnings := schema.Compile(`{"properties": {"x": ` + field + `}}`); s == nil || show(warnings) != want {
			t.Errorf("%s: got %q, want %q", field, show(warnings), want)
		}
	}
}
