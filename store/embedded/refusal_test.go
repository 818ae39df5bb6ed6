//go:build linux || darwin

package embedded

import (
	"os"
	"path/filepath"
	"testing"
)

func TestUnusableClusterIsRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ file, text, want string }{
		"newer version":      {"PG_VERSION", "99\n", "the cluster is of Postgres 99, but this system has Postgres"},
		"older version":      {"PG_VERSION", "9.6\n", "upgrade it with pg_upgrade"},
		"unreadable version": {"PG_VERSION", "?", "does not hold a version"},
		"foreign files":      {"thesis.txt", "chapter 1", "holds files but no PG_VERSION"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := dataDir(t)
			data := filepath.Join(dir, "postgres", dataFolder)
			writeFile(t, filepath.Join(dir, "postgres", lockFile), "")
			writeFile(t, filepath.Join(data, tc.file), tc.text)
			before := snapshot(t, data)
			// The second try shows that a refusal frees the directory.
			for range 2 {
				wantRefusal(t, dir, tc.want)
			}
			if after := snapshot(t, data); after != before {
				t.Errorf("before:\n%safter:\n%s", before, after)
			}
		})
	}
}

// Many projects have a folder named postgres.
func TestSomeoneElsesFolderIsRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"init-db.sh", "PG_VERSION", "data/PG_VERSION"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			dir := dataDir(t)
			writeFile(t, filepath.Join(dir, "postgres", file), "15\n")
			before := snapshot(t, dir)
			wantRefusal(t, dir, "holds files that are not Interlock's")
			if after := snapshot(t, dir); after != before {
				t.Errorf("before:\n%safter:\n%.500s", before, after)
			}
		})
	}
}

func TestFailedStartQuotesTheLog(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	// A freshly mounted volume counts as empty.
	must(t, os.MkdirAll(filepath.Join(dir, "postgres", "lost+found"), 0o700))
	must(t, mustStart(t, dir).Stop())
	writeFile(t, filepath.Join(dir, "postgres", dataFolder, "postgresql.conf"), "shared_bufers = 1\n")
	wantRefusal(t, dir, `unrecognized configuration parameter "shared_bufers"`)
}

func TestUnusablePathIsRefused(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	writeFile(t, filepath.Join(dir, "file"), "")
	wantRefusal(t, "", "cannot be a data directory")
	wantRefusal(t, filepath.Join(dir, "a\nb"), "cannot be a data directory")
	wantRefusal(t, filepath.Join(dir, "file"), "not a directory")
}

func TestRootRefusesADirectoryThatPostgresCouldWrite(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("Postgres changes user only under root")
	}
	dir := dataDir(t)
	must(t, os.Chmod(dir, 0o777))
	wantRefusal(t, dir, "who can write to "+dir)
	wantRefusal(t, filepath.Join(dir, "below"), "who can write to "+dir+" ")
}
