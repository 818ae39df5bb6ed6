package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/cli"
)

// interlock runs a command line in this process.
func interlock(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = cli.Run(t.Context(), rootCommand(), args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// inFolder moves the test to a new folder that holds these files.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func wantParts(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("want %q in:\n%s", part, output)
		}
	}
}

func TestWrongUsageExitsWith2(t *testing.T) {
	for line, want := range map[string]string{
		"chekc":                             `unknown command "chekc"`,
		"check":                             "at least",
		"check --stirct p.yaml":             "unknown flag: --stirct",
		"check --max-tools 0 p.yaml":        "a whole number above 0",
		"check --judge-url http://x p.yaml": "--judge-url needs --judge",
		"replay runs.jsonl":                 `"policy" not set`,
		"replay --format xml runs.jsonl":    "openai-chat",
		"replay --now noon runs.jsonl":      "write a time such as",
	} {
		t.Run(line, func(t *testing.T) {
			status, stdout, stderr := interlock(t, "", strings.Fields(line)...)
			if status != 2 || stdout != "" {
				t.Errorf("got status %d and output %q, want 2 and none", status, stdout)
			}
			wantParts(t, stderr, want, "--help")
		})
	}
}
