package policy

import (
	"encoding/json"
	"os"
)

// ReadTools returns the policy of an agent that has the tools declared in these files, in any
// form that tools_from takes, and nothing else.
func ReadTools(agent string, files ...string) *Document {
	text, _ := json.Marshal(map[string]any{"agent": agent, toolsFromKey: files}) // Strings always marshal.
	doc := parse("", text, os.ReadFile)[0]
	for _, p := range doc.Problems {
		if p.File == "" { // The place is in a text that nobody wrote.
			p.Path, p.Line, p.Column = "", 0, 0
		}
	}
	return doc
}
