// Package transcript turns the message arrays of model vendors into one history, and pairs that
// history's tool calls with their results.
package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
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
	return new(Carry).Convert(limit, format, data)
}

// A Carry is what one part of a transcript leaves for the reading of the next. The zero value is for the first.
type Carry struct {
	// Speaker is that of the turn which is still open.
	Speaker v1.Role  `json:"t,omitzero"`
	Shown   []string `json:"c,omitzero"`
	// These are as in a hearing.
	Voice     string `json:"v,omitzero"`
	Several   bool   `json:"s,omitzero"`
	Recording bool   `json:"r,omitzero"`
	Vouched   bool   `json:"u,omitzero"`
	// Apart makes a message of each block of text in the user's or the system's turn, for a caller that tells who wrote which.
	Apart bool `json:"-"`
}

// IsZero reports whether the next part can be read by itself.
func (carry Carry) IsZero() bool { return reflect.ValueOf(carry).IsZero() }

// ErrChangesEarlier is the error for a part that changes the messages before it, so that the transcript must be read whole.
var ErrChangesEarlier = errors.New("the new part of the transcript changes how its earlier part is read")

// Convert is ConvertUpTo for the next part of a transcript. It moves the carry past that part.
func (carry *Carry) Convert(limit int, format v1.Format, data []byte) ([]*v1.Message, error) {
	data = text.TrimBOM(data)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	for _, d := range dialects {
		if d.format != format {
			continue
		}
		messages, err := d.convert(data, limit, carry)
		if err != nil && !errors.Is(err, ErrTooLong) && !errors.Is(err, ErrChangesEarlier) {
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
		if _, err := other.convert(data, limit, &Carry{}); err == nil {
			fits = append(fits, other.name)
		}
	}
	if fits == nil {
		return err
	}
	return fmt.Errorf("%w; the transcript looks like %s, not %s", err, strings.Join(fits, " or "), d.name)
}

func (d dialect) convert(data []byte, limit int, carry *Carry) ([]*v1.Message, error) {
	c := carry.resume(d.format)
	err := d.readAll(c, data, limit)
	if err == nil && c.heard.several && c.heard.vouched {
		// The first speaker was taken for the user before a second was heard.
		if carry.Vouched {
			return nil, ErrChangesEarlier
		}
		c = carry.resume(d.format)
		c.heard.several = true
		err = d.readAll(c, data, limit)
	}
	if err != nil {
		return nil, err
	}
	*carry = Carry{Speaker: c.speaker, Shown: c.shown, Voice: c.heard.speaker, Several: c.heard.several, Recording: c.heard.recording, Vouched: c.heard.vouched, Apart: c.apart}
	if c.endTurn(); c.changedEarlier {
		return nil, ErrChangesEarlier
	}
	return c.messages, nil
}

func (carry *Carry) resume(format v1.Format) *converter {
	return &converter{
		format: format, speaker: carry.Speaker, inEarlierTurn: carry.Speaker != v1.Role_ROLE_UNSPECIFIED, shown: carry.Shown, apart: carry.Apart,
		heard: hearing{speaker: carry.Voice, several: carry.Several, recording: carry.Recording, vouched: carry.Vouched},
	}
}

func (d dialect) readAll(c *converter, data []byte, limit int) error {
	s := rawjson.Scan(data)
	defer c.close(s)
	if s.Next() != jsontext.KindBeginArray {
		return errors.New("a transcript must be a JSON array of messages")
	}
	for i := 0; s.Peek() != jsontext.KindEndArray; i++ {
		if len(c.messages) > limit {
			return ErrTooLong
		}
		if message := c.nextObject(s).checked(); c.err == nil {
			d.read(c, message)
		}
		if c.err != nil {
			return fmt.Errorf("messages[%d]: %w", i, c.err)
		}
	}
	s.Next()
	if err := s.Err(); err != nil {
		return err
	}
	if !s.AtEnd() {
		return errors.New("text follows the array of messages")
	}
	return nil
}
