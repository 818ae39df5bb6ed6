package author

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/policy"
)

// write gives the draft as YAML with comments. Recordings hold outsiders' text, so it reads the
// result back and refuses one that says anything else.
func (d *drafter) write() ([]byte, error) {
	source := d.source()
	plain, err := policy.Marshal(source)
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(plain, &doc); err != nil {
		return nil, fmt.Errorf("write the draft: %w", err)
	}
	root := doc.Content[0]
	d.annotate(root)
	text, err := yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
	if err != nil {
		return nil, fmt.Errorf("write the draft: %w", err)
	}
	if docs := policy.Parse("", text); len(docs) != 1 || !proto.Equal(docs[0].Policy, source) {
		return nil, errors.New("write the draft: the text does not read back as the policy that was checked")
	}
	return text, nil
}

func (d *drafter) annotate(root *yaml.Node) {
	agent, _ := entry(root, "agent")
	agent.HeadComment = comment(d.introduction())

	key, tools := entry(root, "tools")
	if len(d.unused) > 0 {
		key.HeadComment = comment("Never used, so left out and denied: " + strings.Join(d.unused, ", ") + ".")
	}
	for i, t := range d.tools {
		item := tools.Content[i]
		item.Style, item.HeadComment = 0, comment(t.note())
		if key, _ := entry(item, "trusted"); key != nil {
			key.HeadComment = comment(t.trustNote())
		}
		if _, parameters := entry(item, "parameters"); parameters != nil {
			parameters.Style |= yaml.FlowStyle
		}
	}

	key, _ = entry(root, "budgets")
	key.HeadComment = comment(d.budgetNote)

	_, constraints := entry(root, "constraints")
	for i, k := range d.constraints() {
		constraints.Content[i].HeadComment = comment(k.note)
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

// entry returns nil if a mapping lacks the key.
func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// comment wraps paragraphs, and escapes whatever could end a comment or hide in one.
func comment(text string) string {
	const width = 110
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := "#"
		for word := range strings.FieldsSeq(paragraph) {
			if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				word = strconv.QuoteToGraphic(word)
			}
			if len(line) > 1 && len(line)+len(word) >= width {
				lines, line = append(lines, line), "#"
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
