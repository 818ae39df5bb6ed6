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

	"github.com/interlock-pdp/interlock/internal/host/history"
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

// readConversation returns what the agent that made the event's call had before it. What cannot be seen may have been
// an outsider's, and is marked so.
func (h *Hook) readConversation(ctx context.Context) (*conversation, error) {
	c, e := newConversation(), h.event
	if e.TranscriptPath == "" {
		if e.Host != Claude {
			c.outside("[conversation that the transcript does not show]")
		}
		return c, nil
	}
	// Once the transcript has the proposed call, it has all that the model had read.
	isComplete := func() bool { return e.kind() != preToolUse || e.Host != Claude || e.CallID == "" || c.shows(e.CallID) }
	if err := h.readUntil(ctx, e.SubagentID, c, isComplete); err != nil {
		return nil, err
	}
	if !isComplete() {
		c.outside("[conversation that the transcript does not show]")
	}
	return c, nil
}

// readUntil reads an agent's transcript, and reads on until it is complete or has had time enough.
func (h *Hook) readUntil(ctx context.Context, subagentID string, into *conversation, isComplete func() bool) error {
	f := h.follow(h.event.transcriptOf(subagentID), into)
	if err := f.catchUp(); err != nil || isComplete() || f.path == "" || !f.exists && h.notes().isUnwritten(f.path) {
		return err
	}
	for deadline := time.Now().Add(patience); !isComplete() && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
		if !f.exists {
			f.path = h.event.transcriptOf(subagentID)
		}
		if err := f.catchUp(); err != nil {
			return err
		}
	}
	if !f.exists {
		h.notes().setUnwritten(f.path)
	}
	return nil
}

// transcriptOf takes "" for the main agent. A workflow's agents have their files in a folder for each run.
func (e Event) transcriptOf(subagentID string) string {
	if subagentID == "" || e.TranscriptPath == "" {
		return e.TranscriptPath
	}
	folder := filepath.Join(strings.TrimSuffix(e.TranscriptPath, ".jsonl"), "subagents")
	name := "agent-" + subagentID + ".jsonl"
	if found, _ := fs.Glob(os.DirFS(folder), "workflows/*/"+name); len(found) > 0 {
		return filepath.Join(folder, found[0])
	}
	return filepath.Join(folder, name)
}

// forkedFrom returns the session in which a forked conversation began, which its first answer names.
func (e Event) forkedFrom() string {
	if e.Host != Claude {
		return ""
	}
	return firstEntry(e.TranscriptPath, "assistant").Text("requestSessionId")
}

// firstEntry returns nil if a transcript has none of a type.
func firstEntry(transcript, kind string) rawjson.Object {
	file, err := os.Open(transcript) //nolint:gosec // Claude Code names the file.
	if err != nil {
		return nil
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil
		}
		if entry := rawjson.Parse(line); entry.Text("type") == kind {
			return entry
		}
	}
}

// A follower adds the end of a transcript to a conversation, and then each line that is appended.
type follower struct {
	host Host
	path string
	into *conversation
	// most is how many bytes are read at once, and offset is where the first unread line starts.
	most, offset int64
	exists       bool
}

func (h *Hook) follow(path string, into *conversation) *follower {
	const ceiling = 1 << 30
	return &follower{host: h.event.Host, path: path, into: into, most: min(int64(h.HistoryBytes), ceiling) * fileBytesPerHistoryByte}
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
			f.into.outside(history.Earlier)
			cut = false
		case entry != nil:
			f.into.addFrom(f.host, entry)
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
	start = from
	if info.Size()-from > most {
		start = history.CutPoint(info.Size(), most)
	}
	text = make([]byte, max(0, info.Size()-start))
	n, err := file.ReadAt(text, start)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return text[:n], start, err
}
