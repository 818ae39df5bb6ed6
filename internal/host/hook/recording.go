package hook

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A Recording is a host's own session file, as the hook would have read it.
type Recording struct {
	Messages []*v1.Message
	// Project is the folder in which the session began, and Dirs has that of each call by its ID.
	Project string
	Dirs    map[string]string
}

// WriterOf returns the host whose session file has this first line, or "".
func WriterOf(line []byte) Host {
	switch entry := rawjson.Parse(line); {
	case entry.Get("messages") != nil:
	case entry.Text("type") == "session_meta":
		return Codex
	case entry.Get("projectHash") != nil:
		return Gemini
	case entry.Get("type") != nil && (entry.Get("sessionId") != nil || entry.Get("leafUuid") != nil || entry.Get("messageId") != nil):
		return Claude
	}
	return ""
}

// ReadRecording passes over a last line that is still being written.
func ReadRecording(file io.Reader, host Host, longestLine int) (*Recording, error) {
	c, lines := newConversation(), bufio.NewScanner(file)
	lines.Buffer(nil, longestLine)
	var isWhole bool
	lines.Split(func(text []byte, atEnd bool) (int, []byte, error) {
		taken, line, err := bufio.ScanLines(text, atEnd)
		isWhole = bytes.HasSuffix(text[:taken], []byte("\n"))
		return taken, line, err
	})
	for number := 1; lines.Scan(); number++ {
		switch entry := rawjson.Parse(lines.Bytes()); {
		case entry != nil:
			c.addFrom(host, entry)
		case isWhole && len(bytes.TrimSpace(lines.Bytes())) > 0:
			return nil, fmt.Errorf("line %d is not one JSON object", number)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("a line has more than the limit of %d bytes", longestLine)
	}
	return &Recording{Messages: c.messages, Project: c.project, Dirs: c.dirs}, lines.Err()
}

func (c *conversation) addFrom(host Host, entry rawjson.Object) {
	switch host {
	case Codex:
		c.addCodex(entry)
	case Gemini:
		c.addGemini(entry)
	default:
		c.add(entry)
	}
}
