package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// refundRun is a row of JSON Lines with a turn for each amount.
func refundRun(id string, amounts ...int) string {
	var turns []string
	for _, amount := range amounts {
		turns = append(turns, fmt.Sprintf(`{"role":"assistant","tool_calls":[{"function":{"name":"refund","arguments":"{\"amount\":%d}"}}]}`, amount))
	}
	return `{"id":"` + id + `","messages":[` + strings.Join(turns, ",") + "]}\n"
}

func TestReplayWritesARowForEveryCall(t *testing.T) {
	inFolder(t, map[string]string{"p.yaml": cappedPolicy, "runs.jsonl": refundRun("a", 5, 500)})
	status, stdout, stderr := interlock(t, refundRun("b", 7), "replay", "--json", "--policy", "p.yaml", "runs.jsonl", "-")
	var got string
	for line := range strings.Lines(stdout) {
		var row struct {
			Transcript, Tool, Verdict, Reason string
			Call                              int
			Findings                          []struct{ Code string }
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil || row.Findings == nil || row.Reason == "" {
			t.Fatalf("got %s, %v", line, err)
		}
		got += fmt.Sprintln(row.Transcript, row.Call, row.Tool, row.Verdict, row.Findings)
	}
	want := "a 0 refund VERDICT_ALLOW []\na 1 refund VERDICT_DENY [{CODE_RULE_VIOLATED}]\nb 0 refund VERDICT_ALLOW []\n"
	if status != 0 || stderr != "" || got != want {
		t.Errorf("got status %d, errors %q and:\n%s", status, stderr, got)
	}
}

func TestReplay(t *testing.T) {
	inFolder(t, map[string]string{
		"p.yaml":       cappedPolicy + "  - {id: dated, require: now.getFullYear() > 2000}\n  - {id: one, limit: {max: 1}, mode: test}\n",
		"all.yaml":     "agent: '*'\nconstraints: [{id: kind, judge: Be kind.}]\n",
		"clerk.yaml":   "agent: clerk\ntools: [{name: refund}]\nroles: {till: [refund]}\n",
		"faulty.yaml":  "agnet: shop\n",
		"runs.jsonl":   refundRun("a", 5, 500, 6) + refundRun(`b\u001b[2J`, 900),
		"broken.jsonl": "oops\n" + refundRun("c", 5),
		"junk.jsonl":   strings.Repeat("{}\n", maxComplaints+3),
		"gemini.json":  `[{"role": "model", "parts": [{"functionCall": {"name": "refund", "args": {"amount": 500}}}]}]`,
	})
	for line, tc := range map[string]struct {
		status int
		says   []string
	}{
		"p.yaml runs.jsonl": {0, []string{
			"DENY a call 1 refund: Too much.", `DENY b\x1b[2J call 0`, "ALLOW a call 2 refund: Allowed only because of test mode",
			"cap rule_violated 2 2", "one limit_exceeded (test mode) 2 1", "4 calls in 2 transcripts: 2 allowed, 0 asked, 2 denied.", "Never fired: dated.",
		}},
		"p.yaml --now 1999-01-01T00:00:00Z runs.jsonl":        {0, []string{"dated rule_violated 4 2"}},
		"p.yaml --format gemini gemini.json":                  {0, []string{"DENY gemini.json:1 call 0"}},
		"p.yaml gemini.json":                                  {1, []string{"looks like gemini"}},
		"p.yaml gone.jsonl broken.jsonl":                      {1, []string{"gone.jsonl: no such file", "broken.jsonl:1: invalid JSON", "1 call in 1 transcript"}},
		"p.yaml --max-transcript-messages 2 runs.jsonl":       {1, []string{`"a" has more than the limit of 2 messages`, "1 call in 1 transcript"}},
		"p.yaml junk.jsonl":                                   {1, []string{"3 more could not be read"}},
		"p.yaml --max-transcript-bytes 200 runs.jsonl":        {1, []string{"runs.jsonl:1:", "raise --max-transcript-bytes", "1 call in 1 transcript"}},
		"p.yaml --policy all.yaml runs.jsonl":                 {2, []string{"--no-judge"}},
		"p.yaml --policy all.yaml --no-judge runs.jsonl":      {0, []string{"2 allowed", "Never fired: dated."}},
		"p.yaml --policy clerk.yaml runs.jsonl":               {2, []string{"--agent must be one of: shop, clerk"}},
		"p.yaml --policy clerk.yaml --agent clerk runs.jsonl": {0, []string{"without --roles", "4 denied"}},
		"clerk.yaml --roles till runs.jsonl":                  {0, []string{"4 allowed"}},
		"all.yaml runs.jsonl":                                 {2, []string{`only a policy for "*"`}},
		"p.yaml --policy faulty.yaml runs.jsonl":              {1, []string{`faulty.yaml:1:1: unknown key "agnet"`}},
	} {
		t.Run(line, func(t *testing.T) {
			status, stdout, stderr := interlock(t, "", strings.Fields("replay --policy "+line)...)
			if status != tc.status {
				t.Errorf("got status %d, want %d", status, tc.status)
			}
			wantParts(t, strings.Join(strings.Fields(stdout+stderr), " "), tc.says...)
		})
	}
}
