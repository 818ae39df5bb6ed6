package main

import (
	"context"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/testenv/oidctest"
)

// A lockedText is written by a command that is still running.
type lockedText struct {
	sync.Mutex
	text string
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	l.text += string(p)
	return len(p), nil
}

// await returns the first group of a pattern once the text matches.
func (l *lockedText) await(t *testing.T, pattern string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		l.Lock()
		found := regexp.MustCompile(pattern).FindStringSubmatch(l.text)
		l.Unlock()
		if found != nil {
			return found[len(found)-1]
		}
	}
	t.Fatalf("%s never matched %s", l.text, pattern)
	return ""
}

// inBackground runs a command until it ends or is interrupted. end returns its status.
func inBackground(t *testing.T, args ...string) (said *lockedText, end func(interrupt bool) int) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	said, status := &lockedText{}, make(chan int, 1)
	go func() { status <- cli.Run(ctx, rootCommand(), args, nil, said, said) }()
	return said, func(interrupt bool) int {
		if interrupt {
			cancel()
		}
		return <-status
	}
}

func TestAPersonSignsInStopsCallsAndSignsOut(t *testing.T) {
	p := oidctest.Start(t)
	useDatabase(t)
	inFolder(t, map[string]string{"p.yaml": `{agent: shop, tools: [{name: pay}], constraints: [{id: two, require: "false", otherwise: ask, approvers: {groups: [finance], count: 2}}]}`})
	welcome, _ := serving(t, "--policy", "p.yaml", "--oidc-issuer", p.Issuer, "--oidc-client-id", "interlock", "--oidc-client-secret", "secret",
		"--oidc-group", "finance=approve", "--oidc-group", "on-call=stop,audit")
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	t.Setenv("INTERLOCK_ADMIN_KEY", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("INTERLOCK_DATA_DIR", t.TempDir())
	const pay = "eval --key admin-key-for-tests --agent shop --session s pay {}"

	said, end := inBackground(t, "login", "--callback", "127.0.0.1:0")
	back := p.Browse(said.await(t, `Sign in at (\S+)\n`), "bo")
	for address, want := range [][2]any{{strings.Replace(back.String(), "state=", "state=x", 1), 400}, {back.String(), 200}} {
		reply, err := http.Get(want[0].(string))
		if noError(t, err); reply.Body.Close() != nil || reply.StatusCode != want[1] {
			t.Fatalf("request %d got %s", address, reply.Status)
		}
	}
	if end(false) != 0 {
		t.Fatal(said.text)
	}
	wantParts(t, said.text, "Signed in as bo@example.com", "approve, audit, stop")

	id := field(t, expect(t, 1, pay+" --json"), "approval_id")
	expect(t, 0, "approvals approve "+id, "pending", "bo@example.com", "1 more of finance")
	expect(t, 0, "approvals list", "1 more of finance (not you)")
	stop := strings.Fields(expect(t, 0, "stop --tool pay --expires 1h --reason 'Paid twice'", `Stopped all calls of the tool "pay".`))
	expect(t, 1, pay, "DENY", "Paid twice")
	expect(t, 0, "stop list", "bo@example.com")
	expect(t, 0, "stop lift "+stop[len(stop)-1])
	expect(t, 1, "stop", "set all")
	expect(t, 0, "audit changes", "person:bo@example.com", "lifted the stop", "sign-in")
	expect(t, 2, "proxy --agent shop --upstream http://127.0.0.1:1", "a key is needed") // A host never acts as the person.
	expect(t, 0, "keys create desk --key admin-key-for-tests --scopes approve --person ann --groups finance,legal --expires 90d")
	expect(t, 0, "keys list --key admin-key-for-tests", "ann of finance, legal", "(signed in)")
	expect(t, 0, "logout", "Signed out.")
	expect(t, 2, "approvals list", "a key is needed")
}

func TestServeRefusesSettingsForPeopleThatCannotWork(t *testing.T) {
	const issuer = "serve --oidc-issuer https://id.example "
	for line, want := range map[string]string{
		"serve --oidc-client-id a --oidc-group a=audit":                              "--oidc-issuer is needed",
		issuer + "--oidc-client-id a":                                                "--oidc-group goes with",
		issuer + "--oidc-audience a --principal-audience a --oidc-group a=audit":     "must differ",
		"serve --oidc-issuer http://id.example --principal-audience a":               "https",
		"serve --slack-token a --slack-channel a=C1":                                 "go together",
		"serve --slack-token a --slack-signing-secret a --slack-channel a=#payments": "a channel's ID",
	} {
		expect(t, 2, strings.ReplaceAll(line, "#", `\#`), want)
	}
}

func TestAFollowingExportGoesOnAfterAnOutageAndARestart(t *testing.T) {
	useDatabase(t)
	inFolder(t, map[string]string{"p.yaml": `{agent: shop, undeclared_tools: allow}`})
	welcome, stop := serving(t, "--policy", "p.yaml")
	t.Setenv("INTERLOCK_SERVER", grpcAddr(welcome))
	follow := []string{"audit", "export", "--follow", "--cursor", "place", "--kind", "call", "--out", "log.jsonl"}
	awaitCall := func(tool string) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
			if text, _ := os.ReadFile("log.jsonl"); strings.Contains(string(text), tool) {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%s is not in %s", tool, text)
			}
		}
	}
	said, end := inBackground(t, follow...)
	expect(t, 0, "eval --agent shop first {}")
	awaitCall("first")
	stop()
	said.await(t, "waits for the server")
	serving(t, "--grpc-addr", grpcAddr(welcome))
	expect(t, 0, "eval --agent shop second {}")
	awaitCall("second")
	if end(true) != 0 {
		t.Fatal(said.text)
	}

	noError(t, os.Rename("log.jsonl", "rotated.jsonl"))
	expect(t, 0, "eval --agent shop third {}")
	_, end = inBackground(t, follow...)
	awaitCall("third")
	if end(true); strings.Count(contentOf(t, "rotated.jsonl"), "\n") != 2 || strings.Count(contentOf(t, "log.jsonl"), "\n") != 1 {
		t.Error(contentOf(t, "rotated.jsonl"), contentOf(t, "log.jsonl"))
	}
}
