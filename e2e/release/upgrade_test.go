package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

const mailer = `
agent: mail
tools: [{name: send, parameters: {type: object, properties: {to: {type: string}}}}]
constraints: [{id: rate, limit: {max: 3, window: 1h}}]`

func saved(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// The changelog tells operators to do this before they upgrade.
func TestABacktestFindsTheStoredCallsThatWouldNowBeDenied(t *testing.T) {
	_, released := release(t)
	url := pgtest.URL(t)
	old := released.Serve(t, url, "--policy", saved(t, mailer))
	released.Run(t, "eval", "--server", old.GRPCAddr, "--agent", "mail", "send", `{"to": "a"}`)
	released.Run(t, "eval", "--server", old.GRPCAddr, "--agent", "mail", "send", `{"to": "a", "bcc": "b"}`)
	old.Stop()

	report := current.Run(t, "backtest", saved(t, `agent: "*"`), "--against-stored", "--server", current.Serve(t, url).GRPCAddr)
	if !strings.Contains(report, "Of 2 decisions, 1 would be stricter and 0 less strict") || !strings.Contains(report, "bcc") {
		t.Errorf("got %s", report)
	}
}

func TestOldAndNewReplicasKeepOneCount(t *testing.T) {
	_, released := release(t)
	url := pgtest.URL(t)
	replicas := []string{released.Serve(t, url, "--policy", saved(t, mailer)).GRPCAddr, current.Serve(t, url).GRPCAddr}
	for i, want := range []string{"ALLOW", "ALLOW", "ALLOW", "DENY", "DENY"} {
		stdout, stderr, _ := released.Try("eval", "--server", replicas[i%2], "--agent", "mail", "--session", "s", "send", `{"to": "a"}`)
		if !strings.HasPrefix(stdout, want) {
			t.Errorf("call %d: got %s%s, want %s", i, stdout, stderr, want)
		}
	}
	current.Run(t, "audit", "verify", "--server", replicas[1])
}

func TestAnOldReplicaDecidesNothingForATask(t *testing.T) {
	_, released := release(t)
	url := pgtest.URL(t)
	old, fresh := released.Serve(t, url, "--policy", saved(t, mailer)).GRPCAddr, current.Serve(t, url).GRPCAddr
	send := []string{"eval", "--agent", "mail", "send", `{"to": "a"}`}
	released.Run(t, append(send, "--server", old, "--session", "parent")...)
	current.Run(t, append(send, "--server", fresh, "--session", "child", "--parent-session", "parent")...)
	for _, session := range [][]string{{"--session", "new", "--task", "t"}, {"--session", "child"}, {"--session", "parent"}} {
		if stdout, stderr, _ := current.Try(append(append(send, "--server", old), session...)...); stdout != "" {
			t.Errorf("%v: got %s%s", session, stdout, stderr)
		}
	}
}

func TestAnOldReplicaFailsClosedOnceSomethingIsInForceThatItWouldIgnore(t *testing.T) {
	_, released := release(t)
	for name, change := range map[string][]string{
		"a stop":               {"stop", "--principal", "someone"},
		"approvers":            {"apply", saved(t, `{agent: b, tools: [{name: t}], constraints: [{id: a, require: "false", otherwise: ask, approvers: {groups: [a]}}]}`)},
		"a verified principal": {"apply", saved(t, `{agent: b, verified_principal: true}`)},
		"a key that expires":   {"keys", "create", "brief", "--scopes", "evaluate", "--expires", "1h"},
	} {
		t.Run(name, func(t *testing.T) {
			url := pgtest.URL(t)
			old, fresh := released.Serve(t, url, "--policy", saved(t, mailer)).GRPCAddr, current.Serve(t, url).GRPCAddr
			send := []string{"eval", "--test-mode", "--agent", "mail", "send", `{"to": "a"}`, "--server"}
			current.Run(t, append(send, old)...)
			current.Run(t, append(change, "--server", fresh)...)
			time.Sleep(2 * time.Second) // A replica goes by what it knows for at most one.
			if stdout, _, _ := current.Try(append(send, old)...); stdout != "" {
				t.Errorf("the old replica said %s", stdout)
			}
			current.Run(t, append(send, fresh)...)
		})
	}
}
