// Package program runs a built interlock as its users do. It is also compiled in the release's
// source, so it imports only the standard library.
package program

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Every server has this admin key.
const adminKey = "admin-key-for-tests"

// A Program is the path of an interlock binary.
type Program string

// command leaves out the caller's environment, whose variables would set flags.
func (p Program) command(args ...string) *exec.Cmd {
	cmd := exec.Command(string(p), args...) //nolint:gosec // The test names the program.
	cmd.Env = []string{"INTERLOCK_ADMIN_KEY=" + adminKey, "INTERLOCK_SECRET=a secret of at least thirty-two characters"}
	return cmd
}

// Try runs a command with the admin key. It returns the standard output, and the standard error apart.
func (p Program) Try(args ...string) (stdout, stderr string, err error) {
	var errs strings.Builder
	cmd := p.command(args...)
	cmd.Stderr = &errs
	out, err := cmd.Output()
	return string(out), errs.String(), err
}

// Run is Try for a command that must succeed.
func (p Program) Run(t testing.TB, args ...string) (stdout string) {
	t.Helper()
	stdout, stderr, err := p.Try(args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", p, strings.Join(args, " "), err, stdout, stderr)
	}
	return stdout
}

// A Server is a running `interlock serve`.
type Server struct {
	GRPCAddr string
	// Stop is also called when the test ends.
	Stop func()
}

// Serve starts a server on free loopback ports, over the database at url, and waits until it serves.
func (p Program) Serve(t testing.TB, url string, flags ...string) Server {
	t.Helper()
	cmd := p.command(append([]string{"serve", "--json", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", "--database-url", url}, flags...)...)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	t.Cleanup(stop)

	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var line struct{ Msg, GRPC string }
		if json.Unmarshal(lines.Bytes(), &line) == nil && line.Msg == "serving" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return Server{GRPCAddr: line.GRPC, Stop: stop}
		}
		said.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("%s did not serve:\n%s", p, &said)
	return Server{}
}
