package main

import (
	"encoding/json"
	"strings"
	"testing"
)

const cappedPolicy = `agent: shop
tools:
  - name: refund
    description: Pay money back.
    parameters: {type: object, properties: {amount: {type: number}}, required: [amount]}
constraints:
  - {id: cap, require: args.amount <= 100, message: Too much.}
`

func TestCheck(t *testing.T) {
	const small = "tests:\n  - {name: small, tool: refund, args: {amount: 5}, want: allow}\n"
	inFolder(t, map[string]string{
		"good.yaml":          cappedPolicy + small,
		"failing.yaml":       cappedPolicy + strings.Replace(small, "5", "500", 1),
		"faulty.yaml":        strings.Replace(cappedPolicy, "args.amount", "args.amuont", 1) + "mdoe: test\n",
		"loose.yaml":         "agent: a\ntools: [{name: t, description: Do one thing.}]\nconstraints: [{id: k, require: args.x}]\n",
		"judged.yaml":        cappedPolicy + "  - {id: kind, judge: Be kind.}\n" + small,
		"vague.yaml":         cappedPolicy + "  - {id: kind, judge: Try to be kind.}\n",
		"unloaded.yaml":      "agent: a\ntools_from: [gone.json]\nconstraints: [{id: k, tools: [t], require: 'true'}]\n",
		"slip/a.yml":         cappedPolicy,
		"slip/everyone.json": `{"agent": "*", "constraints": [{"id": "frozen", "tools": ["refnud"], "require": "false"}]}`,
		"saved/a.yaml.txt":   cappedPolicy,
		"both/a.yml":         cappedPolicy + small,
		"both/all.yml":       "agent: '*'\nconstraints: [{id: frozen, require: 'false', message: Frozen.}]\n",
	})
	for line, tc := range map[string]struct {
		status int
		says   []string
	}{
		"good.yaml":              {0, []string{"1 policy loaded, 0 errors, 0 warnings. Tests: 1 passed, 0 failed, 0 skipped."}},
		"failing.yaml":           {1, []string{`failing.yaml:9:5: test "small" failed: want allow, got deny: Too much.`}},
		"faulty.yaml":            {1, []string{"faulty.yaml:7:", `"amount"`, `faulty.yaml:8:1: unknown key "mdoe"`, "2 errors"}},
		"loose.yaml":             {0, []string{`warning: constraint "k" reads args`}},
		"--strict loose.yaml":    {1, []string{"1 warning."}},
		"--strict vague.yaml":    {1, []string{`vague.yaml:8:23: warning: constraint "kind": "Try to" makes`, `; write "must", "only" or "never" [weak-phrasing]`, "lint_ignore"}},
		"--by-meaning good.yaml": {2, []string{"--by-meaning needs --judge"}},
		"judged.yaml":            {0, []string{"1 skipped", "add --judge"}},
		"unloaded.yaml":          {1, []string{"cannot import tools", "1 error,"}},
		"both":                   {1, []string{"2 policies loaded", "got deny: Frozen."}},
		"good.yaml failing.yaml": {1, []string{`"shop" already has a policy at good.yaml:1`}},
		"--strict slip":          {1, []string{`everyone.json:1:60: warning: "refnud" matches no declared tool; write "refund"`, "1 warning."}},
		"saved":                  {1, []string{`a.yaml.txt" looks like a policy`}},
		"gone.yaml":              {1, []string{"gone.yaml: no such file"}},
	} {
		t.Run(line, func(t *testing.T) {
			status, stdout, stderr := interlock(t, "", strings.Fields("check "+line)...)
			if status != tc.status {
				t.Errorf("got status %d, want %d", status, tc.status)
			}
			wantParts(t, stdout+stderr, tc.says...)
		})
	}

	status, stdout, _ := interlock(t, "", "check", "--json", "loose.yaml", "failing.yaml")
	for line := range strings.Lines(stdout) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if status != 1 {
		t.Errorf("with --json, got status %d", status)
	}
	wantParts(t, stdout, `{"problem":{`, `"TEST_STATUS_FAILED"`, `{"summary":{"policies":2,"errors":0,"warnings":1,"passed":0,"failed":1,"skipped":0}}`)
}
