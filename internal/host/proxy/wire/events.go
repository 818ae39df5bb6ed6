package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/text"
)

// An event is one of a stream. One with no data only keeps the stream open.
type event struct {
	name string
	data Value
}

func typed(o Object) event { return event{o.Text("type"), textOf(o)} }

// ErrCut means that a stream ended before its reply did.
var ErrCut = errors.New("the stream was cut off")

// serverSentEvents yields ErrCut if the stream ends within one.
func serverSentEvents(stream io.Reader, longestLine int) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, longestLine)
		var e event
		var isOpen bool
		for lines.Scan() {
			line := text.TrimBOM(lines.Bytes())
			name, value, _ := bytes.Cut(line, []byte(":"))
			value, isOpen = bytes.TrimPrefix(value, []byte(" ")), len(line) > 0
			switch {
			case len(line) == 0:
				if !yield(e, nil) {
					return
				}
				e = event{}
			case string(name) == "event":
				e.name = string(value)
			case string(name) == "data" && e.data == nil:
				e.data = bytes.Clone(value)
			case string(name) == "data":
				e.data = append(append(e.data, '\n'), value...)
			}
		}
		if lines.Err() != nil || isOpen {
			yield(event{}, errors.Join(ErrCut, lines.Err()))
		}
	}
}

// arrayItems yields those of a stream that is one JSON array.
func arrayItems(stream io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		d := jsontext.NewDecoder(stream, jsontext.AllowInvalidUTF8(true))
		opening, err := d.ReadToken()
		if err == nil && opening.Kind() != '[' {
			err = errors.New("it is no JSON array")
		}
		for err == nil && d.PeekKind() != ']' {
			var item Value
			if item, err = d.ReadValue(); err == nil && !yield(event{data: item.Clone()}, nil) {
				return
			}
		}
		if err != nil {
			yield(event{}, errors.Join(ErrCut, err))
		}
	}
}

// oneLine keeps a client from finding a line, and so an event, that the proxy did not. JSON has line breaks only as white space.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

func (e event) appendTo(b []byte) []byte {
	if e.name != "" {
		b = append(append(append(b, "event: "...), oneLine.Replace(e.name)...), '\n')
	}
	return append(append(append(b, "data: "...), oneLine.Replace(string(e.data))...), "\n\n"...)
}
