package main

import (
	"bufio"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
)

// asProgram makes the test binary behave as the interlock command, for hosts that start one.
const asProgram = "INTERLOCK_TEST_AS_PROGRAM"

// protect serves a policy, and gives later commands its address.
func protect(t *testing.T, policy string) (stop func()) {
	t.Helper()
	useDatabase(t)
	welcome, stop := serving(t, "--policy", policy)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	t.Setenv(asProgram, "1")
	return stop
}

// background starts a process, and returns the first match of a pattern in its output.
func background(t *testing.T, pattern string, argv ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	read, write := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.Cancel = write, write, func() error { return cmd.Process.Signal(syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = write.CloseWithError(cmd.Wait()) }()
	for lines := bufio.NewScanner(read); lines.Scan(); t.Log(lines.Text()) {
		if found := regexp.MustCompile(pattern).FindString(lines.Text()); found != "" {
			go func() { _, _ = io.Copy(io.Discard, read) }()
			return found
		}
	}
	t.Fatalf("%v ended early", argv)
	return ""
}

const peerPolicy = `
agent: shop
tools:
  - {name: get_order, description: Look up an order., effect: read}
  - {name: find_order, effect: read, trusted: [$.order_id]}
  - {name: refund, trusted: ["*"], parameters: {properties: {order_id: {type: string}, amount: {type: number}}, required: [order_id, amount]}}
  - {name: purge, needs: [root]}
  - {name: resources/read, effect: read}
  - {name: server/instructions, description: Look orders up first., effect: read}
constraints:
  - {id: looked-up, tools: [refund], require: 'calls.exists(c, c.ok && c.result.?order_id.orValue("") == args.order_id)', message: Look first.}
  - {id: large, tools: [refund], require: args.amount <= 50, otherwise: ask}
  - {id: clean, tools: [refund], when: args.order_id == "B", require: '!tainted', message: Tainted.}
  - {id: public, tools: [resources/read], require: args.uri == "shop://terms", message: Not public.}
output: {redact: [email, card], results: [get_order]}
`

// peerCalls has each request of a host, with parts of what it must see.
var peerCalls = [][]string{
	{`["find_order", {}]`, "B"},
	{`["refund", {"order_id": "B", "amount": 5}]`, "Refunded."},
	{`["prompts/get", {"name": "greet"}]`, "Greet the buyer."},
	{`["refund", {"order_id": "B", "amount": 6}]`, "Tainted."},
	{`["refund", {"order_id": "A", "amount": 10}]`, `"isError":true`, "Look first."},
	{`["get_order", {"order_id": "A"}]`, `"email":"[EMAIL]"`, `"card":"[CARD]"`},
	{`["refund", {"order_id": "A", "amount": 20}]`, "Refunded."},
	{`["refund", {"order_id": "A", "amount": 60}]`, "Refunded."},
	{`["refund", {"order_id": "A", "amount": 70}]`, `"isError":true`, "approval_rejected"},
	{`["purge", {}]`, `"isError":true`, "tool_not_allowed"},
	{`["nothing", {}]`, "error -32602"},
	{`["resources/read", {"uri": "shop://terms"}]`, "No refunds on Sundays."},
	{`["resources/read", {"uri": "shop://customers"}]`, "error -32603", "Not public."},
}

// peers returns the command of each official SDK's host or server.
func peers(t *testing.T, role string) map[string][]string {
	clients, _ := filepath.Abs("../../clients")
	for _, needed := range []string{"python/.venv/ready", "typescript/node_modules"} {
		if _, err := os.Stat(filepath.Join(clients, needed)); err != nil && os.Getenv("CI") == "" {
			t.Skip("it needs `make setup`")
		}
	}
	return map[string][]string{
		"python":     {clients + "/python/.venv/bin/python", clients + "/python/tests/mcp_peers/" + role + ".py"},
		"typescript": {"node", clients + "/typescript/test/mcp/" + role + ".js"},
	}
}

func TestTheGatewayWorksBetweenTheOfficialSDKs(t *testing.T) {
	servers := peers(t, "server")
	hosts := sdkHosts(t)
	inFolder(t, map[string]string{"policy.yaml": peerPolicy})
	protect(t, "policy.yaml")
	t.Setenv("INTERLOCK_APPROVER_KEY", os.Getenv("INTERLOCK_ADMIN_KEY"))
	t.Setenv("no_proxy", "127.0.0.1")
	for host, server := range map[string]string{"python": "typescript", "typescript": "python", "go": "python"} {
		for _, way := range [][2]string{{"stdio", "auto"}, {"stdio", "legacy"}, {"http", "auto"}, {"http", "legacy"}} {
			t.Run(host+" host/"+way[0]+"/"+way[1], func(t *testing.T) {
				ran, calls, refunds := filepath.Join(t.TempDir(), "ran"), slices.Clone(peerCalls), "B:5 A:20 A:60 "
				gateway, upstream := []string{os.Args[0], "mcp", "--agent", "shop", "--principal", t.Name()}, slices.Concat(servers[server], []string{way[0], ran})
				target := slices.Concat(gateway, []string{"--"}, upstream)
				if way[0] == "http" {
					target = []string{serveGateway(t, gateway, background(t, `http://\S+`, upstream...))}
				}
				if way == [2]string{"http", "auto"} { // Nothing shows that the conversation is new.
					calls[1], refunds = []string{calls[1][0], "Tainted."}, "A:20 A:60 "
				}
				saw := hosts[host].check(t, way[1], calls, target)
				if len(saw.Tools) != 3 || saw.Tools["get_order"] != "Look up an order." {
					t.Errorf("listed %v", saw.Tools)
				}
				if all := strings.Join(saw.Results, ""); strings.Contains(all, "buyer@") || strings.Contains(all, "4111") || strings.Contains(all, "Kim") {
					t.Errorf("saw %s", all)
				}
				if got, _ := os.ReadFile(ran); string(got) != refunds {
					t.Errorf("the server ran %q", got)
				}
			})
		}
	}
}

// serveGateway completes a gateway's command, and returns its endpoint.
func serveGateway(t *testing.T, argv []string, upstream string) string {
	return "http://" + background(t, `127.0.0.1:\d+`, append(argv, "--listen", "127.0.0.1:0", "--upstream", upstream)...) + "/mcp"
}

func TestAnImportedPolicyLoadsAndMatchesItsServer(t *testing.T) {
	for name, server := range peers(t, "server") {
		t.Run(name, func(t *testing.T) {
			inFolder(t, nil)
			draft := expect(t, 0, "mcp import --agent shop -- "+strings.Join(server, " ")+" stdio ran", "name: purge", "server's own claim", "effect: destructive", "name: server/instructions", "#   - {name: resources/read")
			tools := expect(t, 0, "mcp import --json --upstream "+background(t, `http://\S+`, append(server, "http", "ran")...))
			inFolder(t, map[string]string{"draft.yaml": draft, "tools.json": tools, "other.yaml": "{agent: other, tools_from: [tools.json]}"})
			protect(t, ".")
			for _, agent := range []string{"shop", "other"} {
				session := connect(t, slices.Concat([]string{"--agent", agent, "--changed-tools", "hide", "--"}, server, []string{"stdio", "ran"})...)
				if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 4 {
					t.Errorf("%s: %v, %v", agent, listed, err)
				}
			}
		})
	}
}

func TestImportSkipsALogAndTakesAToolForDestructiveUnlessItSaysOtherwise(t *testing.T) {
	status, draft, stderr := interlock(t, "", "mcp", "import", "--agent", "shop", "--", "sh", "-c", `echo Starting; echo '{"level":"info"}'; exec go run ../../examples/mcp`)
	_, tools, _ := strings.Cut(draft, "\ntools:\n")
	effects := regexp.MustCompile(`(?m)^ +(?:- name|effect): (\w+)`).FindAllString(tools, -1)
	if got := strings.Join(strings.Fields(strings.Join(effects, " ")), " "); status != 0 ||
		got != "- name: delete_order effect: destructive - name: get_order effect: read - name: refund" { // A write is the default.
		t.Errorf("%s%s", draft, stderr)
	}
}

func TestTheLogKeepsPlainNumbers(t *testing.T) {
	var text strings.Builder
	cmd := new(cobra.Command)
	cmd.SetErr(&text)
	const sizes = "grpc: received message larger than max (5243012 vs. 4194304); the message is over 67108864 bytes; the call reached 12345678"
	newLog(cmd, false, slog.LevelInfo).Info(sizes, "cause", "a message from phone 5550132, call +1 415 555 0132, card 4111111111111111")
	wantParts(t, text.String(), sizes, "phone [PHONE], call [PHONE], card [CARD]")
}

func connect(t *testing.T, args ...string) *mcp.ClientSession {
	t.Helper()
	cmd := exec.Command(os.Args[0], append([]string{"mcp"}, args...)...)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestTheMCPExample(t *testing.T) {
	protect(t, "../../examples/mcp")
	session := connect(t, "--agent", "shop", "--changed-tools", "hide", "--", "go", "run", "../../examples/mcp")
	if listed, err := session.ListTools(t.Context(), nil); err != nil || len(listed.Tools) != 2 {
		t.Fatalf("%v, %v", listed, err)
	}
	refund := map[string]any{"order_id": "O-1", "amount": 30}
	for _, step := range []struct {
		tool      string
		arguments any
		want      string
	}{{"refund", refund, "Look the order up"}, {"get_order", map[string]any{"order_id": "O-1"}, "[EMAIL]"}, {"refund", refund, `"amount":30`}} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: step.tool, Arguments: step.arguments})
		if err != nil {
			t.Fatal(err)
		}
		wantParts(t, result.Content[0].(*mcp.TextContent).Text, step.want)
	}
	for uri, want := range map[string]string{"shop://terms": "30 days", "shop://orders/O-1": "Only the terms"} {
		result, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		wantParts(t, shown(result, err), want)
	}
	_ = session.Close()
	expect(t, 0, "audit sessions --ended completed", "shop")
}

func TestTheGatewayNamesWrongUsage(t *testing.T) {
	t.Setenv("INTERLOCK_KEY", "a-key-that-is-never-sent")
	expect(t, 2, "mcp --agent a", "either the server's command")
	expect(t, 2, "mcp --agent a python server.py", "after --")
	expect(t, 2, "mcp --agent a --upstream 127.0.0.1:8000", "in full")
	expect(t, 2, "mcp --agent a --config servers.json -- python", "or --config")
	expect(t, 2, "mcp --agent a --config servers.json --session s", "config session")
	expect(t, 1, "mcp --agent a --config missing.json", "missing.json")
	expect(t, 1, "mcp --agent a -- no-such-program", "start the MCP server")
	expect(t, 1, "mcp --agent a -- false", "the MCP server failed: exit status 1")
}

func TestTheGatewaysPageHasPoliciesThatPassTheirTests(t *testing.T) {
	for _, policy := range snippets(t, "gateway.md", "yaml") {
		inFolder(t, map[string]string{"policy.yaml": policy})
		expect(t, 0, "check --strict policy.yaml")
	}
}
