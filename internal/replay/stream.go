package replay

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/interlock-pdp/interlock/internal/jsonfault"
)

// lenient leaves the judging of a transcript's content to its converter.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

var (
	errEnd = errors.New("no more values")
	// ErrTooLarge is wrapped by the error for a transcript that is past the size limit.
	ErrTooLarge = errors.New("the transcript is larger than the limit")
)

// keptBuffer is the size of a value after which the decoder's buffer is let go.
const keptBuffer = 1 << 20

// A stream splits a file into JSON values.
type stream struct {
	in       meter
	dec      *jsontext.Decoder // nil at the end
	maxBytes int
}

func newStream(file io.Reader, maxBytes int) (*stream, error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if file, err = gzip.NewReader(buffered); err != nil {
			return nil, unreadable(err)
		}
	}
	s := &stream{maxBytes: maxBytes}
	s.in.r = transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	s.restart(nil)
	return s, nil
}

// next returns a value, good until the next call, and the line on which it starts.
func (s *stream) next() (value jsontext.Value, line int, err error) {
	if s.dec == nil {
		return nil, 0, errEnd
	}
	s.in.limit = s.dec.InputOffset() + int64(s.maxBytes) + int64(len("\r\n"))
	value, err = s.dec.ReadValue()
	if err == io.EOF { //nolint:errorlint // Only a clean end is this very value.
		return nil, 0, errEnd
	}
	ahead := s.dec.UnreadBuffer()
	if err != nil {
		faulty := bytes.TrimLeft(ahead, " \t\r\n")
		line = 1 + s.in.lines - lines(faulty)
		return nil, line, s.fail(err, faulty, line)
	}
	line = 1 + s.in.lines - lines(ahead) - lines(value)
	if len(value) > keptBuffer {
		s.restart(ahead)
	}
	if len(value) > s.maxBytes {
		return nil, line, s.tooLarge()
	}
	return value, line, nil
}

func (s *stream) tooLarge() error { return fmt.Errorf("%w of %d bytes", ErrTooLarge, s.maxBytes) }

// fail explains the decoder's error and moves past it. faulty is what was read of the value.
func (s *stream) fail(err error, faulty []byte, line int) error {
	switch syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, ErrTooLarge):
		err = s.tooLarge()
	case isSyntax:
		at := min(max(len(faulty)-int(s.in.read-syntax.ByteOffset), 0), len(faulty))
		where := ""
		if below := lines(faulty[:at]); below > 0 && at < len(faulty) {
			where = fmt.Sprintf(" by line %d", line+below)
		}
		err = fmt.Errorf("invalid JSON%s: %s", where, jsonfault.Explain(syntax, faulty[:at], faulty[at:]))
	default:
		s.dec = nil
		return unreadable(cmp.Or(errors.Unwrap(err), err))
	}
	s.skip(faulty)
	return err
}

func unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return fmt.Errorf("the file cannot be read further: %w", err)
}

// restart reads on with a new decoder, from text that the last one did not use.
func (s *stream) restart(unused []byte) {
	s.in.unread(unused)
	s.in.read = 0
	s.dec = jsontext.NewDecoder(&s.in, lenient...)
}

// skip moves to the next line that starts with a bracket: the next row of JSON Lines, or the next
// value of indented JSON.
func (s *stream) skip(faulty []byte) {
	chunk, lineStart := make([]byte, 4096), false
	for {
		for i, c := range faulty {
			if lineStart && (c == '{' || c == '[') {
				s.restart(faulty[i:])
				return
			}
			lineStart = c == '\n' || c == '\r'
		}
		n, err := s.in.take(chunk)
		if faulty = chunk[:n]; n == 0 && err != nil {
			s.restart(nil) // The decoder meets the same end or error.
			return
		}
	}
}

// A meter counts lines, and refuses to read past a limit that moves with each transcript.
type meter struct {
	r           io.Reader
	pending     [][]byte // comes before r, the last first
	read, limit int64
	lines       int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read > m.limit {
		return 0, ErrTooLarge
	}
	n, err := m.take(p[:min(int64(len(p)), m.limit-m.read+1)])
	m.read += int64(n)
	return n, err
}

// take reads with no limit.
func (m *meter) take(p []byte) (n int, err error) {
	if last := len(m.pending) - 1; last >= 0 {
		n = copy(p, m.pending[last])
		if m.pending[last] = m.pending[last][n:]; len(m.pending[last]) == 0 {
			m.pending = slices.Delete(m.pending, last, last+1)
		}
	} else {
		n, err = m.r.Read(p)
	}
	m.lines += lines(p[:n])
	return n, err
}

func (m *meter) unread(text []byte) {
	if len(text) > 0 {
		m.pending, m.lines = append(m.pending, bytes.Clone(text)), m.lines-lines(text)
	}
}

func lines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
