package provenance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// longestQuoted bounds outsiders' text in a sentence. More is left out whole, since redaction would miss half a secret.
const longestQuoted = 100

// quoted returns "" for a text that is blank or too long.
func quoted(text string) string {
	if isBlank(text) || len(text) > longestQuoted {
		return ""
	}
	return `"` + phrase.Visible(strings.ReplaceAll(text, `"`, "'")) + `"`
}

// writer says who wrote a folded value that stands in outsiders' text.
func (s sighting) writer(search *Search, value string) string {
	if !s.hasMessages(s.piece) {
		return "an outsider"
	}
	for _, m := range s.layoutOf(s.piece).messages {
		var text looseText
		eachText(m.fields, text.add)
		if sender := quoted(m.senders[0]); sender != "" && search.stands(loosen(value), text.String()) {
			return "the sender " + sender
		}
	}
	return "an outsider"
}

// source names the page or the file that a result is, such as ` for "example.com/a"`, or is "".
func (s sighting) source() string {
	object, _ := parseFields(s.arguments).(map[string]any)
	var sources []string
	for _, value := range object {
		if text, _ := value.(string); strings.ContainsAny(text, "./") && !strings.Contains(text, " ") && quoted(text) != "" {
			sources = append(sources, text)
		}
	}
	if sources == nil {
		return ""
	}
	return fmt.Sprint(" for ", quoted(slices.Min(sources)))
}
