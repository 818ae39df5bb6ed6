package judge

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth bounds the JSON that is embedded in a line, well below what the encoder refuses.
const maxDepth = 256

// embeddable reports whether text is one strict JSON value that a line can hold as it is.
func embeddable(text string) bool {
	dec := jsontext.NewDecoder(strings.NewReader(text))
	for {
		if _, err := dec.ReadToken(); err != nil || dec.StackDepth() > maxDepth {
			return false
		}
		if dec.StackDepth() == 0 {
			return strings.Trim(text[dec.InputOffset():], " \t\r\n") == ""
		}
	}
}
