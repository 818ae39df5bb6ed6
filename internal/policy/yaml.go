package policy

import (
	"fmt"

	"go.yaml.in/yaml/v4"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// builder turns the YAML library's nodes into ours. An alias shares its anchor's node and is
// charged that node's size, so a file that would expand without bound is refused unexpanded.
type builder struct {
	at       cursor
	growth   *allowance
	anchored map[*yaml.Node]*node // finished nodes only
	fault    *v1.Problem          // the document cannot be used at all
}

func (b *builder) build(y *yaml.Node, depth int) *node {
	b.at.seek(y.Line, y.Column)
	if depth > maxDepth || b.fault != nil {
		return b.refuse(tooDeep)
	}
	var n *node
	switch y.Kind {
	case yaml.AliasNode:
		return b.alias(y, depth)
	case yaml.MappingNode:
		n = b.mapping(y, depth)
	case yaml.SequenceNode:
		n = newNode(b.at, kindList, "")
		for _, item := range y.Content {
			n.addItem(b.build(item, depth+1))
		}
	default:
		n = b.scalar(y)
	}
	// `require: !tainted` is a tag on an empty value, and `require: ! x` is just x. Reading
	// either as YAML does would turn a rule into its opposite.
	tagged := y.Tag == "!" || y.Style&yaml.TaggedStyle != 0
	if tagged && (y.Tag != "!!str" || y.Kind != yaml.ScalarNode) {
		n = newNode(n.at, kindFault, fmt.Sprintf(
			"YAML reads %s as a tag; a value that starts with ! must be put in quotes", quote(y.Tag)))
	}
	if y.Anchor != "" {
		b.anchored[y] = n
	}
	return n
}

var tooDeep = fmt.Sprintf("values are nested more than %d levels deep", maxDepth)

func (b *builder) refuse(message string) *node {
	if b.fault == nil {
		b.fault = b.at.problem(message)
	}
	return newNode(b.at, kindFault, message)
}

func (b *builder) scalar(y *yaml.Node) *node {
	n := newNode(b.at, kindString, y.Value)
	switch {
	case y.Style&yaml.SingleQuotedStyle != 0:
		n.style = styleSingle
	case y.Style&yaml.DoubleQuotedStyle != 0:
		n.style = styleDouble
	case y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		n.style = styleBlock
	case y.Style&yaml.TaggedStyle == 0:
		n.kind = plainKind(y.Value)
	}
	return n
}

func (b *builder) alias(y *yaml.Node, depth int) *node {
	target := b.anchored[y.Alias]
	switch {
	case target == nil:
		return b.refuse(fmt.Sprintf("the alias %s is inside the value that it names", quote("*"+y.Value)))
	case depth+target.height > maxDepth:
		return b.refuse(tooDeep)
	case !b.growth.spend(target.size):
		return b.refuse(fmt.Sprintf("aliases expand to more than %d MiB", maxGrowth>>20))
	}
	return target
}

func (b *builder) mapping(y *yaml.Node, depth int) *node {
	n := newNode(b.at, kindMapping, "")
	var merged *node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, value := b.build(y.Content[i], depth+1), b.build(y.Content[i+1], depth+1)
		switch {
		case key.text != "<<" || key.style != stylePlain:
			n.addEntry(key, value)
		case merged != nil:
			n.addEntry(newNode(key.at, kindFault, "the merge key << is repeated; give it a list, as in <<: [*a, *b]"), value)
		default:
			merged = value
		}
	}
	if merged != nil {
		merge(n, merged)
	}
	return n
}

// merge gives n the keys that it lacks from a mapping or a list of them. Earlier ones win.
func merge(n, from *node) {
	sources := []*node{from}
	if from.kind == kindList {
		sources = from.items
	}
	has := map[string]bool{}
	noted := 0
	for _, src := range sources {
		if src.kind != kindMapping {
			n.addEntry(newNode(src.at, kindFault, "the merge key << takes a mapping or a list of mappings"), src)
			continue
		}
		for ; noted < len(n.entries); noted++ {
			has[n.entries[noted].key.text] = true
		}
		for _, e := range src.entries {
			if !has[e.key.text] {
				n.addEntry(e.key, e.value)
			}
		}
	}
}
