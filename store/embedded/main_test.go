//go:build linux || darwin

package embedded

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// parentEnv makes the test binary a parent that a test can kill. Its value is the data directory.
const parentEnv = "EMBEDDED_TEST_PARENT"

func TestMain(m *testing.M) {
	dir := os.Getenv(parentEnv)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := StartDisposable(context.Background(), dir, nil)
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends with the test binary, at the latest.
}

// startParent runs Start in another process, which prints the URL or the error.
func startParent(t *testing.T, dir string) (kill func(), output io.Reader) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), parentEnv+"="+dir)
	_, err = cmd.StdinPipe()
	must(t, err)
	output, err = cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	return kill, output
}

var hasPostgres = sync.OnceValue(func() bool {
	a, err := chooseAccount("")
	b, _ := chooseBinaries(installed(context.Background(), a, layouts), 0)
	return err == nil && b.major != 0
})

// dataDir returns an empty directory that every user can reach, with a path that a socket fits in.
// It skips the test where Start would download Postgres.
func dataDir(t *testing.T) string {
	t.Helper()
	if !hasPostgres() {
		t.Skip("Postgres is not installed")
	}
	return openTempDir(t)
}

func openTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp(sharedTemp, "embedded-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o755))
	resolved, err := filepath.EvalSymlinks(dir)
	must(t, err)
	return resolved
}

func mustStart(t *testing.T, dir string) *Server {
	t.Helper()
	server, err := StartDisposable(t.Context(), dir, nil)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	return server
}

func wantRefusal(t *testing.T, dir, message string) {
	t.Helper()
	server, err := StartDisposable(t.Context(), dir, nil)
	if err == nil {
		must(t, server.Stop())
	}
	wantError(t, err, message)
}

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got error %v, want one with %q", err, message)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func wantAnswer(t *testing.T, url, query, want string) {
	t.Helper()
	var got string
	must(t, connect(t, url).QueryRow(t.Context(), query).Scan(&got))
	if got != want {
		t.Errorf("%s: got %q, want %q", query, got, want)
	}
}

func writeNote(t *testing.T, url string) {
	t.Helper()
	_, err := connect(t, url).Exec(t.Context(), "CREATE TABLE notes AS SELECT 'kept 保存' AS body")
	must(t, err)
}

func wantNote(t *testing.T, url string) {
	t.Helper()
	wantAnswer(t, url, "SELECT body FROM notes", "kept 保存")
}

// eventually waits for a condition. Its deadline only keeps a broken test from hanging.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for !holds() {
		if !sleep(ctx, pollInterval) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(pattern string) bool {
	matches, _ := filepath.Glob(pattern)
	return len(matches) > 0
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	must(t, os.Chmod(path, 0o755)) // Whatever the umask.
}

// snapshot describes the names, modes, owners and contents of all that is under dir.
func snapshot(t *testing.T, dir string) string {
	t.Helper()
	var out strings.Builder
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		text, _ := os.ReadFile(path) // A folder has none.
		uid, _ := ownerOf(info)
		fmt.Fprintf(&out, "%s %s %d %q\n", path, info.Mode(), uid, text)
		return nil
	}))
	return out.String()
}
