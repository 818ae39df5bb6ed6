package author

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/interlock-pdp/interlock/internal/author/internal/notes"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func (d *drafter) write() ([]byte, error) { return notes.Write(d.source(), d.annotate) }

func (d *drafter) annotate(root *yaml.Node) {
	agent, _ := notes.Entry(root, "agent")
	agent.HeadComment = notes.Comment(d.introduction())

	key, tools := notes.Entry(root, "tools")
	if len(d.unused) > 0 {
		key.HeadComment = notes.Comment("Never used, so left out and denied: " + strings.Join(d.unused, ", ") + ".")
	}
	for i, t := range d.tools {
		item := tools.Content[i]
		item.Style = 0
		item.HeadComment = notes.Comment(t.note())
		if key, _ := notes.Entry(item, "trusted"); key != nil {
			key.HeadComment = notes.Comment(t.trustNote())
		}
		if _, parameters := notes.Entry(item, "parameters"); parameters != nil {
			parameters.Style |= yaml.FlowStyle
		}
	}

	key, _ = notes.Entry(root, "budgets")
	key.HeadComment = notes.Comment(d.budgetNote)

	_, constraints := notes.Entry(root, "constraints")
	for i, k := range d.constraints() {
		constraints.Content[i].HeadComment = notes.Comment(k.note)
	}
	for i := 2; i < len(root.Content); i += 2 {
		root.Content[i].HeadComment = "\n" + root.Content[i].HeadComment // A blank line parts the sections.
	}
}

func (d *drafter) introduction() string {
	text := fmt.Sprintf("A draft from %s in %s. Review it before use: it allows what those runs did, and may quote their data.",
		phrase.Count(d.calls, "call"), phrase.Count(len(d.runs), "recorded run"))
	if len(d.refused) > 0 {
		text += fmt.Sprintf("\nIt denies %s that did not fit the declared tools.", phrase.Count(len(d.refused), "further call"))
	}
	return text
}

func (t *tool) note() string {
	effect := "Its name does not show its effect, so it counts as a write."
	if t.verb != "" {
		effect = fmt.Sprintf("Its effect, %s, is guessed from %q.", phrase.Word(t.Effect), t.verb)
	}
	return fmt.Sprintf("%s in %s. %s", phrase.Count(len(t.args), "call"), phrase.Count(t.runs, "run"), effect)
}

func (t *tool) trustNote() string {
	var parts []string
	for _, name := range t.Trusted {
		parts = append(parts, fmt.Sprintf("%s from %s", phrase.Count(t.supplied[name], "value"), name))
	}
	return "Later calls took " + strings.Join(parts, ", ") + ". Keep a field only if outsiders cannot write it."
}
