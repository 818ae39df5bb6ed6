package main

import (
	"fmt"
	"os"
	"os/exec"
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
	policies = append(policies, snippets(t, "people.md", "yaml")...)
	policies = append(policies, snippets(t, "facts.md", "yaml")...)
	policies = append(policies, snippets(t, "sessions.md", "yaml")...)
	policies = append(policies, snippets(t, "output.md", "yaml")...)
	policies = append(policies, snippets(t, "tasks.md", "yaml")...)
	policies = append(policies, snippets(t, "commands.md", "yaml")...)
	for rule := range strings.Lines(strings.Join(append(snippets(t, "rules.md", "cel"), snippets(t, "commands.md", "cel")...), "")) {
		policies = append(policies, fmt.Sprintf("{agent: a, tools: [{name: t, description: Do one thing.}], constraints: [{id: k, require: %q}], tests: [{name: n, tool: t, want: allow}]}", rule))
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
	for _, page := range []string{"policies.md", "constraints.md"} {
		t.Run(page, func(t *testing.T) { replayConsole(t, page) })
	}
}

// replayConsole runs a page's commands on its first policy.
func replayConsole(t *testing.T, page string) {
	sessions, policy := snippets(t, page, "console"), ""
	for _, text := range snippets(t, page, "yaml") {
		if policy == "" && strings.HasPrefix(text, "agent:") {
			policy = text
		}
	}
	inFolder(t, map[string]string{"policy.yaml": policy, "runs.jsonl": snippets(t, "policies.md", "jsonl")[0]})
	for _, session := range sessions {
		line, want, _ := strings.Cut(strings.TrimPrefix(session, "$ interlock "), "\n")
		if _, stdout, stderr := interlock(t, "", strings.Fields(line)...); stdout+stderr != want {
			t.Errorf("%s printed:\n%s%s", line, stdout, stderr)
		}
	}
}

// The model asks for these refunds in turn, and a person approves the one that is held.
const scriptedAgent = `
import threading
amounts = iter([30, 120] + [40] * 3 + [99] * 99)

def chat(messages, tools):
    call = {"id": "c", "type": "function", "function": {"name": tools[0]["function"]["name"], "arguments": json.dumps({"amount": next(amounts)})}}
    return {"usage": {"total_tokens": 10}, "choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]}

def approve():
    while not (held := rpc("ApprovalService/ListApprovals")):
        pass
    rpc("ApprovalService/ResolveApproval", approval_id=held["approvals"][0]["id"], approve=True)

threading.Thread(target=approve, daemon=True).start()
run_agent("Refund me.", chat, lambda name, arguments: print(arguments) or "Done.")
`

func TestTheManualsAgentLoopWaitsForApprovalAndStopsAtItsBudget(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("it needs python3")
	}
	loop := snippets(t, "sessions.md", "python")[0]
	useDatabase(t)
	inFolder(t, map[string]string{"policy.yaml": snippets(t, "sessions.md", "yaml")[0]})
	welcome, _ := serving(t, "--policy", "policy.yaml")
	python := exec.CommandContext(t.Context(), "python3", "-c", loop+scriptedAgent)
	python.Env = append(os.Environ(), "INTERLOCK_URL="+httpURL(welcome), "INTERLOCK_KEY="+os.Getenv("INTERLOCK_ADMIN_KEY"), "no_proxy=127.0.0.1")
	if ran, err := python.CombinedOutput(); err != nil || string(ran) != "{\"amount\": 30}\n{\"amount\": 120}\n{\"amount\": 40}\n" {
		t.Errorf("%v: it ran:\n%s", err, ran)
	}
	expect(t, 0, "audit sessions --ended budget --server "+grpcAddr(welcome), "support")
}
