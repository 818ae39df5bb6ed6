//go:build linux || darwin

package embedded

import (
	"bufio"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

func startReadyParent(t *testing.T, dir string) (kill func(), url string) {
	t.Helper()
	kill, output := startParent(t, dir)
	line, err := bufio.NewReader(output).ReadString('\n')
	if !strings.HasPrefix(line, "postgres://") {
		t.Fatalf("the parent says %q, %v", line, err)
	}
	return kill, strings.TrimSpace(line)
}

func pidFile(dir string) string { return filepath.Join(dir, "postgres", dataFolder, "postmaster.pid") }

// serverPID returns 0 while no server has published its ID.
func serverPID(dir string) int {
	text, _ := os.ReadFile(pidFile(dir))
	first, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

func killServer(t *testing.T, dir string) (pid int) {
	t.Helper()
	if pid = serverPID(dir); pid <= 0 {
		t.Fatal("no server is running")
	}
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	return pid
}

func TestPostgresStopsWithAKilledParent(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	kill, url := startReadyParent(t, dir)
	writeNote(t, url)
	kill()
	// Only a shutdown removes this file.
	eventually(t, "Postgres has stopped", func() bool { return !exists(pidFile(dir)) })
	wantNote(t, mustStart(t, dir).URL())
}

func TestStartRightAfterAKilledParent(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(dataDir(t), strings.Repeat("x", maxSocketPath))
	kill, url := startReadyParent(t, dir)
	writeNote(t, url)
	kill()
	wantNote(t, mustStart(t, dir).URL())
	if left := socketDir(t, url); exists(left) {
		t.Errorf("%s was left behind", left)
	}
}

func TestKilledPostgresComesBackOnTheSameURL(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	url := mustStart(t, dir).URL()
	writeNote(t, url)
	for range 2 {
		killed := killServer(t, dir)
		eventually(t, "another Postgres answers", func() bool {
			if pid := serverPID(dir); pid == 0 || pid == killed {
				return false
			}
			conn, err := pgx.Connect(t.Context(), url)
			return err == nil && conn.Close(t.Context()) == nil
		})
		wantNote(t, url)
	}
}

// After a container is killed, the recorded process ID often belongs to a living process.
func TestReusedProcessIDDoesNotBlockAStart(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	server := mustStart(t, dir)
	writeNote(t, server.URL())
	text, err := os.ReadFile(pidFile(dir))
	must(t, err)
	must(t, server.Stop())

	a, err := chooseAccount("")
	must(t, err)
	bystander := a.command(t.Context(), "sleep", "600")
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	pid := strconv.Itoa(bystander.Process.Pid)
	_, rest, _ := strings.Cut(string(text), "\n")
	for _, child := range []string{pid, "", "1"} { // A power cut can lose what was last written there.
		writeFile(t, pidFile(dir), pid+"\n"+rest)
		writeFile(t, filepath.Join(dir, "postgres", childFile), child)
		server := mustStart(t, dir)
		wantNote(t, server.URL())
		must(t, server.Stop())
	}
}

type writerFunc func(p []byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestInterruptedInitdbIsStartedOver(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	home := filepath.Join(dir, "postgres")

	// The first line of the log announces initdb.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := StartDisposable(ctx, dir, slog.New(slog.NewTextHandler(writerFunc(func([]byte) { cancel() }), nil)))
	if !errors.Is(err, context.Canceled) || exists(filepath.Join(home, dataFolder)) {
		t.Fatalf("a cancelled start gave %v and left\n%s", err, snapshot(t, home))
	}

	kill, _ := startParent(t, dir)
	eventually(t, "initdb is under way", func() bool { return exists(filepath.Join(home, "*", "global", "pg_control")) })
	kill()

	// After a power cut initdb has not cleaned up.
	writeFile(t, filepath.Join(home, stagingPrefix+"1", "PG_VERSION"), "15\n")
	finished := exists(filepath.Join(home, dataFolder))
	wantAnswer(t, mustStart(t, dir).URL(), "SELECT current_user", superuser)
	if !finished && exists(filepath.Join(home, stagingPrefix+"*")) {
		t.Error("an unfinished cluster was left behind")
	}
}

func TestWatcherSignalsTheChildWhenItsPipeCloses(t *testing.T) {
	t.Parallel()
	child := account{}.command(t.Context(), "sleep", "60")
	must(t, child.Start())
	pipe, release, err := watch(child.Process.Pid)
	must(t, err)
	defer release()
	must(t, pipe.Close())
	wantError(t, child.Wait(), "interrupt")
}
