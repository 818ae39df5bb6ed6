// Package notes writes a drafted policy with comments for its reviewer.
package notes

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// Write gives a policy in canonical form as YAML, with the comments that annotate adds. Those may
// hold a model's or an outsider's text, so it reads the result back and refuses one that says anything else.
func Write(source *v1.Policy, annotate func(root *yaml.Node)) ([]byte, error) {
	plain, err := policy.Marshal(source)
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	if err := yaml.Unmarshal(plain, &doc); err != nil {
		return nil, fmt.Errorf("write the draft: %w", err)
	}
	root := doc.Content[0]
	annotate(root)
	text, err := policy.Dump(root)
	if err != nil {
		return nil, fmt.Errorf("write the draft: %w", err)
	}
	if docs := policy.Parse("", text); len(docs) != 1 || !proto.Equal(docs[0].Policy, source) {
		return nil, errors.New("write the draft: the text does not read back as the policy that was checked")
	}
	return text, nil
}

// Entry returns nil if a mapping lacks the key.
func Entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// Comment wraps paragraphs, and escapes whatever could end a comment or hide in one.
func Comment(text string) string {
	const width = 110
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := "#"
		for word := range strings.FieldsSeq(paragraph) {
			if strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				word = strconv.QuoteToGraphic(word)
			}
			if len(line) > 1 && len(line)+len(word) >= width {
				lines = append(lines, line)
				line = "#"
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
