package judgeeval

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/text"
)

// A Journal is a JSON Lines file of answers, from which an interrupted run goes on.
type Journal struct {
	file *os.File
	// earlier holds what the file held when it was opened, and does not change.
	earlier map[string]*v1.TestResult
}

type entry struct {
	Key    string         `json:"case"`
	Result jsontext.Value `json:"result"`
}

// entryStart begins every line that a Journal writes.
var entryStart = []byte(`{"case":"`)

// OpenJournal creates the file if there is none. It refuses a file that holds anything else.
func OpenJournal(path string) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, earlier: map[string]*v1.TestResult{}}
	if err := j.read(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return j, nil
}

func (j *Journal) read() error {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	data = text.TrimBOM(data)
	for number, line := range bytes.Split(data, []byte("\n")) {
		line = bytes.TrimSpace(line)
		var e entry
		result := &v1.TestResult{}
		if json.Unmarshal(line, &e) == nil && (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(e.Result, result) == nil {
			j.earlier[e.Key] = result
			continue
		}
		// What is left of a line that a crash tore is passed over, and its case asked again.
		if !bytes.HasPrefix(line, entryStart) && !bytes.HasPrefix(entryStart, line) {
			return fmt.Errorf("%s:%d: this is not a file of the judge's answers in UTF-8; name another", j.file.Name(), number+1)
		}
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		_, err = j.file.WriteString("\n")
	}
	return err
}

func (j *Journal) recall(key string) *v1.TestResult { return j.earlier[key] }

func (j *Journal) keep(key string, result *v1.TestResult) error {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(result)
	if err != nil {
		return err
	}
	line, err := json.Marshal(entry{key, encoded})
	if err == nil {
		_, err = j.file.Write(append(line, '\n'))
	}
	return err
}

// Close closes the file. Each answer was written as it came.
func (j *Journal) Close() error { return j.file.Close() }
