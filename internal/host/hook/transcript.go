package hook

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/text"
)

// Claude Code writes its transcript about ten times a second, so a call may reach the hook before
// the prompt that led to it reaches the file.
const (
	patience     = 5 * time.Second
	pollInterval = 5 * time.Millisecond
)

// fileBytesPerHistoryByte allows for all that a transcript holds beside the conversation, such as copies of each request.
const fileBytesPerHistoryByte = 8

// readConversation returns all that came before the event. For a sub-agent, that is the main
// conversation and then its own. What cannot be seen may have been an outsider's, and is marked so.
func (h *Hook) readConversation(ctx context.Context) (*conversation, error) {
	c, e := newConversation(), h.event
	if e.TranscriptPath == "" {
		return c, nil
	}
	if e.SubagentID != "" {
		if err := h.follow(e.TranscriptPath, c).catchUp(); err != nil {
			return nil, err
		}
	}
	own := h.follow(e.ownTranscript(), c)
	if err := own.catchUp(); err != nil {
		return nil, err
	}
	if e.kind() != preToolUse || e.CallID == "" {
		return c, nil
	}
	if own.exists || !h.ledger().isUnwritten(own.path) {
		if err := h.awaitCall(ctx, own); err != nil {
			return nil, err
		}
	}
	if !c.shows(e.CallID) {
		c.outside("[conversation that the transcript does not show]")
	}
	return c, nil
}

// awaitCall reads on until the transcript has the proposed call, and with it all that the model had read.
func (h *Hook) awaitCall(ctx context.Context, own *follower) error {
	for deadline := time.Now().Add(patience); !own.into.shows(h.event.CallID) && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		if !own.exists {
			own.path = h.event.ownTranscript()
		}
		if err := own.catchUp(); err != nil {
			return err
		}
	}
	if !own.exists {
		h.ledger().noteUnwritten(own.path)
	}
	return nil
}

// ownTranscript is the file of the agent that made the call. A workflow's agents have theirs in a folder for each run.
func (e Event) ownTranscript() string {
	if e.SubagentID == "" || e.TranscriptPath == "" {
		return e.TranscriptPath
	}
	folder := filepath.Join(strings.TrimSuffix(e.TranscriptPath, ".jsonl"), "subagents")
	name := "agent-" + e.SubagentID + ".jsonl"
	if found, _ := fs.Glob(os.DirFS(folder), "workflows/*/"+name); len(found) > 0 {
		return filepath.Join(folder, found[0])
	}
	return filepath.Join(folder, name)
}

// forkedFrom returns the session in which a forked conversation began, which its first answer names.
func forkedFrom(transcript string) string {
	file, err := os.Open(transcript) //nolint:gosec // Claude Code names the file.
	if err != nil {
		return ""
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return ""
		}
		if entry := rawjson.Parse(line); entry.Text("type") == "assistant" {
			return entry.Text("requestSessionId")
		}
	}
}

// A follower adds the end of a transcript to a conversation, and then each line that is appended.
type follower struct {
	path string
	into *conversation
	// most is how many bytes are read at once, and offset is where the first unread line starts.
	most, offset int64
	exists       bool
}

func (h *Hook) follow(path string, into *conversation) *follower {
	const ceiling = 1 << 30
	return &follower{path: path, into: into, most: min(int64(h.HistoryBytes), ceiling) * fileBytesPerHistoryByte}
}

func (f *follower) catchUp() error {
	added, start, err := tail(f.path, f.offset, f.most)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read the transcript: %w", err)
	}
	f.exists = true
	cut := start > f.offset
	f.offset = start
	for line := range bytes.Lines(added) {
		entry := rawjson.Parse(text.TrimBOM(line))
		if entry == nil && !bytes.HasSuffix(line, []byte("\n")) {
			break // It is still being written.
		}
		f.offset += int64(len(line))
		switch {
		case cut:
			f.into.outside(earlier)
			cut = false
		case entry != nil:
			f.into.add(entry)
		case len(bytes.TrimSpace(line)) > 0:
			f.into.outside("[unreadable entry]")
		}
	}
	return nil
}

// tail returns a file from an offset on, or its last bytes if there are more than most.
func tail(path string, from, most int64) (text []byte, start int64, _ error) {
	file, err := os.Open(path) //nolint:gosec // Claude Code names the file.
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	if info.IsDir() {
		return nil, 0, fmt.Errorf("%s is a folder", path)
	}
	start = max(from, info.Size()-most)
	text = make([]byte, max(0, info.Size()-start))
	n, err := file.ReadAt(text, start)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text[:n], start, err
}
