//go:build linux || darwin

package embedded

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestLockFilesThatAPowerCutSpoiledDoNotBlockAStart(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	server := mustStart(t, dir)
	writeNote(t, server.URL())
	must(t, server.Stop())
	home := filepath.Join(dir, "postgres")
	for _, text := range []string{"", "\n", strings.Repeat("\x00", 100), "\xff\xfe garbage\n", "12 3", "-1\n/data\n"} {
		for _, path := range []string{pidFile(dir), filepath.Join(home, childFile), filepath.Join(home, socketFolder, socketName+".lock")} {
			writeFile(t, path, text)
		}
		server := mustStart(t, dir)
		wantNote(t, server.URL())
		must(t, server.Stop())
	}
}

func TestTheLocksOfAPostgresStartedByHandStay(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	server := mustStart(t, dir)
	url := server.URL()
	writeNote(t, url)
	must(t, server.Stop())

	home := filepath.Join(dir, "postgres")
	programs, err := Installed(t.Context())
	must(t, err)
	byHand, err := startProcess(programs.Command(context.Background(), programs.Path("postgres"),
		"-D", filepath.Join(home, dataFolder), "-k", filepath.Join(home, socketFolder), "--listen_addresses=", "--port="+port))
	must(t, err)
	t.Cleanup(func() { must(t, byHand.stop()) })
	var whole []byte
	eventually(t, "it is ready", func() bool {
		whole, _ = os.ReadFile(pidFile(dir))
		return strings.Contains(string(whole), "ready")
	})

	pid := strconv.Itoa(byHand.cmd.Process.Pid)
	for _, left := range []struct{ pidFile, child string }{
		{string(whole), "77"},
		{string(whole), pid}, // It got the ID of the last child.
		{"", ""},
		{pid + "\ngarbage", "77"},
	} {
		writeFile(t, pidFile(dir), left.pidFile)
		writeFile(t, filepath.Join(home, childFile), left.child)
		wantRefusal(t, dir, "a Postgres that Interlock did not start is running")
		if !exists(pidFile(dir)) || !exists(filepath.Join(home, socketFolder, socketName+".lock")) {
			t.Fatalf("%q: a lock was removed", left)
		}
		wantNote(t, url)
	}
}
