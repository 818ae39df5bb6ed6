//go:build linux || darwin

package embedded

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestDataOutlivesAStop(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(dataDir(t), "not", "there")
	first, err := Start(t.Context(), dir, nil)
	must(t, err)
	t.Cleanup(func() { must(t, first.Stop()) })
	for _, setting := range []string{"fsync", "synchronous_commit", "full_page_writes"} {
		wantAnswer(t, first.URL(), "SHOW "+setting, "on")
	}
	writeNote(t, first.URL())

	must(t, first.Stop())
	if _, err := pgx.Connect(t.Context(), first.URL()); err == nil {
		t.Fatal("Postgres accepts connections after Stop")
	}
	wantNote(t, mustStart(t, dir).URL())
}

func TestOnlyTheOwnerCanConnect(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	server := mustStart(t, dir)
	wantPrivateSocket(t, server.URL())

	// Neither a setting nor a loosened folder lasts.
	_, err := connect(t, server.URL()).Exec(t.Context(), "ALTER SYSTEM SET listen_addresses = '127.0.0.1'")
	must(t, err)
	must(t, server.Stop())
	must(t, os.Chmod(socketDir(t, server.URL()), 0o777))
	wantPrivateSocket(t, mustStart(t, dir).URL())
}

func socketDir(t *testing.T, url string) string {
	t.Helper()
	config, err := pgx.ParseConfig(url)
	must(t, err)
	return config.Host
}

func wantPrivateSocket(t *testing.T, url string) {
	t.Helper()
	wantAnswer(t, url, "SHOW listen_addresses", "")
	dir := socketDir(t, url)
	for _, path := range []string{dir, filepath.Join(dir, socketName)} {
		info, err := os.Stat(path)
		must(t, err)
		if info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
	}
}

func TestSecondStartIsRefused(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	first := mustStart(t, dir)
	writeNote(t, first.URL())

	alias := filepath.Join(openTempDir(t), "alias")
	must(t, os.Symlink(dir, alias))
	wantRefusal(t, alias, dir+" is in use by another Interlock")
	wantNote(t, first.URL())
}

func TestAwkwardPaths(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		path      string
		temporary bool
	}{
		"spaces, signs and scripts": {path: `my "données" 数据 $a's+b&c=%20#?\`},
		"too long for a socket":     {path: strings.Repeat("длинный путь/", 10), temporary: true},
		"comma":                     {path: "a,b", temporary: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(dataDir(t), tc.path)
			server := mustStart(t, dir)
			wantPrivateSocket(t, server.URL())
			writeNote(t, server.URL())
			must(t, server.Stop())

			socket := socketDir(t, server.URL())
			if strings.HasPrefix(socket, dir) == tc.temporary {
				t.Errorf("the socket is in %s", socket)
			}
			if tc.temporary && exists(socket) {
				t.Errorf("%s was left behind", socket)
			}
			wantNote(t, mustStart(t, dir).URL())
		})
	}
}

func TestDirectoryClosedToOtherUsers(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	if os.Geteuid() == 0 && !exists(filepath.Dir(leasePath)) {
		t.Skip("under root this needs /proc")
	}
	must(t, os.Chmod(dir, 0o700))
	wantPrivateSocket(t, mustStart(t, dir).URL())
	info, err := os.Stat(dir)
	must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the directory was opened to %s", info.Mode())
	}
}

func TestEnvironmentHasNoSay(t *testing.T) {
	dir := dataDir(t)
	for name, value := range map[string]string{
		"PGDATA": filepath.Join(dir, "other"), "PGPORT": "1", "PGUSER": "other", "PGSSLMODE": "require", "LC_ALL": "xx_XX",
	} {
		t.Setenv(name, value)
	}
	wantAnswer(t, mustStart(t, dir).URL(), "SHOW server_encoding", "UTF8")
}
