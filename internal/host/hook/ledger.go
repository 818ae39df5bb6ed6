package hook

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// An openCall may run or has run, and the server does not know its outcome yet.
type openCall struct {
	ID      string `json:"id"`
	AuditID string `json:"audit_id"`
	// Arguments is the fingerprint of those that were checked.
	Arguments   string `json:"arguments"`
	CheckResult bool   `json:"check_result"`
	// Transcript is the file that will show its result.
	Transcript string  `json:"transcript"`
	Outcome    outcome `json:"outcome,omitzero"`
}

type outcome struct {
	Kind   v1.Outcome `json:"kind"`
	Result string     `json:"result"`
	Millis float64    `json:"millis"`
}

func (o outcome) latency() time.Duration {
	return max(0, time.Duration(o.Millis*float64(time.Millisecond)))
}

func (o outcome) isKnown() bool { return o.Kind != v1.Outcome_OUTCOME_UNSPECIFIED }

func fingerprint(arguments rawjson.Value) string { return shortHash(rawjson.Canonical(arguments)) }

func shortHash(parts ...string) string {
	sum := digest.Of(parts...)
	return hex.EncodeToString(sum[:16])
}

// A ledger has a file for each open call of one session, left by one process for the next.
// A file appears whole or not at all, so nothing needs a lock.
type ledger struct {
	// folders are tried in order.
	folders []string
	session string
}

// stale is the age at which a file is removed. It is how long Claude Code keeps a session for resuming.
const stale = 30 * 24 * time.Hour

// ledger falls back on the transcript's folder, which Claude Code can write to and keeps for one user.
func (h *Hook) ledger() ledger {
	l := ledger{folders: []string{filepath.Join(h.StateDir, "interlock", "calls")}, session: shortHash(h.Server, h.Agent, h.sessionID())}
	if h.event.TranscriptPath != "" {
		l.folders = append(l.folders, filepath.Join(filepath.Dir(h.event.TranscriptPath), "interlock-calls"))
	}
	return l
}

func (l ledger) callFile(id string) string { return l.session + ".call." + shortHash(id) }

func (l ledger) put(call openCall) error {
	text, err := json.Marshal(call, lenient)
	if err != nil {
		return err
	}
	if err := l.write(l.callFile(call.ID), text); err != nil {
		return fmt.Errorf("keep the call for its report; see --state-dir: %w", err)
	}
	return nil
}

func (l ledger) write(name string, text []byte) error {
	var failures []error
	for _, folder := range l.folders {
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

func (l ledger) get(id string) (call openCall, found bool) {
	for _, folder := range l.folders {
		if call, err := readCall(filepath.Join(folder, l.callFile(id))); err == nil {
			return call, true
		}
	}
	return openCall{}, false
}

func readCall(path string) (call openCall, _ error) {
	text, err := os.ReadFile(path) //nolint:gosec // The name is a hash.
	if err != nil {
		return call, err
	}
	err = json.Unmarshal(text, &call, lenient)
	return call, err
}

// remove may fail without harm, since a report that is sent again changes nothing.
func (l ledger) remove(id string) {
	for _, folder := range l.folders {
		_ = os.Remove(filepath.Join(folder, l.callFile(id)))
	}
}

// list returns the session's open calls, and removes other sessions' stale files on its way.
func (l ledger) list() (calls []openCall, damaged bool) {
	for _, folder := range l.folders {
		files, _ := os.ReadDir(folder) // Nothing was kept in a folder that cannot be opened.
		for _, file := range files {
			path := filepath.Join(folder, file.Name())
			if !strings.HasPrefix(file.Name(), l.session+".call.") {
				removeIfStale(path)
				continue
			}
			switch call, err := readCall(path); {
			case err == nil:
				calls = append(calls, call)
			case !errors.Is(err, fs.ErrNotExist): // Another process may have delivered it.
				damaged = true
			}
		}
	}
	return calls, damaged
}

func removeIfStale(path string) {
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > stale {
		_ = os.Remove(path)
	}
}

func (l ledger) unwrittenFile(transcript string) string {
	return l.session + ".unwritten." + shortHash(transcript)
}

// noteUnwritten spares later calls the wait for a transcript that Claude Code does not keep.
func (l ledger) noteUnwritten(transcript string) { _ = l.write(l.unwrittenFile(transcript), nil) }

func (l ledger) isUnwritten(transcript string) bool {
	for _, folder := range l.folders {
		if _, err := os.Stat(filepath.Join(folder, l.unwrittenFile(transcript))); err == nil {
			return true
		}
	}
	return false
}
