package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	noError(t, err)
	return string(text)
}

func TestInstallingTheHookKeepsAllElseAndReplacesItsOwn(t *testing.T) {
	const settings = "\ufeff{\"z\": 1.50, \"hooks\": {\"Stop\": [], \"PreToolUse\": [{\"matcher\": \"*\", \"hooks\": [\r\n" +
		`{"type": "command", "command": "interlock hook --agent old"}, {"command": "'/my bin/interlock-hook' --agent old"}, {"type": "command", "command": "lint && echo <é>"}]}]}, "a": {}}`
	inFolder(t, map[string]string{"mine.json": settings})
	noError(t, errors.Join(os.Chmod("mine.json", 0o600), os.Mkdir(".claude", 0o700), os.Symlink("../mine.json", ".claude/settings.json")))
	const line = `hook install claude --agent coder --wait 30s --key a-key-that-is-secret --attribute "team=it's us" --roles a,b`
	expect(t, 0, line, ".claude/settings.json")
	once := contentOf(t, "mine.json")
	wantParts(t, once, "{\n  \"z\": 1.50,", `"lint && echo <é>"`, `"Stop": []`, `"timeout": 90`, `"onFailure": "block"`, "PreSkillShellCommand",
		` hook --host claude --agent coder --attribute 'team=it'\\''s us' --roles a --roles b --wait 30s"`)
	if info, _ := os.Stat("mine.json"); strings.Contains(once, "old") || strings.Contains(once, "secret") || info.Mode().Perm() != 0o600 {
		t.Errorf("the settings are %s, with mode %v", once, info.Mode())
	}
	if expect(t, 0, line); contentOf(t, "mine.json") != once {
		t.Errorf("a second run gives %s", contentOf(t, "mine.json"))
	}
}

func TestInstallingMakesOtherHostsBlockOnAnyFailure(t *testing.T) {
	inFolder(t, nil)
	expect(t, 0, "hook install codex --agent coder", "/hooks")
	wantParts(t, contentOf(t, ".codex/hooks.json"), "PreToolUse", `--agent coder || exit 2"`, `"timeout": 60`+"\n")
	expect(t, 0, "hook install gemini --agent coder")
	wantParts(t, contentOf(t, ".gemini/settings.json"), "BeforeTool", `--agent coder || exit 2"`, `"timeout": 60000`)
}

func TestTheInstalledHookWorksFromAnyFolderAndHoldsNothingOfTheEnvironment(t *testing.T) {
	inFolder(t, nil)
	t.Setenv("INTERLOCK_SERVER", "today.example:9090")
	expect(t, 0, "hook install claude --agent coder --server-ca ca.pem")
	here, _ := os.Getwd()
	wantParts(t, contentOf(t, ".claude/settings.json"), "--agent coder --server-ca "+here+`/ca.pem"`)
	if settings := contentOf(t, ".claude/settings.json"); strings.Contains(settings, "today") {
		t.Error(settings)
	}
}

func TestSettingsThatCannotBeKeptAreLeftAlone(t *testing.T) {
	for settings, want := range map[string]string{"{ // mine\n}": "comments", `{"a":1,"a":2}`: "duplicate", "[]": "not an object", `{"hooks":{"PreToolUse":{}}}`: "not a list"} {
		inFolder(t, map[string]string{"s.json": settings})
		if expect(t, 1, "hook install claude --agent coder --settings s.json", "s.json is unchanged", want); contentOf(t, "s.json") != settings {
			t.Errorf("%s became %s", settings, contentOf(t, "s.json"))
		}
	}
}
