package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/text"
)

// maxMessage bounds one message in either direction.
const maxMessage = 64 << 20

var errTooLarge = fmt.Errorf("the message is larger than the limit of %d bytes", maxMessage)

// A frame collects the text of one message. Past the limit it keeps only an outline.
type frame struct {
	text     []byte
	tooLarge *outline
}

// Write cannot fail.
func (f *frame) Write(p []byte) (int, error) {
	if f.tooLarge == nil && len(f.text)+len(p) > maxMessage {
		f.tooLarge, f.text = outlineOf(f.text), nil
	}
	if f.tooLarge != nil {
		f.tooLarge.read(p)
	} else {
		f.text = append(f.text, p...)
	}
	return len(p), nil
}

func (f *frame) isBlank() bool { return f.tooLarge == nil && len(bytes.TrimSpace(f.text)) == 0 }

// message returns, with an error, as much as tells who is waiting for an answer: an ID and a kind.
func (f *frame) message() (message, error) {
	if f.tooLarge != nil {
		return f.tooLarge.message(), errTooLarge
	}
	m, err := readMessage(f.text)
	if err != nil {
		return outlineOf(f.text).message(), err
	}
	return m, nil
}

// copyLine writes the rest of a line, of any length, with its end. It returns io.EOF if there is no end.
func copyLine(to io.Writer, in *bufio.Reader) error {
	for {
		part, err := in.ReadSlice('\n')
		_, _ = to.Write(part) // Neither a frame nor io.Discard can fail.
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// eachLine gives visit each line that is not blank.
func eachLine(from io.Reader, visit func(*frame)) error {
	in := bufio.NewReaderSize(from, 64<<10)
	for {
		line := new(frame)
		err := copyLine(line, in)
		if !line.isBlank() {
			visit(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// longestMember bounds what an outline keeps of a member, and so the IDs that it can find.
const longestMember = 1024

// An outline follows the top level of a message that no JSON parser takes, such as one with NaN, in constant space.
type outline struct {
	depth             int
	inString, escaped bool
	// ended is set after the object, or at text before it, as in a line of a log.
	ended  bool
	member []byte

	id                   value
	hasMethod, hasAnswer bool
}

func outlineOf(message []byte) *outline {
	o := new(outline)
	o.read(text.TrimBOM(message))
	return o
}

func (o *outline) read(text []byte) {
	for _, c := range text {
		switch {
		case o.ended:
			return
		case o.depth == 0 && c == '{':
			o.depth = 1
		case o.depth == 0:
			o.ended = c > ' '
		case o.depth == 1 && !o.inString && (c == ',' || c == '}'):
			o.endMember()
			o.ended = c == '}'
		default:
			o.addToMember(c)
		}
	}
}

func (o *outline) addToMember(c byte) {
	if len(o.member) < longestMember {
		o.member = append(o.member, c)
	}
	switch {
	case o.escaped:
		o.escaped = false
	case o.inString && c == '\\':
		o.escaped = true
	case c == '"':
		o.inString = !o.inString
	case o.inString:
	case c == '{' || c == '[':
		o.depth++
	case (c == '}' || c == ']') && o.depth > 1:
		o.depth--
	}
}

func (o *outline) endMember() {
	name, _, _ := bytes.Cut(o.member, []byte(":"))
	switch string(bytes.TrimSpace(name)) {
	case `"id"`:
		o.id = rawjson.Parse(value("{" + string(o.member) + "}")).Get("id")
	case `"method"`:
		o.hasMethod = true
	case `"result"`, `"error"`:
		o.hasAnswer = true
	}
	o.member = o.member[:0]
}

func (o *outline) message() message {
	o.endMember() // The text may have been cut off.
	return message{id: o.id, isResponse: o.hasAnswer && !o.hasMethod, isRequest: o.hasMethod && o.id != nil}
}
