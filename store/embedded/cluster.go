//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

// A cluster is a home with all that is needed to run Postgres in it.
type cluster struct {
	*home

	log      *slog.Logger
	durable  bool
	binaries binaries
	socket   socket
	// homePath is the path by which Postgres gets to the home.
	homePath string
	// logStart is where the latest child's output begins in the log file.
	logStart int64
}

// prepare finds the binaries, and creates the cluster if there is none.
func (c *cluster) prepare(ctx context.Context) error {
	// Touch nothing while a predecessor is still shutting down.
	lease, err := c.lease(ctx)
	if err != nil {
		return err
	}
	if err := lease.Close(); err != nil {
		return err
	}
	major, err := c.clusterVersion()
	if err != nil {
		return err
	}
	c.binaries, err = defaultBinarySource(ctx, c.home).binariesFor(ctx, major, c.account, c.log)
	if err != nil {
		return err
	}
	c.homePath, err = c.findHomePath(ctx)
	if err != nil {
		return err
	}
	c.socket, err = newSocket(c.home)
	if err != nil || major != 0 {
		return err
	}
	return c.create(ctx)
}

// findHomePath copes with a parent folder that is closed to Postgres's user, such as /root, and changes
// no permission: on Linux the inherited lease is a way into the home that passes no parent.
func (c *cluster) findHomePath(ctx context.Context) (string, error) {
	if c.account.credential == nil {
		return c.dir, nil
	}
	probe := c.account.command(ctx, c.binaries.program("postgres"), "--version")
	probe.Dir = c.dir
	if err := probe.Run(); !errors.Is(err, os.ErrPermission) {
		return c.dir, err
	}
	if _, err := os.Stat(filepath.Dir(leasePath)); err == nil {
		return leasePath, nil
	}
	return "", fmt.Errorf("it runs as user %s, who cannot enter one of the folders above %s: use a --data-dir that this user can reach, such as /var/lib/interlock",
		c.account.name, c.dir)
}

// create runs initdb aside and renames the result, so the data folder is whole or absent.
func (c *cluster) create(ctx context.Context) error {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			if err := os.RemoveAll(c.path(entry.Name())); err != nil {
				return err
			}
		}
	}
	staging, err := os.MkdirTemp(c.dir, stagingPrefix)
	if err != nil {
		return err
	}
	if err := c.account.give(staging); err != nil {
		return err
	}
	c.log.Info("creating the embedded Postgres cluster", "version", c.binaries.major, "dir", c.path(dataFolder))
	if err := c.initdb(ctx, filepath.Join(c.homePath, filepath.Base(staging))); err != nil {
		return err
	}
	// os.Rename does not replace a folder, even an empty one.
	if err := removeIfPresent(c.path(dataFolder)); err != nil {
		return err
	}
	if err := os.Rename(staging, c.path(dataFolder)); err != nil {
		return err
	}
	return errors.Join(syncDir(c.dir), syncDir(filepath.Dir(c.dir)))
}

func (c *cluster) initdb(ctx context.Context, dir string) error {
	args := []string{
		"--pgdata", dir, "--username", superuser, "--encoding", "UTF8", "--locale", "C",
		"--auth-local", "trust", "--auth-host", "reject", "--no-instructions",
	}
	if !c.durable {
		args = append(args, "--no-sync")
	}
	lease, err := c.lease(ctx)
	if err != nil {
		return err
	}
	initdb, err := c.spawn(lease, "initdb", args...)
	if err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		_ = initdb.stop() // It reports being interrupted as a failure.
		return ctx.Err()
	case <-initdb.done:
	}
	if initdb.err != nil {
		return c.failure("initdb", initdb)
	}
	return nil
}

func (c *cluster) close() error { return errors.Join(c.socket.remove(c.account), c.lock.Close()) }

func syncDir(dir string) error {
	f, err := os.Open(filepath.Clean(dir))
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
