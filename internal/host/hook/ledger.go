package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// An openCall may run or has run, and the server does not know its outcome yet.
type openCall struct {
	ID      string `json:"id"`
	AuditID string `json:"audit_id"`
	// Subagent is the session that made it, unless that is the main one.
	Subagent interlock.SessionName `json:"subagent,omitzero"`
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

// A ledger has a file for each open call of a conversation and its sub-agents.
type ledger struct{ shelf }

func (h *Hook) ledger() ledger { return ledger{h.shelf("calls")} }

func (l ledger) callFile(id string) string { return l.file("call", id) }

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

func (l ledger) get(id string) (call openCall, found bool) {
	text, _ := l.read(l.callFile(id))
	if json.Unmarshal(text, &call, lenient) != nil {
		return openCall{}, false
	}
	return call, true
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
	for _, path := range l.paths() {
		if !strings.HasPrefix(filepath.Base(path), l.session+".call.") {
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
	return calls, damaged
}
