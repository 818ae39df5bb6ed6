package policy

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func describeAll(docs ...*Document) string {
	var lines []string
	for _, doc := range docs {
		for _, p := range doc.Problems {
			lines = append(lines, Describe(p))
		}
	}
	return strings.Join(lines, "\n")
}

func mustParse(t *testing.T, text string) *Document {
	t.Helper()
	docs := Parse("", []byte(text))
	if problems := describeAll(docs...); problems != "" || len(docs) != 1 {
		t.Fatalf("got %d documents, with problems:\n%s", len(docs), problems)
	}
	return docs[0]
}

// assertPolicy compares got with a policy in protobuf's text format.
func assertPolicy(t *testing.T, got *v1.Policy, text string) {
	t.Helper()
	want := &v1.Policy{}
	if err := prototext.Unmarshal([]byte(text), want); err != nil {
		t.Fatal(err)
	}
	if !proto.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestParse(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"enums", "mode: test\nundeclared_tools: allow\ntools: [{effect: destructive}]\nconstraints: [{otherwise: ask}]",
			`mode: MODE_TEST undeclared_tools: UNDECLARED_TOOLS_ALLOW tools {effect: EFFECT_DESTRUCTIVE} constraints {otherwise: OTHERWISE_ASK}`},
		{"defaults are cleared", "mode: enforce\nundeclared_tools: deny\ntools: [{effect: write}]\nconstraints: [{otherwise: deny}]",
			`tools {} constraints {}`},
		{"plain scalars are their text", "constraints: [{id: 007, require: true, message: 1.50, when: !!str 1, intent: True}]",
			`constraints {id: "007" require: "true" message: "1.50" when: "1" intent: true}`},
		{"empty tool sets hold nothing", "roles: {a: [x, 'y*'], b: [], c: }\nscopes: {d: []}",
			`roles {key: "a" value {tools: ["x", "y*"]}} roles {key: "b" value {}} roles {key: "c" value {}} scopes {key: "d" value {}}`},
		{"sections commented out", "agent: a\nprompt:\ntools_from:\ntools:\nlet:\nconstraints:\n# - id: x", `agent: "a"`},
		{"tests", `tests: [{args: '{"a":1,"a":2}', want: ask, now: 2030-01-01T01:00:00+01:00, principal: {roles: [], attributes: {n: 010}},
  history: [{result: not json}, {result: 7}, {result: null}, {args: '{ "a": "\u00e9" }'}]}]`,
			`tests {args: '{"a":1,"a":2}' want: VERDICT_ASK now {seconds: 1893456000} principal {attributes {fields {key: "n" value {number_value: 10}}}}
  history {result: "not json"} history {result: "7"} history {result: "null"} history {args: '{"a":"é"}'}}`},
		{"aliases and merge keys", "constraints:\n- &a {id: a, tools: &t [x], mode: test}\n- &b {id: b, except: *t, message: m}\n- {<<: [*a, *b], mode: enforce}",
			`constraints {id: "a" tools: "x" mode: MODE_TEST} constraints {id: "b" except: "x" message: "m"} constraints {id: "a" tools: "x" except: "x" message: "m"}`},
		{"JSON", "{\n\t\"agent\":\t\"a\\/b \\ud83d\\ude00 \u2028\",\n\t\"tools\": [{\"parameters\": {\"b\": 1E+2, \"a\": [true, null]}}]\n}",
			`agent: "a/b 😀 \u2028" tools {parameters: '{"b":1E+2,"a":[true,null]}'}`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { assertPolicy(t, mustParse(t, tt.text).Policy, tt.want) })
	}
}

func TestDataFollowsTheCoreSchema(t *testing.T) {
	for text, want := range map[string]string{
		"1e3": "1e3", "010": "10", "+5": "5", "-.5": "-0.5", "1.": "1", "00.10": "0.10", "0": "0", "0x1F": "31", "0o17": "15",
		"9007199254740993": "9007199254740993", "0.12345678901234567890123": "0.12345678901234567890123",
		"2030-01-01": `"2030-01-01"`, "yes": `"yes"`, "1_000": `"1_000"`, "12:30": `"12:30"`, "'7'": `"7"`,
		"TRUE": "true", "~": "null", "a<b&c": `"a<b&c"`, "{z: 1, 200: x, null: y}": `{"z":1,"200":"x","null":"y"}`,
	} {
		got := mustParse(t, "tools: [{parameters: {const: "+text+"}}]").Policy.Tools[0].Parameters
		if want = `{"const":` + want + "}"; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const text = "# réglage\nagent: 支援\n\nprompt: |\n  one\n  two\nconstraints:\n  - id: a # why\n    require: x\n"
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, saved := range map[string]string{
		"BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"markers": strings.Replace(text, "# réglage", "---", 1) + "...\n---\n",
	} {
		t.Run(name, func(t *testing.T) {
			doc := mustParse(t, saved)
			assertPolicy(t, doc.Policy, `agent: "支援" prompt: "one\ntwo\n" constraints {id: "a" require: "x"}`)
			p := &v1.Problem{Path: "constraints[0].require"}
			if doc.Locate(p, 0); p.Line != 9 || p.Column != 14 {
				t.Errorf("require is at %d:%d, want 9:14", p.Line, p.Column)
			}
			if (doc.Source == "") != strings.HasPrefix(name, "UTF-16") {
				t.Errorf("Source = %q", doc.Source)
			}
		})
	}
	assertPolicy(t, mustParse(t, "%YAML 1.2\n---\nagent: a").Policy, `agent: "a"`)
}

func TestSeveralDocuments(t *testing.T) {
	docs := Parse("p.yaml", []byte("agent: a\n---\n# empty\n---\nagent: b\nmood: x\n---\nagent: [\n"))
	var got []string
	for _, doc := range docs {
		got = append(got, fmt.Sprintf("%s/%d/%q", doc.Policy.GetAgent(), len(doc.Problems), doc.Source))
	}
	if want := `a/0/"" b/1/"" /1/""`; strings.Join(got, " ") != want || docs[2].Policy != nil {
		t.Errorf("got %v, want %s and no policy for the last", got, want)
	}
}

func TestDescribe(t *testing.T) {
	for want, p := range map[string]*v1.Problem{
		"f:1:2: m":          {File: "f", Line: 1, Column: 2, Path: "p", Message: "m"},
		"f:1:2: warning: m": {File: "f", Line: 1, Column: 2, Message: "m", Warning: true},
		"1:2: m":            {Line: 1, Column: 2, Message: "m"},
		"p: m":              {Path: "p", Message: "m"},
		"m":                 {Message: "m"},
	} {
		if got := Describe(p); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnyTextGivesAPolicyOrAPlacedProblem(t *testing.T) {
	pieces := []string{
		"agent", "tools", "name", "parameters", "roles", "tests", "now", "tools_from", "<<", ": ", ": ", "\n", "\n  ", "- ", ", ",
		"[", "]", "{", "}", "&a ", "*a", "'*'", "! ", "!!int ", "|", `"`, `\`, "#", "---\n", "? ", "1", "\r", "\t", "\xff", "\x00", "é",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 25).Draw(t, "text"), "")
		docs := Parse("f", []byte(text))
		if len(docs) == 0 {
			t.Fatal("no document")
		}
		for _, doc := range docs {
			if doc.Policy == nil && len(doc.Problems) == 0 {
				t.Fatal("neither a policy nor a problem")
			}
			for _, p := range doc.Problems {
				if p.File != "f" || p.Line < 1 || p.Column < 1 || p.Message == "" {
					t.Fatalf("unplaced problem %v", p)
				}
				doc.Locate(&v1.Problem{Path: p.Path}, 3)
			}
		}
	})
}
