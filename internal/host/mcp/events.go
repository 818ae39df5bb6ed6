package mcp

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/interlock-pdp/interlock/internal/text"
)

func event(m value) []byte { return fmt.Appendf(nil, "event: message\ndata: %s\n\n", []byte(m)) }

// An eventFilter reads a stream of server-sent events with the data of each put through filter.
// It keeps IDs, retry times and comments, with which a host keeps a stream open or resumes it.
type eventFilter struct {
	io.Closer
	in     *bufio.Reader
	filter func(data *frame) value
	// numbered is set once an event has had an ID.
	numbered bool
	data     *frame
	ready    bytes.Buffer
}

func newEventFilter(stream io.ReadCloser, filter func(*frame) value) *eventFilter {
	return &eventFilter{Closer: stream, in: bufio.NewReader(stream), filter: filter}
}

func (f *eventFilter) Read(p []byte) (int, error) {
	for f.ready.Len() == 0 {
		if err := f.readLine(); err != nil {
			return 0, err
		}
	}
	return f.ready.Read(p)
}

func (f *eventFilter) readLine() error {
	start, err := f.in.ReadSlice('\n')
	goesOn := err == bufio.ErrBufferFull //nolint:errorlint // ReadSlice returns it bare.
	if err != nil && !goesOn {
		return err
	}
	start = text.TrimBOM(start)
	line, rest := bytes.TrimRight(start, "\r\n"), io.Discard
	switch name, _, _ := bytes.Cut(line, []byte(":")); {
	case len(line) == 0:
		f.dispatch()
	case string(name) == "data":
		if f.data == nil {
			f.data = new(frame)
		}
		rest = f.data
		_, _ = f.data.Write(start[min(len(line), len("data:")):])
	default:
		f.numbered = f.numbered || string(name) == "id"
		// To a host a carriage return ends a line, after which unchecked data could follow.
		f.ready.Write(append(bytes.ReplaceAll(line, []byte("\r"), []byte(" ")), '\n'))
	}
	if goesOn {
		return copyLine(rest, f.in)
	}
	return nil
}

func (f *eventFilter) dispatch() {
	switch {
	case f.data == nil:
	case f.data.isBlank():
		f.ready.WriteString("data: \n") // An empty event gives the host its first ID.
	default:
		if m := f.filter(f.data); m != nil {
			fmt.Fprintf(&f.ready, "data: %s\n", []byte(m))
		}
	}
	f.data = nil
	f.ready.WriteByte('\n')
}
