package hook

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// A shelf has files of one kind, left by one process for the next. A file appears whole or not at all, so nothing needs a lock.
type shelf struct {
	// folders are tried in order.
	folders []string
	// session starts the name of each file of the conversation and its sub-agents.
	session string
}

// stale is the age at which a file is removed. It is how long Claude Code keeps a session for resuming.
const stale = 30 * 24 * time.Hour

// shelf falls back on the transcript's folder, which Claude Code can write to and keeps for one user.
func (h *Hook) shelf(kind string) shelf {
	s := shelf{folders: []string{filepath.Join(h.StateDir, "interlock", kind)}, session: shortHash(h.Server, h.Agent, h.sessionID())}
	if h.event.TranscriptPath != "" {
		s.folders = append(s.folders, filepath.Join(filepath.Dir(h.event.TranscriptPath), "interlock-"+kind))
	}
	return s
}

func shortHash(parts ...string) string {
	sum := digest.Of(parts...)
	return hex.EncodeToString(sum[:16])
}

func (s shelf) file(kind string, key ...string) string {
	return s.session + "." + kind + "." + shortHash(key...)
}

func (s shelf) read(name string) (text []byte, found bool) {
	for _, folder := range s.folders {
		if text, err := os.ReadFile(filepath.Join(folder, name)); err == nil { //nolint:gosec // The name is a hash.
			return text, true
		}
	}
	return nil, false
}

func (s shelf) write(name string, text []byte) error {
	var failures []error
	for _, folder := range s.folders {
		err := writeWhole(folder, name, text)
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func writeWhole(folder, name string, text []byte) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, "new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // It is gone if all went well.
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(folder, name))
}

// paths lists the files of every session.
func (s shelf) paths() (paths []string) {
	for _, folder := range s.folders {
		files, _ := os.ReadDir(folder) // Nothing was kept in a folder that cannot be opened.
		for _, file := range files {
			paths = append(paths, filepath.Join(folder, file.Name()))
		}
	}
	return paths
}

func removeIfStale(path string) {
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > stale {
		_ = os.Remove(path)
	}
}
