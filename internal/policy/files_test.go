package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestNoPolicyInAFolderIsSkipped(t *testing.T) {
	const (
		asYAML = "# For all.\nagent: '*'\nconstraints: [{id: k, require: 'false'}]\n"
		asJSON = `{"agent": "*", "constraints": [{"id": "k", "require": "false"}]}`
		tools  = `{"tools": [{"name": "t", "parameters": {"properties": {"agent": {}, "constraints": {}}}}]}`
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asJSON)
	type file struct{ name, text string }
	for want, files := range map[string][]file{
		"loaded": {
			{"x.YAML", asYAML}, {"everyone.json", asJSON}, {"sub/ALL.JSON", "\ufeff" + asJSON}, {"wide.json", utf16},
			{"agent.json", `{"tools": [], "agent": "a"}`}, {"trial.json", `{"agent": "a", "mode": "test"}`},
			{"large.json", `{"agent": "a", "tools": [` + strings.Repeat(" ", sampleBytes) + `]}`}, {"nameless.json", `{"agnet": "a", "constraints": []}`},
			{"block.json", "/* All. */\n" + asJSON}, {"capitals.json", `{"Agent": "*", "Constraints": []}`}, {"reply.json", `{"policy": ` + asJSON + "}"},
			{"broken.json", asJSON[:40]}, {"commented.json", "// All.\n" + asJSON}, {"list.json", "[" + asJSON + "]"},
		},
		"refused": {
			{"x.yaml.txt", asYAML}, {"main.yaml.txt", asYAML}, {"x.yml.bak", asYAML}, {"x.yaml ", asYAML}, {"x.ymal", asYAML}, {"everyone", asYAML},
			{"cut.json", `{"description": "x", ` + asJSON[1:30]}, {"empty.json", ""}, {"curly.json", strings.ReplaceAll(asJSON, `"`, "“")},
			{"block.jsonc", "/* All. */\n" + asJSON}, {"capitals.txt", "Agent: '*'\nConstraints: []\n"},
			{"pasted.txt", "agent:\u00a0a\nconstraints:\n  - id:\u00a0k\n"}, {"x.json.txt", asJSON}, {"x.jsonc", asJSON}, {"x.yaml.rtf", `{\rtf1 agent: a}`}, {"tabs.txt", "agent: a\nconstraints:\n\t- id: k\n"},
		},
		"skipped": {
			{"main.yaml~", asYAML}, {"main.yaml.orig", asYAML}, {"#main.yaml#", asYAML}, {"main.yaml.sig", "c2lnbmVk"}, {".x.yaml", asYAML},
			{"imported.yaml", tools}, {"imported.yaml.txt", tools}, {"unused.json", tools}, {"tsconfig.jsonc", "/* Ours. */ {}"},
			{"runs.json", strings.Repeat(`{"messages": []}`+"\n", 2)}, {"long.json", `{"messages": [` + strings.Repeat(`"abc", `, sampleBytes/4) + `1]}`},
			{"settings.json", `{"agent": "coder", "permissions": {}, "hooks": {}}`},
			{"README.md", "# Policies\n\n```yaml\n" + asYAML + "```\n"}, {"README", "Write this:\n\n" + asYAML},
			{"run.json", `{"agent": "a", "tools": [], "messages": []}`}, {"runs.jsonl", strings.Repeat(`{"agent": "a", "messages": [{"constraints": 1}]}`+"\n", 2)},
		},
	} {
		for _, f := range files {
			dir := writeFiles(t, map[string]string{"main.yaml": "agent: a\ntools_from: [imported.yaml, ./imported.yaml.txt]\n", f.name: f.text})
			path := filepath.Join(dir, f.name)
			found, err := Files(dir)
			got := "skipped"
			if slices.Contains(found, path) {
				got = "loaded"
			} else if err != nil && strings.Contains(err.Error(), f.name) {
				got = "refused"
			}
			if got != want || got != "refused" && err != nil {
				t.Errorf("%q is %s (%v), want %s", f.name, got, err, want)
			}
			if found, err := Files(dir, path); !slices.Contains(found, path) {
				t.Errorf("%q is not taken by name: %v", f.name, err)
			}
		}
	}
}

func TestABrokenLinkInAFolderIsNamed(t *testing.T) {
	for _, link := range []string{"shared", "all.yaml", "all.json"} {
		dir := writeFiles(t, map[string]string{"main.yaml": "agent: a"})
		if err := os.Symlink("gone", filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
		if _, err := Files(dir); err == nil || !strings.Contains(err.Error(), link) {
			t.Errorf("%s: got %v", link, err)
		}
	}
}
