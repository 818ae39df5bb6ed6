//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	pinned "github.com/fergusstrange/embedded-postgres/v2"
)

// builds maps a cluster's major version to a build whose address and checksum the library pins.
// A new cluster has version 0.
var builds = map[int]pinned.PostgresVersion{0: pinned.V17, 15: pinned.V15, 16: pinned.V16, 17: pinned.V17, 18: pinned.V18}

// A binarySource is where binaries come from.
type binarySource struct {
	installed iter.Seq[binaries]
	// cached yields only builds that were downloaded before.
	cached, remote pinned.BinaryProvider
	cacheDir       string
}

func defaultBinarySource(ctx context.Context, h *home) binarySource {
	cache := h.path("binaries")
	if h.account.credential != nil {
		cache = "/var/cache/interlock/postgres" // Root's own cache is closed to the account.
	} else if base, err := os.UserCacheDir(); err == nil {
		cache = filepath.Join(base, "interlock", "postgres")
	}
	return binarySource{
		installed: installed(ctx, h.account, layouts),
		cached:    pinned.DownloadProvider{CacheDir: cache, Offline: true},
		remote:    pinned.DownloadProvider{CacheDir: cache, Client: &http.Client{Timeout: 15 * time.Minute}},
		cacheDir:  cache,
	}
}

// binariesFor finds binaries for a cluster of this major version, or for a new one if it is 0.
func (s binarySource) binariesFor(ctx context.Context, major int, a account, log *slog.Logger) (binaries, error) {
	if major != 0 && major < oldestMajor {
		return binaries{}, fmt.Errorf("the cluster is of Postgres %d, and Interlock needs %d or later: upgrade it with pg_upgrade", major, oldestMajor)
	}
	b, others := chooseBinaries(s.installed, major)
	if b.major != 0 || ctx.Err() != nil {
		return b, ctx.Err()
	}
	version, isPinned := builds[major]
	// Looking into a cache would create it.
	if _, err := os.Stat(s.cacheDir); err == nil && isPinned {
		if b, err := s.acquire(ctx, s.cached, version, a); err == nil {
			return b, nil
		}
	}
	if major != 0 && len(others) > 0 {
		return b, fmt.Errorf("the cluster is of Postgres %d, but this system has Postgres %s: install %[1]d, or upgrade the cluster with pg_upgrade",
			major, strings.Join(others, " and "))
	}
	if !isPinned {
		return b, fmt.Errorf("the cluster is of Postgres %d, which is not installed: install it", major)
	}
	log.Info("no usable Postgres is installed; downloading one", "version", version, "dir", s.cacheDir)
	b, err := s.acquire(ctx, s.remote, version, a)
	if err != nil {
		need := fmt.Sprintf("%d or later", oldestMajor)
		if major != 0 {
			need = fmt.Sprint(major)
		}
		return b, fmt.Errorf("install Postgres %s, or use --database-url: none was found, and getting %s failed: %w", need, version, err)
	}
	return b, nil
}

func (s binarySource) acquire(ctx context.Context, from pinned.BinaryProvider, version pinned.PostgresVersion, a account) (binaries, error) {
	if err := os.MkdirAll(s.cacheDir, 0o755); err != nil { //nolint:gosec // The account must reach the programs.
		return binaries{}, err
	}
	build, err := from.Acquire(ctx, pinned.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return binaries{}, err
	}
	if a.credential != nil {
		err = publish(filepath.Dir(s.cacheDir))
	}
	// The lease only holds off the library's pruning, which nothing runs on this cache.
	if build.Release != nil {
		err = errors.Join(err, build.Release())
	}
	if err != nil {
		return binaries{}, err
	}
	return inspect(ctx, a, filepath.Join(build.Dir, "bin"))
}

// publish lets every user read and run what is in Interlock's cache. The library unpacks into a
// folder that only its owner can enter.
func publish(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 || strings.HasSuffix(path, ".lock") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode() & 0o500
		if mode := info.Mode().Perm() | owner>>3 | owner>>6; mode != info.Mode().Perm() {
			return root.Chmod(path, mode)
		}
		return nil
	}), root.Close())
}
