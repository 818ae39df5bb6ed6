package store

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRowsTravelAsJSONWithNoEscapeBeyondASCII(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{`\`, "u2028", "\u2028", "\u2029", `"`, "é", "<"})).Draw(t, "parts"), "")
		sent := asJSON([]string{text})
		var back []string
		if err := json.Unmarshal(sent, &back); err != nil || back[0] != text {
			t.Fatalf("%s reads back as %q, %v", sent, back, err)
		}
		if strings.Contains(strings.ReplaceAll(string(sent), `\\`, ""), `\u2`) {
			t.Fatalf("%s has an escape", sent)
		}
	})
}
