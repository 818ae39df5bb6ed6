package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	pgtest.Main(m)
}

// serving runs serve on free ports until stop or the end of the test, and returns its welcome.
func serving(t *testing.T, args ...string) (welcome string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	read, write := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- cli.Run(ctx, rootCommand(), append([]string{"serve", "--grpc-addr", "127.0.0.1:0", "--http-addr", "127.0.0.1:0"}, args...), nil, write, t.Output())
		_ = write.Close()
	}()
	stop = sync.OnceFunc(func() {
		if cancel(); <-status != 0 {
			t.Error("serve failed")
		}
	})
	t.Cleanup(stop)
	for lines := bufio.NewScanner(read); !strings.Contains(welcome, "audit list"); welcome += lines.Text() + "\n" {
		if !lines.Scan() {
			t.FailNow()
		}
	}
	go func() { _, _ = io.Copy(io.Discard, read) }()
	return welcome, stop
}

func grpcAddr(welcome string) string {
	return regexp.MustCompile(`gRPC on (\S+),`).FindStringSubmatch(welcome)[1]
}

func httpURL(welcome string) string {
	return regexp.MustCompile(`HTTP on (\S+)\.`).FindStringSubmatch(welcome)[1]
}

func useDatabase(t *testing.T) {
	t.Setenv("INTERLOCK_DATABASE_URL", pgtest.URL(t))
	t.Setenv("INTERLOCK_SECRET", strings.Repeat("s", 32))
	t.Setenv("INTERLOCK_ADMIN_KEY", "admin-key-for-tests")
}

// expect runs a line as a shell would split it, and returns its output.
func expect(t *testing.T, want int, line string, parts ...string) string {
	t.Helper()
	args, err := shell.Fields(line, nil)
	if err != nil {
		t.Fatal(err)
	}
	status, stdout, stderr := interlock(t, "", args...)
	if status != want {
		t.Fatalf("%s: got status %d, want %d:\n%s%s", line, status, want, stdout, stderr)
	}
	wantParts(t, stdout+stderr, parts...)
	return stdout
}

func field(t *testing.T, object, name string) string {
	t.Helper()
	var fields map[string]any
	if err := json.NewDecoder(strings.NewReader(object)).Decode(&fields); err != nil {
		t.Fatal(err)
	}
	return fields[name].(string)
}

func TestTheQuickstartWorksAsPrintedAndKeepsItsData(t *testing.T) {
	parent, err := os.MkdirTemp("", "interlock-") // Under root, Postgres runs as a user who must enter it.
	if err != nil || os.Chmod(parent, 0o755) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	dir := filepath.Join(parent, "my data")
	welcome, stop := serving(t, "--policy", "../../examples/quickstart", "--data-dir", dir)
	lines := strings.Split(welcome, "  "+program()+" ")[1:]
	expect(t, 0, lines[0], "ALLOW")
	expect(t, 1, lines[1], "DENY", "refund-cap")
	expect(t, 0, lines[2], "support")
	for _, name := range []string{secretFile, cli.AdminKeyFile} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	stop()
	expect(t, 1, lines[0], "no gRPC server answers")

	welcome, stop = serving(t, "--data-dir", dir)
	expect(t, 0, strings.Split(welcome, "  "+program()+" ")[2], "allow", "deny")
	stop()
	t.Setenv("INTERLOCK_SECRET", strings.Repeat("x", 32))
	expect(t, 1, "serve --grpc-addr 127.0.0.1:0 --http-addr 127.0.0.1:0 --data-dir '"+dir+"'", "another secret")
}

func TestServeSaysWhatIsMissing(t *testing.T) {
	const serve = "serve --grpc-addr 127.0.0.1:0 --http-addr 127.0.0.1:0"
	useDatabase(t)
	inFolder(t, map[string]string{"bad.yaml": "agent: a\ntols: []"})
	expect(t, 1, serve+" --policy bad.yaml", "bad.yaml:2:1")
	expect(t, 2, serve+" --tls-client-ca ca.pem", "--tls-cert")
	expect(t, 2, serve+" --approval-webhook http://127.0.0.1:1 --approval-webhook-secret short", "24 bytes")
	t.Setenv("INTERLOCK_ADMIN_KEY", "")
	expect(t, 1, serve, "set INTERLOCK_ADMIN_KEY")
	expect(t, 2, "get --server interlock.invalid:7470", "a key is needed")
	t.Setenv("INTERLOCK_SECRET", "")
	expect(t, 2, serve, "needs INTERLOCK_SECRET")
}

func TestCommandsManageARunningServer(t *testing.T) {
	useDatabase(t)
	const policy = "# Ours.\nagent: shop\ntools: [{name: pay}]\n"
	inFolder(t, map[string]string{
		"shop.yaml": policy, "draft.yaml": policy + "constraints: [{id: tight, require: args.amount < 1}]",
		"chat.json": "\ufeff" + `[{"role": "user", "content": "Pay \u001b[2J now."}]`,
	})
	welcome, _ := serving(t)
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))

	expect(t, 0, "apply shop.yaml", "revision 1 is in force")
	expect(t, 0, "apply shop.yaml", "unchanged")
	if got := expect(t, 0, "get shop"); got != policy {
		t.Errorf("got %q", got)
	}
	expect(t, 0, "constraints create shop large --require 'args.amount < 50' --otherwise ask --mode test")
	expect(t, 1, "constraints create shop broken --require 'nothing'", "nothing")
	pay := `eval --agent shop --session s pay '{"amount": 70}' --transcript chat.json`
	expect(t, 0, pay, "(test mode)")
	expect(t, 1, "constraints update shop large --mode enforce --expected-revision 1", "at revision 2")
	expect(t, 0, "constraints update shop large --mode enforce")
	expect(t, 0, "constraints list shop", "enforce", "ask", "args.amount < 50")
	expect(t, 0, "constraints show shop large", "otherwise: ask")

	id := field(t, expect(t, 1, pay+" --json"), "approval_id")
	expect(t, 0, "approvals list", id)
	expect(t, 0, "approvals show "+id, `Pay \x1b[2J now.`, `{"amount": 70}`, "pending")
	approver := strings.TrimSpace(expect(t, 0, "keys create desk --scopes approve"))
	expect(t, 0, "approvals approve "+id+" --key "+approver, "approved", "desk")
	expect(t, 0, "approvals wait "+id)
	expect(t, 0, "audit show "+field(t, expect(t, 0, pay+" --json"), "audit_id"), "A person approved the call.")
	expect(t, 1, "approvals reject "+id, "already used")
	expect(t, 0, "audit sessions", "shop")
	expect(t, 0, "audit session shop s", "Calls:", "ask")
	expect(t, 0, "audit list --verdict allow --since 1h --limit 1", "There are more")
	expect(t, 0, "backtest draft.yaml", "Of 3 decisions, 3 would be stricter", "tight, for example", "ask -> deny")
	expect(t, 0, "backtest draft.yaml --json", `"change"`, `"summary"`)

	keys := strings.Split(expect(t, 0, "keys list --json"), "\n")
	expect(t, 0, "keys revoke "+field(t, keys[1], "id"), "desk")
	expect(t, 1, "approvals list --key "+approver, "revoked")
	expect(t, 0, "constraints delete shop large")
	expect(t, 0, "delete shop", "revision 4 restores it")
	expect(t, 0, "rollback shop 1", "revision 6")
	expect(t, 0, "get shop --revisions", "update constraint large", "roll back to revision 1")
}
