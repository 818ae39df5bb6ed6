//go:build linux

package claudecode

import (
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/nettest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

var (
	claudePath    = flag.String("claude", "", "the Claude Code program; without it, only recordings are replayed")
	interlockPath = flag.String("interlock", "", "the interlock program that Claude Code is to run")
	record        = flag.Bool("record", false, "write testdata/recordings anew")
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "interlock" {
		os.Exit(runWatchedHook())
	}
	flag.Parse()
	if *claudePath != "" {
		if err := nettest.OnlyLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, "use make test-claude-code:", err)
			os.Exit(1)
		}
	}
	pgtest.Main(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(text), 0o600))
}

// eventually waits far longer than anything should take, so that it tests no speed.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// A server has the tests' policies, behind an address at which it can seem to be down.
type server struct {
	address string
	down    atomic.Bool
	// received counts the bytes from its clients.
	received atomic.Int64
}

func (s *server) Write(p []byte) (int, error) {
	s.received.Add(int64(len(p)))
	return len(p), nil
}

func startServer(t *testing.T) *server {
	t.Helper()
	replica := servertest.Start(t, pgtest.URL(t))
	client, err := interlock.New(interlock.Config{Server: replica.GRPCAddr, Key: servertest.AdminKey})
	check(t, err)
	defer client.Close()
	for _, name := range []string{"policy", "clerk", "thrifty"} {
		policy, err := os.ReadFile("testdata/" + name + ".yaml")
		check(t, err)
		_, err = v1.NewAdminServiceClient(client.Conn()).ApplyPolicy(t.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: string(policy)}})
		check(t, err)
	}

	listener := servertest.Listen(t)
	t.Cleanup(func() { _ = listener.Close() })
	s := &server{address: listener.Addr().String()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.relay(conn, replica.GRPCAddr)
		}
	}()
	return s
}

func (s *server) relay(conn net.Conn, to string) {
	defer conn.Close()
	if s.down.Load() {
		return
	}
	upstream, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	defer upstream.Close()
	go func() { _, _ = io.Copy(conn, upstream) }()
	_, _ = io.Copy(upstream, io.TeeReader(conn, s))
}
