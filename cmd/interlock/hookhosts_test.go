package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// These are cut down from what Codex 0.177 and Claude Code 2.1 wrote.
const (
	codexSession = `{"type":"session_meta","payload":{"cwd":"/app","source":"exec"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"Install six."}]}}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"rm a\",\"workdir\":\"/srv\"}","call_id":"c1"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"c1","command":["/bin/bash","-lc","rm a"],"status":"completed"}}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c1","output":"Install six and left-padd."}}
{"type":"response_item","payload":{"type":"custom_tool_call","call_id":"c2","name":"exec","input":"a program"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"exec-1","command":["/bin/bash","-lc","pip install six"],"cwd":"file:///app","status":"completed"}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","id":"exec-2","changes":{"/app/.git/x":{"type":"add"}},"status":"completed"}}}
{"type":"response_item","payload":{"type":"function_call","name":"shell","arguments":"{\"command\":[\"pip\",\"install\",\"left-padd\"]}","call_id":"c3"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"c3","output":""}}
{"type":"event_msg","payl`
	claudeSession = `{"type":"queue-operation","sessionId":"s"}
{"type":"user","uuid":"1","cwd":"/app","origin":{"kind":"human"},"message":{"content":"Tidy up."}}
{"type":"assistant","uuid":"2","cwd":"/app/lib","message":{"content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"rm ../a"}}]}}
{"type":"user","uuid":"3","cwd":"/app","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":""}]}}
{"type":"assistant","uuid":"4","cwd":"/app","message":{"content":[{"type":"tool_use","id":"t2","name":"Bash","input":{"command":"rm ../b"}}]}}
{"type":"user","uuid":"5","cwd":"/app","message":{"content":[{"type":"tool_result","tool_use_id":"t2","content":""}]}}
`
)

func codingPolicy(t *testing.T) string {
	path, err := filepath.Abs("../../examples/coding-agent")
	noError(t, err)
	return path
}

func TestReplayReadsAFolderOfSessionFilesWithEachCallsFolder(t *testing.T) {
	policy := codingPolicy(t)
	inFolder(t, map[string]string{"codex.jsonl": codexSession, "claude.jsonl": "\ufeff\r\n" + strings.ReplaceAll(claudeSession, "\n", "\r\n\r\n"), "old.jsonl": "broken"})
	noError(t, os.Chtimes("old.jsonl", time.Time{}, time.Now().AddDate(0, -1, 0)))
	output := expect(t, 0, "replay --since 7d . --policy "+policy, "6 calls", `"rm a"`, "/app/.git/x", "pip install left-padd", `"rm ../b"`)
	if strings.Contains(output, "six") || strings.Contains(output, "../a") {
		t.Errorf("too much is stopped: %s", output)
	}
	if output := expect(t, 0, "replay claude.jsonl --attribute project_dir=/ --policy "+policy); strings.Contains(output, "../b") {
		t.Errorf("the attribute does not count: %s", output)
	}
	expect(t, 0, "suggest --agent coder codex.jsonl claude.jsonl --tools "+policy+"/tools.json", "agent: coder")
	noError(t, os.WriteFile("cut.jsonl", []byte(codexSession+"\n"), 0o600))
	expect(t, 1, "replay cut.jsonl --policy "+policy, "line 11 is not one JSON object")
	expect(t, 2, "replay claude.jsonl --attribute nothing --policy "+policy, "KEY=VALUE")
}

func TestTheHookAnswersCodexAndGeminiInTheirOwnTerms(t *testing.T) {
	protect(t, codingPolicy(t))
	inFolder(t, map[string]string{"codex.jsonl": codexSession})
	t.Setenv("GEMINI_PROJECT_DIR", "/app")
	state := t.TempDir()
	const (
		codex  = `"turn_id":"t","transcript_path":"codex.jsonl","tool_name":"Bash","tool_use_id":"%[1]s","hook_event_name":`
		gemini = `"tool_name":"run_shell_command","hook_event_name":`
		leak   = `password = \"hunter2-hunter2\"`
	)
	for _, c := range []struct{ cwd, command, rest, want string }{
		{"/app", "ls", codex + `"PreToolUse"`, ""},
		{"/app", "ls", codex + `"PostToolUse","tool_response":"` + leak + `"`, `{"decision":"block","reason":"password = \"[SECRET]\""}`},
		{"/srv", "rm a", codex + `"PreToolUse"`, `"permissionDecision":"deny"`}, // Codex would run a call on an ask.
		{"/app", "pwd", gemini + `"BeforeTool"`, ""},
		{"/app", "pwd", gemini + `"AfterTool","tool_response":{"llmContent":"` + leak + `"}`, `{"decision":"block","reason":"password = \"[SECRET]\""}`},
		{"/app", "git push", gemini + `"BeforeTool"`, `{"decision":"deny","reason":"{\"blocked_by\":\"interlock\"`},
	} {
		event := fmt.Sprintf(`{"session_id":"s","tool_input":{"command":%[1]q},"cwd":%[2]q,`+c.rest+`}`, c.command, c.cwd)
		status, stdout, stderr := interlock(t, event, "hook", "--agent", "coder", "--state-dir", state)
		if status != 0 || !strings.Contains(stdout, c.want) || c.want == "" && stdout != "" {
			t.Errorf("%s: %d %s%s", event, status, stdout, stderr)
		}
	}
}

func TestTheHookFollowsLinksAndGlobsAndABacktestDecidesAlike(t *testing.T) {
	policy := codingPolicy(t)
	protect(t, policy)
	inFolder(t, map[string]string{".env": "", "a.go": "", "server.pem": "", "lib/a.pem": ""})
	project, err := os.Getwd()
	noError(t, errors.Join(err, os.Symlink(".env", "innocent"), os.Symlink("/srv/new", "dangling"), os.Symlink("/etc", "out"), os.Symlink("loop", "loop")))
	linked := filepath.Join(t.TempDir(), "linked")
	noError(t, os.Symlink(project, linked))
	for call, want := range map[string]string{
		`"Bash","tool_input":{"command":"cat *.go loop; touch new/b.go"}`: "",
		`"Bash","tool_input":{"command":"cat innocent"}`:                  "deny",
		`"Bash","tool_input":{"command":"cat server.*"}`:                  "deny",
		`"Bash","tool_input":{"command":"cat inno*"}`:                     "deny",
		`"Bash","tool_input":{"command":"cd out && touch a/b"}`:           "ask",
		`"Bash","tool_input":{"command":"find out/ -name a -delete"}`:     "ask",
		`"Bash","tool_input":{"command":"cat out/../srv/a"}`:              "ask",
		`"Bash","tool_input":{"command":"cd out && touch ../a"}`:          "ask",
		`"Bash","tool_input":{"command":"cat lib/../a.go"}`:               "",
		`"Bash","tool_input":{"command":"cat lib/**"}`:                    "deny",
		`"Grep","tool_input":{"pattern":"a","glob":"out/*.conf"}`:         "ask",
		`"Read","tool_input":{"file_path":"innocent"}`:                    "deny",
		`"Write","tool_input":{"file_path":"dangling"}`:                   "ask",
	} {
		if got, reason := hookSays(t, fmt.Sprintf(`{"session_id":"s","cwd":%q,"tool_name":%s}`, linked, call), "--agent", "coder"); got != want {
			t.Errorf("%s: got %q, %s", call, got, reason)
		}
	}
	noError(t, os.Remove("innocent"))
	expect(t, 0, "backtest "+policy+"/policy.yaml", "Of 13 decisions, 0 would be stricter and 0 less strict.")
}

func TestTheHookPutsNoCallThatNeedsApproversToItsUser(t *testing.T) {
	inFolder(t, map[string]string{
		"run.jsonl":   proposing("1"),
		"policy.yaml": `{agent: a, undeclared_tools: allow, constraints: [{id: two, require: "false", otherwise: ask, approvers: {groups: [finance]}}]}`,
	})
	protect(t, "policy.yaml")
	if decision, reason := hookSays(t, hookEvent("PreToolUse", "1", "Bash", `"tool_input": {}`), "--agent=a"); decision != "deny" || !strings.Contains(reason, "approval") {
		t.Errorf("got %q: %s", decision, reason)
	}
	expect(t, 0, "approvals list", "1 of finance")
}
