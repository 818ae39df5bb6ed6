package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// A Scanner walks one JSON value, and gives its parts as slices of the text. It keeps its first
// error; after one, what it returns may be incomplete.
type Scanner struct {
	decoder jsontext.Decoder
	source  bytes.Buffer
	text    Value
	err     error
}

// A history is taken apart on every call, so its scanners are used again.
var scanners = sync.Pool{New: func() any { return new(Scanner) }}

// Scan starts at the value's first token. Call Close when done.
func Scan(v Value) *Scanner {
	s := scanners.Get().(*Scanner)
	s.reset(v)
	return s
}

func (s *Scanner) reset(v Value) {
	s.text, s.source, s.err = v, *bytes.NewBuffer(v), nil
	s.decoder.Reset(&s.source, lenient)
}

// Close returns the first error, and ends the use of the scanner.
func (s *Scanner) Close() error {
	err := s.err
	s.reset(nil)
	scanners.Put(s)
	return err
}

// Err returns the first error so far.
func (s *Scanner) Err() error { return s.err }

func (s *Scanner) invalid(err error) {
	if s.err == nil {
		s.err = fmt.Errorf("invalid JSON: %w", err)
	}
}

// Peek returns the kind of the next token.
func (s *Scanner) Peek() jsontext.Kind { return s.decoder.PeekKind() }

// Next consumes one token and returns its kind.
func (s *Scanner) Next() jsontext.Kind {
	token, err := s.decoder.ReadToken()
	if err != nil {
		s.invalid(err)
	}
	return token.Kind()
}

// More reports whether the open array or object has another element.
func (s *Scanner) More() bool {
	kind := s.Peek()
	return s.err == nil && kind != jsontext.KindEndArray && kind != jsontext.KindEndObject
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool {
	_, err := s.decoder.ReadToken()
	return errors.Is(err, io.EOF)
}

// Value consumes one value.
func (s *Scanner) Value() Value {
	v, err := s.decoder.ReadValue()
	if err != nil {
		s.invalid(err)
		return nil
	}
	end := int(s.decoder.InputOffset())
	return s.text[end-len(v) : end : end]
}

// Object consumes one object, and also returns its text.
func (s *Scanner) Object() (Object, Value) {
	if s.Next() != jsontext.KindBeginObject {
		if s.err == nil {
			s.err = errors.New("expected a JSON object")
		}
		return nil, nil
	}
	start := s.decoder.InputOffset() - 1
	o := make(Object, 0, 4)
	for s.More() {
		name := Unquote(s.Value())
		o = append(o, Member{name, s.Value()})
	}
	s.Next()
	return o, s.text[start:s.decoder.InputOffset()]
}

// Unquote returns the content of a JSON string that has been read. Half a surrogate pair becomes U+FFFD.
func Unquote(v Value) string {
	if v.Kind() != jsontext.KindString {
		return ""
	}
	if bytes.IndexByte(v, '\\') < 0 {
		return string(v[1 : len(v)-1])
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v)
	return string(text)
}
