//go:build linux || darwin

package embedded

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

const (
	superuser  = "interlock"
	port       = "5432" // Only part of the socket's name.
	socketName = ".s.PGSQL." + port
	// macOS allows a socket's path 104 bytes with the closing NUL, and Linux 108.
	maxSocketPath = 103
	// TMPDIR may itself be long, or closed to Postgres's user.
	sharedTemp = "/tmp"
	tempPrefix = "interlock-pg-"
)

// A socket is the private folder in which Postgres listens. Whoever can enter it is let in.
type socket struct {
	dir string
	// link is the entry of the home that points at dir, if dir is a temporary folder.
	link string
}

// newSocket picks a folder in the home, or else a temporary one: the path may be too long, or hold
// a comma, which drivers read as a list of hosts.
func newSocket(h *home) (socket, error) {
	inHome := h.path(socketFolder)
	if left, err := os.Readlink(inHome); err == nil {
		if err := (socket{dir: left, link: inHome}).remove(h.account); err != nil {
			return socket{}, err
		}
	}
	if len(filepath.Join(inHome, socketName)) <= maxSocketPath && !strings.Contains(inHome, ",") {
		return socket{dir: inHome}, nil
	}
	if err := os.RemoveAll(inHome); err != nil {
		return socket{}, err
	}
	dir, err := os.MkdirTemp(sharedTemp, tempPrefix)
	if err != nil {
		return socket{}, err
	}
	return socket{dir: dir, link: inHome}, errors.Join(h.account.give(dir), os.Symlink(dir, inHome))
}

// reset leaves the folder private and empty. No server may be running.
func (s socket) reset(a account) error {
	switch err := os.Mkdir(s.dir, 0o700); {
	case err == nil:
	case !errors.Is(err, fs.ErrExist):
		return err
	case s.link != "" && !a.owns(s.dir):
		return errors.New(s.dir + " now belongs to another user: restart Interlock")
	}
	return errors.Join(a.give(s.dir), s.clear())
}

func (s socket) clear() error {
	path := filepath.Join(s.dir, socketName)
	return errors.Join(removeIfPresent(path), removeIfPresent(path+".lock"))
}

// remove deletes a temporary folder, unless someone else has taken its name since a reboot.
func (s socket) remove(a account) error {
	if s.link == "" {
		return nil
	}
	if strings.HasPrefix(s.dir, filepath.Join(sharedTemp, tempPrefix)) && a.owns(s.dir) {
		if err := errors.Join(s.clear(), removeIfPresent(s.dir)); err != nil {
			return err
		}
	}
	return removeIfPresent(s.link)
}

// url spells out the port and the SSL mode, so that PGPORT and PGSSLMODE have no say in psql or pg_dump.
func (s socket) url() string {
	host := strings.ReplaceAll(url.QueryEscape(s.dir), "+", "%20") // libpq reads "+" as itself.
	host = strings.ReplaceAll(host, "%2F", "/")
	return "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + port + "&sslmode=disable"
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
