package policy

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// inlineWidth is roughly the longest list or mapping that Marshal puts on one line.
const inlineWidth = 72

func yamlPlain(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

// yamlString picks the plainest style that reads back as s. The library adds quotes where YAML's
// syntax needs them; the cases here are those where it would change the meaning.
func yamlString(s string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	multiline := strings.Contains(s, "\n")
	switch {
	case strings.ContainsFunc(s, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }),
		multiline && (s[0] == ' ' || s[0] == '\n'):
		n.Style = yaml.DoubleQuotedStyle
	case multiline:
		n.Style = yaml.LiteralStyle
	case plainKind(s) != kindString || s == "<<":
		n.Style = yaml.SingleQuotedStyle
	}
	return n
}

// yamlData writes a JSON value.
func yamlData(n *node) *yaml.Node {
	switch n.kind {
	case kindString:
		return yamlString(n.text)
	case kindList:
		out := &yaml.Node{Kind: yaml.SequenceNode}
		for _, child := range n.items {
			out.Content = append(out.Content, yamlData(child))
		}
		return inlineIfShort(out)
	case kindMapping:
		out := &yaml.Node{Kind: yaml.MappingNode}
		for _, e := range n.entries {
			out.Content = append(out.Content, yamlString(e.key.text), yamlData(e.value))
		}
		return inlineIfShort(out)
	default:
		return yamlPlain(n.text)
	}
}

// inlineIfShort puts a collection on one line if it holds only a few short scalars.
func inlineIfShort(n *yaml.Node) *yaml.Node {
	width := 0
	for _, child := range n.Content {
		width += len(child.Value) + len(", ")
		if child.Kind != yaml.ScalarNode || child.Style == yaml.LiteralStyle || width > inlineWidth {
			return n
		}
	}
	n.Style = yaml.FlowStyle
	return n
}
