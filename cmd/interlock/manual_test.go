package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

// snippets returns the code blocks of a page of the manual that are in one language.
func snippets(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s", page, language)
	}
	return blocks
}

func TestTheManualsPoliciesPassTheirTests(t *testing.T) {
	policies := append(snippets(t, "policies.md", "yaml"), snippets(t, "rules.md", "yaml")...)
	policies = append(policies, snippets(t, "provenance.md", "yaml")...)
	for rule := range strings.Lines(strings.Join(snippets(t, "rules.md", "cel"), "")) {
		policies = append(policies, fmt.Sprintf("{agent: a, tools: [{name: t}], constraints: [{id: k, require: %q}], tests: [{name: n, tool: t, want: allow}]}", rule))
	}
	tools := snippets(t, "policies.md", "json")[0]
	for _, policy := range policies {
		inFolder(t, map[string]string{"policy.yaml": policy, "tools.json": tools})
		if status, stdout, stderr := interlock(t, "", "check", "--strict", "policy.yaml"); status != 0 {
			t.Errorf("%s\n%s%s", policy, stdout, stderr)
		}
	}
}

func TestTheManualShowsWhatCheckAndReplayPrint(t *testing.T) {
	sessions := snippets(t, "policies.md", "console")
	inFolder(t, map[string]string{"policy.yaml": snippets(t, "policies.md", "yaml")[0], "runs.jsonl": snippets(t, "policies.md", "jsonl")[0]})
	for _, session := range sessions {
		line, want, _ := strings.Cut(strings.TrimPrefix(session, "$ interlock "), "\n")
		if _, stdout, stderr := interlock(t, "", strings.Fields(line)...); stdout+stderr != want {
			t.Errorf("%s printed:\n%s%s", line, stdout, stderr)
		}
	}
}
