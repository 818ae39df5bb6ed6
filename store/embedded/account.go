//go:build linux || darwin

package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// An account is the user that Postgres runs as. The zero value is the current user.
type account struct {
	name       string
	credential *syscall.Credential
}

// chooseAccount picks an unprivileged user under root, where Postgres refuses to run. A cluster
// stays with its owner, even if a better user has appeared since.
func chooseAccount(data string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	if info, err := os.Stat(data); err == nil {
		if uid, _ := ownerOf(info); uid != 0 {
			owner, err := user.LookupId(strconv.FormatUint(uint64(uid), 10))
			if err != nil {
				return account{}, fmt.Errorf("the owner of %s: %w", data, err)
			}
			return accountOf(owner)
		}
	}
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil && u.Uid != "0" {
			return accountOf(u)
		}
	}
	return account{}, errors.New(`it cannot run as root, and there is no user "postgres" or "nobody": add one, or run Interlock as another user`)
}

func accountOf(u *user.User) (account, error) {
	// macOS gives nobody the ID -2.
	uid, uidErr := strconv.ParseInt(u.Uid, 10, 64)
	gid, gidErr := strconv.ParseInt(u.Gid, 10, 64)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return account{}, fmt.Errorf("user %s: %w", u.Username, err)
	}
	return account{u.Username, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil //nolint:gosec // IDs have 32 bits.
}

func ownerOf(info fs.FileInfo) (uid, gid uint32) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Uid, stat.Gid
}

// checkCannotWrite refuses a directory in which the account could replace Interlock's keys, or
// which it could swap for another.
func (a account) checkCannotWrite(dir string) error {
	if a.credential == nil {
		return nil
	}
	for path := dir; ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		uid, gid := ownerOf(info)
		writable := info.Mode()&0o002 != 0 || gid == a.credential.Gid && info.Mode()&0o020 != 0
		protected := path != dir && info.Mode()&fs.ModeSticky != 0
		if uid == a.credential.Uid || writable && !protected {
			return fmt.Errorf("it would run as user %s, who can write to %s and so could replace Interlock's keys: "+
				"let only root write there, or run Interlock as another user than root", a.name, path)
		}
		if path == filepath.Dir(path) {
			return nil
		}
	}
}

// give makes a folder the account's own, and closes it to everyone else.
func (a account) give(dir string) error {
	if err := os.Chmod(dir, 0o700); err != nil || a.credential == nil { //nolint:gosec // A folder needs its search bit.
		return err
	}
	return os.Chown(dir, int(a.credential.Uid), int(a.credential.Gid))
}

// command prepares a program to run as the account. It gets a process group of its own, out of
// reach of the terminal's Ctrl-C, and none of the secrets and PG* settings in the environment.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // One of Postgres's programs, run without a shell.
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: a.credential, Setpgid: true}
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// owns reports whether path is a folder of the account's, and not a link to one.
func (a account) owns(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	uid, _ := ownerOf(info)
	if a.credential == nil {
		return int(uid) == os.Geteuid()
	}
	return uid == a.credential.Uid
}
