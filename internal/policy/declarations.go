package policy

import (
	"encoding/json"
	"os"
)

// ReadTools returns the policy of an agent that has the tools declared in these files, in any
// form that tools_from takes, and nothing else.
func ReadTools(agent string, files ...string) *Document { return readTools(agent, files, os.ReadFile) }

// ParseTools is ReadTools for the content of one file, which problems call by a name.
func ParseTools(agent, name string, content []byte) *Document {
	return readTools(agent, []string{name}, func(string) ([]byte, error) { return content, nil })
}

func readTools(agent string, files []string, open func(string) ([]byte, error)) *Document {
	text, _ := json.Marshal(map[string]any{"agent": agent, toolsFromKey: files}) // Strings always marshal.
	doc := parse("", text, open)[0]
	for _, p := range doc.Problems {
		if p.File == "" { // The place is in a text that nobody wrote.
			p.Path, p.Line, p.Column = "", 0, 0
		}
	}
	return doc
}
