//go:build linux || darwin

package embedded

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const oldestMajor = 14

// layouts are where package managers put Postgres without adding it to PATH.
var layouts = []string{
	"/usr/lib/postgresql/*/bin",                          // Debian, Ubuntu
	"/usr/pgsql-*/bin",                                   // RHEL, Fedora
	"/usr/lib/postgresql[0-9]*/bin",                      // SUSE
	"/usr/libexec/postgresql[0-9]*",                      // Alpine
	"/opt/homebrew/opt/postgresql*/bin",                  // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",                     // Homebrew on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",     // Homebrew on Linux
	"/Applications/Postgres.app/Contents/Versions/*/bin", // Postgres.app
	"/usr/local/pgsql/bin",                               // built from source
}

// binaries is a folder that holds postgres and initdb.
type binaries struct {
	dir   string
	major int
}

func (b binaries) program(name string) string { return filepath.Join(b.dir, name) }

// chooseBinaries returns the first of the installed binaries that can run a cluster of this major
// version, where 0 stands for a new cluster. If there are none, it names the versions it saw.
func chooseBinaries(installed iter.Seq[binaries], major int) (chosen binaries, others []string) {
	for b := range installed {
		if b.major >= oldestMajor && (major == 0 || b.major == major) {
			return b, nil
		}
		if version := strconv.Itoa(b.major); !slices.Contains(others, version) {
			others = append(others, version)
		}
	}
	return binaries{}, others
}

// installed yields the binaries that the account can run: those on PATH, and then the others,
// newest first.
func installed(ctx context.Context, a account, patterns []string) iter.Seq[binaries] {
	return func(yield func(binaries) bool) {
		if b, err := inspect(ctx, a, onPath()); err == nil && !yield(b) {
			return
		}
		var found []binaries
		for _, pattern := range patterns {
			dirs, _ := filepath.Glob(pattern) // It fails only on a malformed pattern.
			for _, dir := range dirs {
				if b, err := inspect(ctx, a, dir); err == nil {
					found = append(found, b)
				}
			}
		}
		slices.SortStableFunc(found, func(x, y binaries) int { return cmp.Compare(y.major, x.major) })
		slices.Values(found)(yield)
	}
}

func onPath() string {
	path, err := exec.LookPath("postgres")
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	return filepath.Dir(path)
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// inspect runs postgres, which shows that the account may and that its libraries are there.
func inspect(ctx context.Context, a account, dir string) (binaries, error) {
	b := binaries{dir: dir}
	if !filepath.IsAbs(dir) {
		return b, fmt.Errorf("%q is not an absolute path", dir)
	}
	if _, err := exec.LookPath(b.program("initdb")); err != nil {
		return b, err
	}
	out, err := a.command(ctx, b.program("postgres"), "--version").CombinedOutput()
	if err != nil {
		return b, fmt.Errorf("%s: %w: %s", b.program("postgres"), err, strings.TrimSpace(string(out)))
	}
	match := versionLine.FindSubmatch(out)
	if match == nil {
		return b, fmt.Errorf("%s gives no version: %.80q", b.program("postgres"), out)
	}
	b.major, err = strconv.Atoi(string(match[1]))
	return b, err
}
