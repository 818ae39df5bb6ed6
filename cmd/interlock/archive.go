package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"time"

	"github.com/google/uuid"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/text"
)

// overlap is how far back a resumed export looks, since entries are not committed in the order of their IDs.
const overlap = 2 * time.Minute

// An archive is the file of an export, open for adding to.
type archive struct {
	*os.File
	created bool
	// latest is the time of its latest entry, and recent has at least the IDs within overlap of that.
	latest time.Time
	recent map[string]bool
	// sweepAt is the size of recent at which old IDs are dropped.
	sweepAt int
}

func openArchive(name string, resume bool) (a *archive, err error) {
	a = &archive{created: true, recent: map[string]bool{}, sweepAt: 1024}
	a.File, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The user names the file.
	if !errors.Is(err, fs.ErrExist) {
		return a, err
	}
	if !resume {
		return nil, fmt.Errorf("%s exists; add to it with --resume, or name another file", name)
	}
	if a.File, err = os.OpenFile(name, os.O_RDWR|os.O_APPEND, 0); err != nil { //nolint:gosec // The user names the file.
		return nil, err
	}
	a.created = false
	if err := a.read(); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// read changes the file only once all of it has proved to be an export. It drops a last entry that
// was cut short, which the export then writes again.
func (a *archive) read() error {
	lines, size := bufio.NewReader(a.File), int64(0)
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		isLast := errors.Is(err, io.EOF)
		if err != nil && !isLast {
			return err
		}
		content := bytes.TrimSpace(text.TrimBOM(line))
		var entry struct {
			ID   uuid.UUID
			Kind string
		}
		isWhole := json.Unmarshal(content, &entry) == nil
		switch {
		case isWhole && entry.ID.Version() == 7 && entry.Kind != "":
			a.remember(entry.ID)
		case len(content) == 0:
		case isLast && !isWhole && startsAsEntry(content):
			return a.Truncate(size)
		default:
			return fmt.Errorf("%s:%d: this is not an entry of an export in UTF-8, so the file is left as it is", a.Name(), n)
		}
		if isLast && len(content) == 0 {
			return nil
		}
		if isLast {
			_, err = a.WriteString("\n")
			return err
		}
		size += int64(len(line))
	}
}

func startsAsEntry(content []byte) bool {
	start := []byte(`{"id":"`)
	return bytes.HasPrefix(content, start) || bytes.HasPrefix(start, content)
}

// remember notes an entry of the file, and now and then forgets those that are too old to come again.
func (a *archive) remember(id uuid.UUID) {
	a.recent[id.String()] = true
	if made := audit.TimeOf(id); made.After(a.latest) {
		a.latest = made
	}
	if len(a.recent) > a.sweepAt {
		maps.DeleteFunc(a.recent, func(id string, _ bool) bool { return a.latest.Sub(audit.TimeOf(uuid.MustParse(id))) > overlap })
		a.sweepAt = max(a.sweepAt, 2*len(a.recent))
	}
}

// finish makes the file durable. If the export failed before its first entry, a new file is removed.
func (a *archive) finish(failedAtOnce bool) error {
	err := cmp.Or(a.Sync(), a.Close())
	if failedAtOnce && a.created {
		return os.Remove(a.Name())
	}
	return err
}
