package replay

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"google.golang.org/protobuf/encoding/protojson"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/text"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A Transcript is one recorded conversation.
type Transcript struct {
	// ID is its own, or else its file and line.
	ID       string
	Messages []*v1.Message
	// Session is nil unless it is in a task. It has a task_id, and may have an agent, a session_id and a parent.
	Session *v1.SessionHistory
	// Project and Dirs are a coding agent's folders: where it began, and where each call ran by its ID.
	Project string
	Dirs    map[string]string
}

// Read streams the transcripts of a file, gzipped or not: message arrays, or objects of
// {id, messages}, or a coding agent's session file. It yields an error for one that is broken, not in the format or larger than
// maxBytes. In JSON Lines it goes on with the next line.
func Read(file io.Reader, name string, format v1.Format, maxBytes int) iter.Seq2[Transcript, error] {
	return func(yield func(Transcript, error) bool) {
		decoded, err := text.NewLogReader(file)
		if err != nil {
			yield(Transcript{}, fmt.Errorf("%s: %w", name, unreadable(err)))
			return
		}
		host, decoded := writerOf(decoded, maxBytes)
		if host != "" {
			yield(readSession(decoded, name, host, maxBytes))
			return
		}
		isEmpty := true
		eachValue(decoded, maxBytes, func(line int, value jsontext.Value, err error) bool {
			isEmpty = false
			place := fmt.Sprintf("%s:%d", name, line)
			var t Transcript
			if err == nil {
				t, err = parse(value, place, format)
			}
			if err != nil {
				err = fmt.Errorf("%s: %w", place, err)
			}
			return yield(t, err)
		})
		if isEmpty {
			yield(Transcript{}, fmt.Errorf("%s holds no transcript", name))
		}
	}
}

func parse(value jsontext.Value, place string, format v1.Format) (t Transcript, err error) {
	if !utf8.Valid(value) {
		return t, errors.New("the text is not valid UTF-8; save the file as UTF-8")
	}
	t.ID = place
	if value.Kind() == jsontext.KindBeginObject {
		var r row
		if err := json.Unmarshal(value, &r, lenient...); err != nil || r.Messages == nil {
			return t, errors.New(`an object needs "messages", the array of one conversation's messages`)
		}
		var id string
		if r.ID != nil && json.Unmarshal(r.ID, &id, lenient...) != nil {
			id = string(r.ID)
		}
		t.ID, value = cmp.Or(id, place), r.Messages
		if t.Session, err = sessionIn(r.Session); err != nil {
			return t, err
		}
	}
	t.Messages, err = transcript.Convert(format, value)
	if err != nil && holdsTranscripts(value) {
		err = errors.New("this is an array of transcripts; write one a line, as `jq -c '.[]'` does")
	}
	return t, err
}

type row struct {
	ID       jsontext.Value `json:"id"`
	Messages jsontext.Value `json:"messages"`
	Session  jsontext.Value `json:"session"`
}

// sessionIn returns nil for a value that names no task, which is the recorder's own.
func sessionIn(value jsontext.Value) (*v1.SessionHistory, error) {
	var keys map[string]jsontext.Value
	if json.Unmarshal(value, &keys, lenient...) != nil || keys["task_id"] == nil && keys["parent"] == nil {
		return nil, nil
	}
	var s v1.SessionHistory
	if err := protojson.Unmarshal(value, &s); err != nil || s.TaskId == "" {
		return nil, errors.New(`"session" needs a task_id, and may have an agent, a session_id and a parent of {agent, session_id}, all as text`)
	}
	return &s, nil
}

func holdsTranscripts(array jsontext.Value) bool {
	dec := jsontext.NewDecoder(bytes.NewBuffer(array), lenient...)
	if token, _ := dec.ReadToken(); token.Kind() != jsontext.KindBeginArray {
		return false
	}
	var first row
	return dec.PeekKind() == jsontext.KindBeginArray || json.UnmarshalDecode(dec, &first) == nil && first.Messages != nil
}
