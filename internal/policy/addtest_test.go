package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestAddTestLeavesTheRestOfTheFile(t *testing.T) {
	added := &v1.PolicyTest{Name: "new", Tool: "t", Args: `{"n":1}`, Want: v1.Verdict_VERDICT_DENY, History: []*v1.TestTurn{{User: "One.\n\ntests:\n- two\n"}}}
	const old = "- {name: old, tool: t, want: allow}"
	for _, text := range []string{
		"agent: a",
		"agent: a # ours\ntests: # so far\n\n    # the first\n    " + old + "\nmode: test\n",
		"\ufeffagent: a\r\ntests:\r\n" + old + "\r\n",
		"agent: a\ntests:\nmode: test\n",
		"agent: b\ntests:\n" + old + "\n---\nagent: a\n---\nagent: c\n",
	} {
		edited, err := AddTest("p.yaml", text, "a", added)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		found := 0
		for _, doc := range Parse("p.yaml", []byte(edited)) {
			if doc.Policy.Agent == "a" && proto.Equal(doc.Policy.Tests[len(doc.Policy.Tests)-1], added) {
				found++
			}
		}
		lost := false
		for line := range strings.Lines(text) {
			lost = lost || !strings.Contains(edited, line)
		}
		if _, err := AddTest("p.yaml", edited, "a", added); found != 1 || lost || err == nil {
			t.Errorf("%q became %q, and adding it again gave %v", text, edited, err)
		}
	}
	for file, text := range map[string]string{"p.json": `{"agent": "a"}`, "flow.yaml": "agent: a\ntests: [{name: old, tool: t, want: allow}]\n", "other.yaml": "agent: b\n"} {
		if edited, err := AddTest(file, text, "a", added); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: got %q, %v", file, edited, err)
		}
	}
	if _, err := AddTest("p.yaml", "agent: a\ntools:\n\t- name: t\n", "a", added); err == nil || !strings.HasPrefix(err.Error(), "p.yaml:3") {
		t.Errorf("a file that does not parse: got %v", err)
	}
}

func TestAppendAddsToTheEndOfAListHoweverItIsWritten(t *testing.T) {
	const addition = "constraints:\n  - id: new\n    require: \"true\"\n"
	for text, want := range map[string]string{
		"agent: a\nconstraints: [] # none\n":                                                 "agent: a\nconstraints: # none\n  - id: new\n    require: \"true\"\n",
		"constraints:\n- {id: old, intent: true}\n\n# Who.\nagent: a":                        "constraints:\n- {id: old, intent: true}\n- id: new\n  require: \"true\"\n\n# Who.\nagent: a",
		"agent: a\nconstraints:\n  - id: old\n    judge: |\n      Post in\n      #general\n": "agent: a\nconstraints:\n  - id: old\n    judge: |\n      Post in\n      #general\n" + addition[13:],
		"# Ours.\nagent: a\nconstraints: [{id: old, intent: true}]\n":                        "# Ours.\nagent: a\nconstraints:\n  - {id: old, intent: true}\n" + addition[13:],
		`{"agent": "a"}`: "agent: \"a\"\n" + addition,
	} {
		if got, err := Append(text, addition); got != want || err != nil {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestATestIsAddedToAPolicyThatNamesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "p.yaml")
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save("tools.json", `[{"name": "t", "inputSchema": {"type": "object"}}]`)
	save("part.yaml", "tests: [{name: included, tool: t, want: allow}]\n")
	text := "agent: a\ntools_from: [tools.json]\ninclude: [part.yaml]\n"
	edited, err := AddTest(file, text, "a", &v1.PolicyTest{Name: "added", Tool: "t", Want: v1.Verdict_VERDICT_DENY})
	if err != nil || !strings.HasPrefix(edited, text) {
		t.Fatalf("got %q, %v", edited, err)
	}
	save("p.yaml", edited)
	if docs, err := ReadFile(file); err != nil || len(docs[0].Policy.GetTests()) != 2 {
		t.Errorf("%q reads as %v, %v", edited, docs, err)
	}
}
