//go:build linux

package claudecode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/host/hook"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// The recorded answers are those of runs in which the right tools ran.
func TestRecordingsGetTheSameAnswers(t *testing.T) {
	if *record {
		t.Skip("they are being written")
	}
	recordings, err := filepath.Glob("testdata/recordings/*.jsonl")
	if err != nil || len(recordings) == 0 {
		t.Fatal("no recordings", err)
	}
	for _, path := range recordings {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".jsonl"), func(t *testing.T) {
			t.Parallel()
			recording, err := os.ReadFile(path)
			check(t, err)
			root, server := t.TempDir(), startServer(t)
			denials := map[string]string{}
			for line := range strings.Lines(strings.ReplaceAll(string(recording), recordedRoot, root)) {
				var s step
				check(t, json.Unmarshal([]byte(line), &s))
				if s.Event == nil {
					appendLine(t, s.File, withOwnSeal(s.Entry, denials))
					continue
				}
				server.down.Store(s.Down)
				reply := runHook(t, server, root, string(s.Event))
				denials[callID.FindString(string(s.Event))] = rawjson.Parse([]byte(reply)).Child("hookSpecificOutput").Text("permissionDecisionReason")
				if answerOf(reply) != s.Answer {
					t.Errorf("%s\ngot %q, want %q", s.Event, reply, s.Answer)
				}
			}
		})
	}
}

var (
	callID = regexp.MustCompile(`"tool_use_id":"[^"]*"`)
	sealed = regexp.MustCompile(`\{\\"blocked_by.*?\\"seal\\":\\"[\w-]+\\"\}`)
)

// withOwnSeal puts this server's feedback in place of the recorded one, since each database has a key of its own.
func withOwnSeal(entry []byte, denials map[string]string) []byte {
	quoted := encode(denials[string(callID.Find(entry))])
	return sealed.ReplaceAllLiteral(entry, []byte(quoted[1:len(quoted)-1]))
}

func appendLine(t *testing.T, path string, line []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	check(t, err)
	defer file.Close()
	_, err = file.Write(append(line, '\n'))
	check(t, err)
}

func runHook(t *testing.T, s *server, stateDir, text string) string {
	t.Helper()
	event, err := hook.Parse(text, "")
	check(t, err)
	client, err := interlock.New(interlock.Config{Server: s.address, Key: servertest.AdminKey, Attempts: 1})
	check(t, err)
	defer client.Close()
	var reply strings.Builder
	h := hook.New(hook.Settings{Agent: "coder", HistoryBytes: 2 << 20, StateDir: stateDir}, event, &reply)
	if err := h.Answer(t.Context(), client); err != nil {
		if !s.down.Load() {
			t.Errorf("%s: %v", text, err)
		}
		check(t, h.Fail(err))
	}
	return reply.String()
}
