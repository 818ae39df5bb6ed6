// Package transcript turns the message arrays of model vendors into one history, and pairs that
// history's tool calls with their results.
package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/text"
)

// A dialect is one vendor's format.
type dialect struct {
	format v1.Format
	name   string
	// read converts one element of the vendor's array.
	read func(*converter, object)
}

var dialects = []dialect{
	{v1.Format_FORMAT_OPENAI_CHAT, "openai-chat", (*converter).chatMessage},
	{v1.Format_FORMAT_OPENAI_RESPONSES, "openai-responses", (*converter).responsesItem},
	{v1.Format_FORMAT_ANTHROPIC, "anthropic", (*converter).anthropicMessage},
	{v1.Format_FORMAT_GEMINI, "gemini", (*converter).geminiContent},
}

// FormatNames lists the names that ParseFormat accepts.
func FormatNames() []string {
	names := make([]string, len(dialects))
	for i, d := range dialects {
		names[i] = d.name
	}
	return names
}

// ParseFormat returns the format with the given name, such as "openai-chat".
func ParseFormat(name string) (v1.Format, error) {
	for _, d := range dialects {
		if d.name == name {
			return d.format, nil
		}
	}
	return v1.Format_FORMAT_UNSPECIFIED, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(FormatNames(), ", "))
}

// Convert reads a vendor's own message array. Arguments and structured results keep their JSON
// text. The messages pass Validate, hold valid UTF-8 and share no memory with data.
//
// An error names the element at fault, counted from 0, and any other format that would fit.
func Convert(format v1.Format, data []byte) ([]*v1.Message, error) {
	return ConvertUpTo(math.MaxInt, format, data)
}

// ErrTooLong is ConvertUpTo's error for a transcript that it stopped reading.
var ErrTooLong = errors.New("the transcript has too many messages")

// ConvertUpTo is Convert, but gives up when it has more than limit messages and is not at the end.
func ConvertUpTo(limit int, format v1.Format, data []byte) ([]*v1.Message, error) {
	data = text.TrimBOM(data)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	for _, d := range dialects {
		if d.format != format {
			continue
		}
		messages, err := d.convert(data, limit)
		if err != nil && !errors.Is(err, ErrTooLong) {
			err = d.withHint(err, data, limit)
		}
		return messages, err
	}
	return nil, fmt.Errorf("format must be one of %s", strings.Join(FormatNames(), ", "))
}

// withHint adds to err the names of the other formats in which data is valid.
func (d dialect) withHint(err error, data []byte, limit int) error {
	var fits []string
	for _, other := range dialects {
		if other.format == d.format {
			continue
		}
		if _, err := other.convert(data, limit); err == nil {
			fits = append(fits, other.name)
		}
	}
	if fits == nil {
		return err
	}
	return fmt.Errorf("%w; the transcript looks like %s, not %s", err, strings.Join(fits, " or "), d.name)
}

func (d dialect) convert(data []byte, limit int) ([]*v1.Message, error) {
	c := &converter{format: d.format}
	messages, err := d.readAll(c, data, limit)
	if err == nil && c.heard.several && c.heard.vouched {
		// The first speaker was taken for the user before a second was heard.
		return d.readAll(&converter{format: d.format, heard: hearing{several: true}}, data, limit)
	}
	return messages, err
}

func (d dialect) readAll(c *converter, data []byte, limit int) ([]*v1.Message, error) {
	s := rawjson.Scan(data)
	defer c.close(s)
	if s.Next() != jsontext.KindBeginArray {
		return nil, errors.New("a transcript must be a JSON array of messages")
	}
	for i := 0; s.Peek() != jsontext.KindEndArray; i++ {
		if len(c.messages) > limit {
			return nil, ErrTooLong
		}
		if message := c.nextObject(s).checked(); c.err == nil {
			d.read(c, message)
		}
		if c.err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, c.err)
		}
	}
	s.Next()
	if err := s.Err(); err != nil {
		return nil, err
	}
	if !s.AtEnd() {
		return nil, errors.New("text follows the array of messages")
	}
	c.endTurn()
	return c.messages, nil
}
