package policy

import (
	"os"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
)

func FuzzParse(f *testing.F) {
	for _, name := range []string{"quickstart", "storefront"} {
		text, err := os.ReadFile("../../examples/" + name + "/policy.yaml")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Add([]byte("%YAML 1.2\n---\nagent: &a x\r\nprompt: |+\n  *a\n\ntools: [&t {name: *a}, {<<: *t, name: !!str 010}]\n---\n---\nagent: '*'\n"))
	f.Add([]byte(`{"agent": "\ud83d\ude00", "budgets": [{"tokens": 1e3, "wall_clock": "1h30m"}], "roles": {"a": ["*"]}}`))
	f.Add([]byte("tests: [{name: n, now: 2030-01-31T09:00:00Z, args: {a: 0.10, b: ~}, principal: {attributes: {c: [1, x]}}, want: ask}]"))
	f.Add([]byte("\xff\xfea\x00:\x00 \x00b\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, doc := range Parse("p.yaml", data) {
			checkDocument(t, doc)
		}
	})
}

func FuzzToolFiles(f *testing.F) {
	f.Add([]byte(`{"jsonrpc": "2.0", "result": {"nextCursor": "2", "tools": [{"name": "a", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}]}}`))
	f.Add([]byte(`[{"type": "function", "function": {"name": "a", "description": "é", "parameters": {"default": 1.10}}}, {"type": "web_search"}]`))
	f.Add([]byte("tools:\n- functionDeclarations: [{name: a, parameters: {type: OBJECT}}, {name: b, input_schema: ~}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		open := func(string) ([]byte, error) { return data, nil }
		checkDocument(t, parse("p.yaml", []byte("tools_from: [tools]\ntools: [{name: '*', effect: read}]"), open)[0])
	})
}

// checkDocument wants either an error with its place, or a policy that can be stored and written out again.
func checkDocument(t *testing.T, doc *Document) {
	failed := false
	for _, p := range doc.Problems {
		if failed = failed || !p.Warning; p.Line < 1 || p.Message == "" || !utf8.ValidString(p.Path+p.Message) {
			t.Fatalf("got the problem %q", Describe(p))
		}
	}
	if failed {
		return
	}
	if _, err := proto.Marshal(doc.Policy); err != nil || doc.Policy == nil {
		t.Fatalf("no problem with %v, which cannot be stored: %v", doc.Policy, err)
	}
	text, err := Marshal(doc.Policy)
	if err != nil {
		t.Fatal(err)
	}
	if again := Parse("again.yaml", text)[0]; !proto.Equal(again.Policy, doc.Policy) {
		t.Fatalf("read %v, wrote\n%s\nand read %v: %s", doc.Policy, text, again.Policy, describeAll(again))
	}
}
