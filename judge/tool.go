package judge

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The most characters that the judge is shown of each description.
const (
	MaxServerChars    = 1000
	MaxToolChars      = 750
	MaxParameterChars = 300
)

// maxListedCuts keeps a schema with many long descriptions from swelling every audit record.
const maxListedCuts = 10

// A toolCard is a tool's declaration as the model sees it.
type toolCard struct {
	Server            string         `json:"server,omitzero"`
	ServerDescription string         `json:"server_description,omitzero"`
	Name              string         `json:"name"`
	Description       string         `json:"description,omitzero"`
	Parameters        jsontext.Value `json:"parameters,omitzero"`
}

// describeTool returns the tool's line of the prompt and what was cut from it. The schema is left
// out if the line would not fit room with it.
func describeTool(tool *v1.Tool, room size) (line string, cuts []string) {
	var c cutter
	card := toolCard{
		Server:            tool.GetServer().GetName(),
		ServerDescription: c.cut("server description", tool.GetServer().GetDescription(), MaxServerChars),
		Name:              tool.GetName(),
		Description:       c.cut("tool description", tool.GetDescription(), MaxToolChars),
	}
	bare, bareCuts := jsonLine(card), c.list()
	if tool.GetParameters() == "" {
		return bare, bareCuts
	}
	var err error
	if card.Parameters, err = c.cutSchema(tool.GetParameters()); err != nil {
		return bare, append(bareCuts, "parameter schema: omitted, not readable as JSON")
	}
	line = jsonLine(card)
	if sizeOf(line) > room {
		return bare, append(bareCuts, "parameter schema: omitted, too large")
	}
	return line, c.list()
}

// A cutter shortens descriptions and remembers which.
type cutter struct{ cuts []string }

func (c *cutter) cut(what, text string, limit int) string {
	length := utf8.RuneCountInString(text)
	if length <= limit {
		return text
	}
	c.cuts = append(c.cuts, fmt.Sprintf("%s: cut from %d to %d characters", what, length, limit))
	return firstChars(text, limit) + "…"
}

// cutSchema copies a schema with its descriptions, at any depth, cut to length.
func (c *cutter) cutSchema(schema string) (jsontext.Value, error) {
	if !embeddable(schema) {
		return nil, errors.New("not one JSON value")
	}
	var out bytes.Buffer
	dec, enc := jsontext.NewDecoder(strings.NewReader(schema)), jsontext.NewEncoder(&out)
	for isDescription := false; ; {
		t, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		isString := t.Kind() == '"'
		if isString && isDescription {
			text := t.String()
			t = jsontext.String(c.cut("parameter schema at "+firstChars(string(dec.StackPointer()), 200), text, MaxParameterChars))
		}
		// Names and values are counted alike, so an odd count in an object follows a name.
		container, count := dec.StackIndex(dec.StackDepth())
		isDescription = isString && container == '{' && count%2 == 1 && t.String() == "description"
		if err := enc.WriteToken(t); err != nil {
			return nil, err
		}
	}
}

func (c *cutter) list() []string {
	if more := len(c.cuts) - maxListedCuts; more > 0 {
		return append(c.cuts[:maxListedCuts:maxListedCuts], fmt.Sprintf("parameter schema: %d more descriptions cut", more))
	}
	return c.cuts
}
