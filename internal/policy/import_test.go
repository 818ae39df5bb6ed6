package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// readWithTools reads a policy that imports declarations from a file beside it.
func readWithTools(t *testing.T, declarations, policy string) *Document {
	t.Helper()
	t.Chdir(writeFiles(t, map[string]string{"d/t.json": declarations, "d/p.yaml": "tools_from: [t.json]\n" + policy}))
	docs, err := ReadFile("d/p.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return docs[0]
}

func TestImportFormats(t *testing.T) {
	for name, shape := range map[string]string{
		"MCP":              `{"tools": [{NAME, "inputSchema": SCHEMA, "annotations": {"readOnlyHint": true}}]}`,
		"JSON-RPC":         `{"jsonrpc": "2.0", "id": 1, "result": {"tools": [{NAME, "inputSchema": SCHEMA}]}}`,
		"OpenAI Chat":      `[{"type": "function", "function": {NAME, "parameters": SCHEMA, "strict": true}}]`,
		"OpenAI legacy":    `{"model": "m", "functions": [{NAME, "parameters": SCHEMA}]}`,
		"OpenAI Responses": `{"tools": [{"type": "function", NAME, "parameters": SCHEMA}]}`,
		"Anthropic":        "\ufeff" + `[{NAME, "input_schema": SCHEMA}]`,
		"Gemini":           `{"tools": [{"functionDeclarations": [{NAME, "parameters": SCHEMA}]}]}`,
		"Gemini in Python": `{"function_declarations": [{NAME, "parameters": null, "parameters_json_schema": SCHEMA}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			fill := strings.NewReplacer("NAME", `"name": "a", "description": "\ud83d\ude00"`, "SCHEMA", `{"type": "OBJECT", "default": 1.10}`)
			doc := readWithTools(t, fill.Replace(shape), "")
			assertPolicy(t, doc.Policy, `tools {name: "a" description: "😀" parameters: '{"type":"OBJECT","default":1.10}'}`)
			if describeAll(doc) != "" || doc.Source != "" {
				t.Errorf("problems %q, source %q", describeAll(doc), doc.Source)
			}
		})
	}
}

const threeTools = `[
{"name": "get_order", "description": "Old.", "inputSchema": {"type": "object"}},
{"name": "get_and_reset"},
{"name": "refund"}]`

func TestEntriesAmendInOrder(t *testing.T) {
	doc := readWithTools(t, threeTools, `tools:
- {name: get_time}
- {name: get_*, effect: read, needs: [r]}
- {name: get_and_reset, effect: write, needs: []}
- {name: get_order, description: New.}
- {name: get_later}
- {name: get_later}
`)
	assertPolicy(t, doc.Policy, `
		tools {name: "get_order" description: "New." effect: EFFECT_READ needs: "r" parameters: '{"type":"object"}'}
		tools {name: "get_and_reset"} tools {name: "refund"} tools {name: "get_time" effect: EFFECT_READ needs: "r"}
		tools {name: "get_later"} tools {name: "get_later"}`)
	for path, want := range map[string]string{
		"tools[0].parameters.type": "d/t.json:2:71: ", "tools[0].description": "d/p.yaml:6:34: ",
		"tools[2]": "d/t.json:4:1: ", "tools[3].needs[0]": "d/p.yaml:4:39: ", "tools[5].name": "d/p.yaml:8:10: ",
	} {
		p := &v1.Problem{Path: path}
		if doc.Locate(p, 0); filepath.ToSlash(Describe(p)) != want {
			t.Errorf("%s is at %s, want %s", path, Describe(p), want)
		}
	}
}

func TestAGlobLeavesAnAnchoredToolAsItWas(t *testing.T) {
	doc := mustParse(t, "tools: [&a {name: a, effect: read}, {name: '?', effect: destructive}, *a]")
	assertPolicy(t, doc.Policy, `tools {name: "a" effect: EFFECT_DESTRUCTIVE} tools {name: "a" effect: EFFECT_READ}`)
}

func TestImportProblems(t *testing.T) {
	tests := []struct{ declarations, policy, want string }{
		{threeTools, "tools: [{name: list_*}]", `d/p.yaml:2:16: the glob "list_*" matches no tool`},
		{threeTools, "tools: [{name: refnud}]", `d/p.yaml:2:16: warning: "refnud" is not imported, so this declares a new tool; did you mean "refund"?`},
		{threeTools, "tools: [{name: refunds, parameters: {}}]", ""},
		{threeTools, "tools: [{name: '*', effect: reed}, {name: '*', effect: read}]", `d/p.yaml:2:29: "effect" must be one of`},
		{`[{"name": "a"}, {"type": "web_search"}]`, "", `d/t.json:1:17: warning: skipped "web_search"`},
		{`[{"name": "a"}, {"googleSearch": {}}]`, "", `d/t.json:1:17: warning: skipped "googleSearch"`},
		{`[{"name": "a"}, {"inputSchema": {}}]`, "", `d/t.json:1:17: this tool declaration has no "name"`},
		{`[{"name": "a"}, 7]`, "", `d/t.json:1:17: a tool declaration must be an object`},
		{`[{"name": "a"}, {"name": "b*"}]`, "", `d/t.json:1:26: the tool name "b*" contains`},
		{`[{"name": "a", "name": "b"}]`, "", `d/t.json:1:16: the key "name" is repeated`},
		{`{"tools": [{"name": "a"}], "nextCursor": "2"}`, "", `d/t.json:1:42: warning: this is one page`},
		{`{"name": "my-package"}`, "tools: [{name: '*'}]", `d/p.yaml:1:14: "t.json" declares no tools`},
		{"[{\"name\": \"a\"}\n{}]", "", `d/t.json:2:1: invalid JSON: invalid character '{'`},
		{"[{\"name\": \"a\", \"parameters\": {\"required\": [\n// the key\n\"id\"]}}]", "", `d/t.json:2:1: invalid JSON: JSON has no comments`},
		{`[{"name": "a"},]`, "", `d/t.json:1:15: invalid JSON: remove the comma`},
		{`[{"name": "a"}] ]`, "", `d/t.json:1:17: invalid JSON: text follows`},
		{`[{"name": "a"`, "", `d/t.json:1:14: invalid JSON: the text is cut short`},
		{" \n", "", `d/p.yaml:1:14: "t.json" declares no tools`},
	}
	for _, tt := range tests {
		t.Run(tt.want, func(t *testing.T) {
			got := filepath.ToSlash(describeAll(readWithTools(t, tt.declarations, tt.policy)))
			if !strings.HasPrefix(got, tt.want) || strings.Contains(got, "\n") || tt.want == "" && got != "" {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestMissingFiles(t *testing.T) {
	dir := writeFiles(t, map[string]string{"p.yaml": "tools_from: [gone.json]"})
	docs, err := ReadFile(filepath.Join(dir, "p.yaml"))
	if got := describeAll(docs...); err != nil || !strings.Contains(got, "1:14: cannot import tools") || docs[0].Policy != nil {
		t.Errorf("got %v, %s", err, got)
	}
	if _, err := ReadFile(filepath.Join(dir, "gone.yaml")); err == nil {
		t.Error("a missing policy was read")
	}
}

func TestFiles(t *testing.T) {
	t.Chdir(writeFiles(t, map[string]string{
		"p/..data/linked.yaml": "", "p/.hidden.yaml": "", "p/b/c.yml": "", "p/a.policy.json": "", "p/tools.json": "[]", "none/x.txt": "",
	}))
	for link, target := range map[string]string{"p/linked.yaml": "..data/linked.yaml", "p/b/loop": ".."} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	got, err := Files("none/x.txt", "p", "./p/b/c.yml")
	if want := []string{"none/x.txt", "p/a.policy.json", "p/b/c.yml", "p/linked.yaml"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, path := range []string{"none", "gone"} {
		if _, err := Files("p", path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
