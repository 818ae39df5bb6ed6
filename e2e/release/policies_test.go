package release

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// The release's own server stores each policy, and its own command line then asks the new server.
func TestEveryPolicyOfTheReleaseLoadsFromItsDatabase(t *testing.T) {
	dir, released := release(t)
	for name, file := range policyFiles(t, dir) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := pgtest.URL(t)
			old := released.Serve(t, url)
			applied := released.Run(t, "apply", file, "--json", "--server", old.GRPCAddr)
			old.Stop()

			upgraded := current.Serve(t, url)
			for line := range strings.Lines(applied) {
				var policy struct{ Agent string }
				check(t, json.Unmarshal([]byte(line), &policy))
				agent := strings.ReplaceAll(policy.Agent, "*", "any-agent")
				// A denial exits with 1 too, but only a policy that loads gives a verdict.
				stdout, stderr, _ := released.Try("eval", "--agent", agent, "a_tool", "{}", "--json", "--server", upgraded.GRPCAddr)
				if !strings.Contains(stdout, "VERDICT_") {
					t.Errorf("%s gave no verdict: %s%s", policy.Agent, stdout, stderr)
				}
			}
		})
	}
}

// policyFiles returns a file for each policy of the examples, the demo and the manual, by where it stands.
func policyFiles(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, file := range append(glob(t, dir, "examples/*/*.yaml"), glob(t, dir, "demo/policies/*.yaml")...) {
		files[strings.TrimPrefix(file, dir+"/")] = file
	}

	scratch := t.TempDir()
	write := func(name, text string) string {
		file := filepath.Join(scratch, name)
		check(t, os.WriteFile(file, []byte(text), 0o600))
		return file
	}
	write("tools.json", codeBlocks(t, filepath.Join(dir, "docs/policies.md"), "json")[0]) // A policy there has it in tools_from.
	for _, page := range append(glob(t, dir, "docs/*.md"), glob(t, dir, "README.md")...) {
		for i, policy := range policiesOfPage(t, page) {
			name := fmt.Sprintf("%s-%d.yaml", filepath.Base(page), i+1)
			files[name] = write(name, policy)
		}
	}
	return files
}

var namesAgent = regexp.MustCompile(`(?m)^agent:`)

// policiesOfPage completes a part of a policy, and gathers the page's rules into one more.
func policiesOfPage(t *testing.T, page string) (policies []string) {
	const opening = "agent: a\ntools: [{name: refund}]\n"
	for _, block := range codeBlocks(t, page, "yaml") {
		if !namesAgent.MatchString(block) {
			block = opening + block
		}
		policies = append(policies, block)
	}
	var constraints []string
	for rule := range strings.Lines(strings.Join(codeBlocks(t, page, "cel"), "")) {
		constraints = append(constraints, fmt.Sprintf("{id: k%d, require: %q}", len(constraints), rule))
	}
	if len(constraints) > 0 {
		policies = append(policies, opening+"constraints: ["+strings.Join(constraints, ", ")+"]")
	}
	return policies
}

func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	text, err := os.ReadFile(page)
	check(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func glob(t *testing.T, dir, pattern string) []string {
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(files) == 0 {
		t.Fatalf("the release has no %s: %v", pattern, err)
	}
	return files
}
