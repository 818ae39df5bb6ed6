//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// The entries of a home. Postgres's user owns only the folders.
const (
	dataFolder    = "data"
	socketFolder  = "run"
	stagingPrefix = "init-"
	lockFile      = "interlock.lock" // It also marks the home as Interlock's.
	logFile       = "postgres.log"
	childFile     = "child.pid"
)

const (
	pollInterval = 10 * time.Millisecond
	// A process that was just killed keeps its locks for a moment.
	ownerPatience = 2 * time.Second
	// A server whose parent died writes a checkpoint before it exits.
	predecessorPatience = 2 * time.Minute
)

var errLocked = errors.New("locked")

// A home is the folder that holds the cluster, locked against other Interlock processes.
type home struct {
	dir     string
	account account
	lock    *os.File
}

func openHome(ctx context.Context, dir string) (*home, error) {
	if dir == "" || strings.ContainsAny(dir, "\r\n") {
		return nil, fmt.Errorf("%q cannot be a data directory", dir)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	mode := fs.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711 // Postgres's user passes through, but can list and change nothing.
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return nil, err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	h := &home{dir: filepath.Join(dir, "postgres")}
	if err := h.checkNotForeign(); err != nil {
		return nil, err
	}
	h.account, err = chooseAccount(h.path(dataFolder))
	if err != nil {
		return nil, err
	}
	if err := h.account.checkCannotWrite(dir); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(h.dir, mode), os.Chmod(h.dir, mode)); err != nil {
		return nil, err
	}
	h.lock, err = lock(ctx, h.path(lockFile), os.O_RDWR|os.O_CREATE, ownerPatience)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("the data directory %s is in use by another Interlock: stop that one, or use another --data-dir", dir)
	}
	return h, err
}

// checkNotForeign refuses a folder that only shares the home's name, before anything in it changes.
func (h *home) checkNotForeign() error {
	entries, err := os.ReadDir(h.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	used := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != "lost+found" })
	if _, err := os.Stat(h.path(lockFile)); used && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds files that are not Interlock's: use another --data-dir, "+
			"or, if this is a restored backup, create an empty file %s in it", h.dir, lockFile)
	}
	return nil
}

func (h *home) path(names ...string) string { return filepath.Join(h.dir, filepath.Join(names...)) }

// lease returns the home folder, opened and locked, for a child to inherit. Every process that the
// child forks shares the lock, so it is granted only once the last of a predecessor's has exited.
func (h *home) lease(ctx context.Context) (*os.File, error) {
	f, err := lock(ctx, h.dir, os.O_RDONLY, predecessorPatience)
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("an earlier Postgres is still running in %s: stop its processes", h.path(dataFolder))
	}
	return f, err
}

// clusterVersion returns the major version of the cluster, or 0 if there is none yet.
func (h *home) clusterVersion() (int, error) {
	text, err := os.ReadFile(h.path(dataFolder, "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		if entries, _ := os.ReadDir(h.path(dataFolder)); len(entries) > 0 {
			return 0, fmt.Errorf("%s holds files but no PG_VERSION: restore it, or move the folder away", h.path(dataFolder))
		}
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(text)), ".")
	major, err := strconv.Atoi(first)
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s does not hold a version", h.path(dataFolder, "PG_VERSION"))
	}
	return major, nil
}

// lock opens a file and takes its advisory lock, which the kernel frees however its holders end.
func lock(ctx context.Context, path string, flag int, patience time.Duration) (*os.File, error) {
	f, err := os.OpenFile(filepath.Clean(path), flag, 0o600)
	if err != nil {
		return nil, err
	}
	deadline := time.Now().Add(patience)
	for {
		err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		switch {
		case err == nil:
			return f, nil
		case !errors.Is(err, syscall.EWOULDBLOCK):
		case time.Now().After(deadline):
			err = errLocked
		case sleep(ctx, pollInterval):
			continue
		default:
			err = ctx.Err()
		}
		return nil, errors.Join(fmt.Errorf("lock %s: %w", path, err), f.Close())
	}
}
