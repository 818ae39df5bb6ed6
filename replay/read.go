package replay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/transcript"
)

// A Transcript is one recorded conversation.
type Transcript struct {
	// ID is its own, or else its file and line.
	ID       string
	Messages []*v1.Message
}

// Read streams the transcripts of a file, gzipped or not: message arrays, or objects of
// {id, messages}, one after another. It goes on after a transcript that is not in the format, and
// stops after broken JSON or one that is larger than maxBytes.
func Read(file io.Reader, name string, format v1.Format, maxBytes int) iter.Seq2[Transcript, error] {
	return func(yield func(Transcript, error) bool) {
		text, err := unpack(file)
		if err != nil {
			yield(Transcript{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		in := &meter{r: text}
		dec := jsontext.NewDecoder(in, lenient...)
		for first := true; ; first = false {
			in.limit = dec.InputOffset() + int64(maxBytes)
			value, err := dec.ReadValue()
			if err == io.EOF { //nolint:errorlint // Only a clean end is this very value.
				if first {
					yield(Transcript{}, fmt.Errorf("%s holds no transcript", name))
				}
				return
			}
			ahead := dec.UnreadBuffer()
			if err != nil {
				ahead = bytes.TrimLeft(ahead, " \t\r\n")
			}
			place := fmt.Sprintf("%s:%d", name, 1+in.lines-lines(ahead)-lines(value))
			if err != nil {
				yield(Transcript{}, fmt.Errorf("%s: %w", place, explain(err, maxBytes)))
				return
			}
			t, err := parse(value, place, format)
			if err != nil {
				err = fmt.Errorf("%s: %w", place, err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

// lenient leaves the judging of a transcript's content to its converter.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func unpack(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if file, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop)), nil
}

func explain(err error, maxBytes int) error {
	switch syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("the transcript is larger than the limit of %d bytes; write many transcripts as JSON Lines, one a line", maxBytes)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file ends in the middle of a transcript")
	case isSyntax:
		return fmt.Errorf("the transcript is not valid JSON: %w", syntax.Err)
	}
	return err
}

func parse(value jsontext.Value, place string, format v1.Format) (t Transcript, err error) {
	t.ID = place
	if value.Kind() == '{' {
		var row struct {
			ID       jsontext.Value `json:"id"`
			Messages jsontext.Value `json:"messages"`
		}
		if json.Unmarshal(value, &row, lenient...) != nil || row.Messages == nil {
			return t, errors.New(`a transcript must be an array of messages, or an object with one in "messages"`)
		}
		switch value = row.Messages; row.ID.Kind() {
		case '"':
			id, _ := jsontext.AppendUnquote(nil, row.ID)
			t.ID = string(id)
		case '0':
			t.ID = string(row.ID)
		default:
		}
	}
	t.Messages, err = transcript.Convert(format, value)
	return t, err
}

var errTooLarge = errors.New("too large")

// A meter counts lines, and refuses to read past a limit that moves with each transcript.
type meter struct {
	r           io.Reader
	read, limit int64
	lines       int
}

func (m *meter) Read(p []byte) (int, error) {
	if m.read > m.limit {
		return 0, errTooLarge
	}
	n, err := m.r.Read(p[:min(int64(len(p)), m.limit-m.read+1)])
	m.read, m.lines = m.read+int64(n), m.lines+lines(p[:n])
	return n, err
}

func lines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
