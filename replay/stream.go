package replay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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
			return nil, err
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
		ahead = bytes.TrimLeft(ahead, " \t\r\n")
	}
	line = 1 + s.in.lines - lines(ahead) - lines(value)
	switch _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, ErrTooLarge) || len(value) > s.maxBytes:
		if err != nil {
			s.skipLine(ahead)
		}
		return nil, line, fmt.Errorf("%w of %d bytes", ErrTooLarge, s.maxBytes)
	case isSyntax:
		s.skipLine(ahead)
	case err != nil:
		s.dec = nil
	case len(value) > keptBuffer:
		s.restart(ahead)
	}
	return value, line, err
}

// restart reads on with a new decoder, from text that the last one did not use.
func (s *stream) restart(unused []byte) {
	s.in.unread(unused)
	s.in.read = 0
	s.dec = jsontext.NewDecoder(&s.in, lenient...)
}

// skipLine passes over a faulty value that starts like a row of JSON Lines. Where any other
// value ends cannot be known, so the stream ends there.
func (s *stream) skipLine(faulty []byte) {
	if s.dec = nil; !bytes.HasPrefix(faulty, []byte(`{"`)) {
		return
	}
	chunk := make([]byte, 4096)
	for {
		if _, rest, found := bytes.Cut(faulty, []byte{'\n'}); found {
			s.restart(rest)
			return
		}
		n, err := s.in.take(chunk)
		if faulty = chunk[:n]; n == 0 && err != nil {
			return
		}
	}
}

// A meter counts lines, and refuses to read past a limit that moves with each transcript.
type meter struct {
	r           io.Reader
	pending     []byte // comes before r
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
	if len(m.pending) > 0 {
		n = copy(p, m.pending)
		m.pending = m.pending[n:]
	} else {
		n, err = m.r.Read(p)
	}
	m.lines += lines(p[:n])
	return n, err
}

func (m *meter) unread(text []byte) {
	m.pending, m.lines = slices.Concat(text, m.pending), m.lines-lines(text)
}

func lines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
