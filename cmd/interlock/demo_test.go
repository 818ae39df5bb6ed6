package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/cli"
)

func TestTheDemoPlaysItsStoriesAndLeavesNothingBehind(t *testing.T) {
	temporary, err := os.MkdirTemp("", "demo-test-") // Postgres's user could not enter the test's own folder.
	if err == nil {
		err = os.Chmod(temporary, 0o711)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("INTERLOCK_DATABASE_URL", "not for the demo")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	read, write := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- cli.Run(ctx, rootCommand(), []string{"demo"}, nil, write, t.Output())
		_ = write.Close()
	}()
	lines := bufio.NewScanner(read)
	until := func(part string) (text string) {
		t.Helper()
		for ; !strings.Contains(text, part); text += lines.Text() + "\n" {
			if !lines.Scan() {
				t.Fatalf("it ended before %q:\n%s", part, text)
			}
		}
		return text
	}

	opening := until("Ctrl-C")
	story := `(?s)agents are scripted.*honest refund.*ALLOW +refund.*runaway loop.*DENY +search_docs +This call repeats.*budget` +
		`.*injected email.*DENY +send_email.*ASK +pay_invoice.*http://127\.0\.0\.1:\d+/#key=ilk_.*(--server \S+ --key \S+)`
	match := regexp.MustCompile(story).FindStringSubmatch(opening)
	if match == nil {
		t.Fatalf("it printed:\n%s", opening)
	}
	_, waiting, _ := interlock(t, "", strings.Fields("approvals list --json "+match[1])...)
	expect(t, 0, "approvals approve "+regexp.MustCompile(`"id": ?"([^"]+)"`).FindStringSubmatch(waiting)[1]+" "+match[1])
	until("ALLOW  pay_invoice  A person approved the call.")

	cancel()
	_, _ = io.Copy(io.Discard, read)
	if left, _ := os.ReadDir(temporary); <-status != 0 || len(left) > 0 {
		t.Errorf("it failed, or left %v", left)
	}
}

func TestTheDemosPoliciesAreSound(t *testing.T) {
	expect(t, 0, "check --strict ../../internal/demo/policies", "0 warnings")
}
