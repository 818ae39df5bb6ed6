package replay

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
// {id, messages}, one after another. It goes on after a transcript that is not in the format.
// After broken JSON, or a transcript larger than maxBytes, it goes on only in JSON Lines.
func Read(file io.Reader, name string, format v1.Format, maxBytes int) iter.Seq2[Transcript, error] {
	return func(yield func(Transcript, error) bool) {
		values, err := newStream(file, maxBytes)
		if err != nil {
			yield(Transcript{}, fmt.Errorf("%s: %w", name, explain(err)))
			return
		}
		for first := true; ; first = false {
			value, line, err := values.next()
			if errors.Is(err, errEnd) {
				if first {
					yield(Transcript{}, fmt.Errorf("%s holds no transcript", name))
				}
				return
			}
			var t Transcript
			place := fmt.Sprintf("%s:%d", name, line)
			if err == nil {
				t, err = parse(value, place, format)
			} else {
				err = explain(err)
			}
			if err != nil {
				err = fmt.Errorf("%s: %w", place, err)
			}
			if !yield(t, err) {
				return
			}
		}
	}
}

func explain(err error) error {
	switch syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err); {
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
