package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// taskPolicy pins all that the SDKs' servers say of themselves, so that a session starts clean.
func taskPolicy(agent string) string {
	return "agent: " + agent + `
tools:
  - {name: get_order, description: Look up an order., effect: read}
  - {name: refund, trusted: ["*"], parameters: {properties: {order_id: {type: string}, amount: {type: number}}, required: [order_id, amount]}}
  - {name: server/instructions, description: Look orders up first., effect: read}
budgets: [{tool_calls: 3}]
constraints:
  - {id: clean, tools: [refund], when: args.order_id == "clean", require: '!tainted', message: Tainted.}
  - {id: unplanted, tools: [refund], require: '!planted(args.order_id)', message: Planted.}
  - {id: large, tools: [refund], require: args.amount <= 50, otherwise: ask}
`
}

func protectTask(t *testing.T) {
	inFolder(t, map[string]string{"mail.yaml": taskPolicy("mail"), "bank.yaml": taskPolicy("bank"), "desktop.yaml": taskPolicy("desktop")})
	protect(t, ".")
	t.Setenv("no_proxy", "127.0.0.1")
}

func writeServers(t *testing.T, servers map[string]any) {
	text, err := json.Marshal(map[string]any{"mcpServers": servers})
	noError(t, err)
	noError(t, os.WriteFile("servers.json", text, 0o600))
}

func commandEntry(argv ...string) map[string]any {
	return map[string]any{"command": argv[0], "args": argv[1:]}
}

// Each host starts the same command, and would find its budget spent and its task tainted if any of the last one's were left.
func TestSeveralServersAreOneTaskThatStartsAfreshWithItsHost(t *testing.T) {
	servers, hosts := peers(t, "server"), sdkHosts(t)
	protectTask(t)
	t.Setenv("INTERLOCK_APPROVER_KEY", os.Getenv("INTERLOCK_ADMIN_KEY"))
	writeServers(t, map[string]any{
		"mail":  commandEntry(append(servers["typescript"], "stdio", "mail-ran")...),
		"notes": commandEntry(append(servers["typescript"], "stdio", "notes-ran")...),
		"bank":  map[string]any{"url": background(t, `http://\S+`, append(servers["python"], "http", "bank-ran")...)},
	})
	calls := [][2]string{
		{`["bank__refund", {"order_id": "clean", "amount": 5}]`, "Refunded."},
		{`["mail__get_order", {"order_id": "A"}]`, "buyer@example.com"},
		{`["bank__refund", {"order_id": "clean", "amount": 6}]`, "Tainted."},
		{`["bank__refund", {"order_id": "buyer@example.com", "amount": 7}]`, `first seen by the agent \\\"mail\\\"`},
		{`["notes__refund", {"order_id": "buyer@example.com", "amount": 8}]`, "Planted."},
		{`["bank__refund", {"order_id": "C", "amount": 60}]`, "Refunded."},
		{`["bank__refund", {"order_id": "D", "amount": 9}]`, "Refunded."},
		{`["bank__refund", {"order_id": "E", "amount": 10}]`, "budget_exceeded"},
		{`["prompts/get", {"name": "notes__greet"}]`, "Greet the buyer."},
		{`["resources/read", {"uri": "shop://terms"}]`, "No refunds on Sundays."},
	}
	var requests []string
	for _, call := range calls {
		requests = append(requests, call[0])
	}
	for name, host := range hosts {
		t.Run(name, func(t *testing.T) {
			saw := host(t, "auto", "["+strings.Join(requests, ",")+"]", []string{os.Args[0], "mcp", "--agent", "desktop", "--config", "servers.json"})
			for i, call := range calls {
				wantParts(t, saw.Results[i], call[1])
			}
			if len(saw.Tools) != 6 || saw.Tools["notes__get_order"] != "Look up an order." {
				t.Errorf("listed %v", saw.Tools)
			}
			wantRefunds(t, map[string]string{"bank-ran": "clean:5 C:60 D:9 ", "notes-ran": "", "mail-ran": ""})
		})
	}
	expect(t, 0, "audit sessions --ended completed", "mail__", "notes__", "desktop")
}

// wantRefunds takes those that each server's file should list, and removes the files.
func wantRefunds(t *testing.T, files map[string]string) {
	t.Helper()
	for name, want := range files {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
		_ = os.Remove(name)
	}
}

func TestSeparateGatewaysShareWhatTheyHaveRead(t *testing.T) {
	servers := peers(t, "server")
	protectTask(t)
	for name, c := range map[string]struct{ reader, payer, refunds string }{
		"their own policies": {"--agent mail --task t-1", "--agent bank --task t-1", "clean:1 "},
		"one policy":         {"--agent bank --task t-2", "--agent bank --task t-2", "clean:1 "},
		"one session":        {"--agent bank --session s", "--agent bank --session s", "clean:1 "},
		"other tasks":        {"--agent mail --task t-3", "--agent bank --task t-4", "clean:1 clean:2 buyer@example.com:3 "},
	} {
		t.Run(name, func(t *testing.T) {
			start := func(flags string) *mcp.ClientSession {
				return connect(t, slices.Concat(strings.Fields(flags), []string{"--"}, servers["typescript"], []string{"stdio", "ran"})...)
			}
			call := func(session *mcp.ClientSession, tool string, arguments map[string]any) {
				_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
				noError(t, err)
			}
			reader, payer := start(c.reader), start(c.payer)
			call(payer, "refund", map[string]any{"order_id": "clean", "amount": 1})
			call(reader, "get_order", map[string]any{"order_id": "A"})
			call(payer, "refund", map[string]any{"order_id": "clean", "amount": 2})
			call(payer, "refund", map[string]any{"order_id": "buyer@example.com", "amount": 3})
			wantRefunds(t, map[string]string{"ran": c.refunds})
		})
	}
}

func TestAServerGetsItsEntrysSettingsAndCannotBeTheGatewayItself(t *testing.T) {
	protectTask(t)
	noError(t, os.MkdirAll("tools", 0o700))
	noError(t, os.WriteFile("tools/tell", []byte("#!/bin/sh\necho \"$1 $GREETING [$INTERLOCK_ADMIN_KEY] in ${PWD##*/}\" >&2; exit 1"), 0o700))
	folder, _ := os.Getwd()
	writeServers(t, map[string]any{
		"wrapped": commandEntry("sh", "-c", "exec "+os.Args[0]+" mcp --agent desktop --config servers.json"),
		"tell":    map[string]any{"command": "tell", "args": []string{"I say"}, "cwd": "tools", "env": map[string]string{"GREETING": "hello", "PATH": folder + "/tools"}},
	})
	output, err := exec.CommandContext(t.Context(), os.Args[0], "mcp", "--agent", "desktop", "--config", "servers.json").CombinedOutput()
	if err == nil {
		t.Error("it succeeded with no server")
	}
	wantParts(t, string(output), "I say hello [] in tools", "cannot be a server of another", "wrapped: the MCP server failed: exit status 2")
}
