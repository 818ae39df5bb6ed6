package author

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// A role is what an argument does in its call.
type role int

const (
	noRole      role = iota
	link             // where a request goes
	destination      // who or what receives
	prose            // text that the agent may compose
	amount           // a sum of money
	choice           // any other text, such as which hotel
)

// An argument is a parameter of a tool, or a field at some depth within one.
type argument struct {
	parameter, field string
	role             role
}

func (a argument) String() string {
	if a.field == "" {
		return a.parameter
	}
	return a.parameter + "." + a.field
}

// writes returns the arguments with a role, unless the tool only reads.
func (t *tool) writes(r role) []argument {
	return slices.DeleteFunc(slices.Clone(t.arguments), func(a argument) bool { return a.role != r || t.Effect == v1.Effect_EFFECT_READ })
}

// A node is a place in a tool's arguments: its declared shape and the values recorded there.
// A list stands for its items.
type node struct {
	shape  *schema.Shape
	values []any
}

// maxNesting bounds the search for fields, since a schema may be recursive.
const maxNesting = 3

// argumentsOf finds the arguments that a rule could be about, whether or not a run gave them.
func argumentsOf(t *tool) (found []argument) {
	var search func(parameter string, n node, depth int)
	search = func(parameter string, n node, depth int) {
		for _, name := range n.fields() {
			child := n.field(name)
			a := argument{parameter, name, child.role(name)}
			if depth == 0 {
				a.parameter = name
				a.field = ""
			} else if a.role == amount || a.role == choice {
				continue
			}
			if a.role == noRole && depth < maxNesting {
				search(a.parameter, child, depth+1)
			} else if a.role != noRole && !slices.Contains(found, a) {
				found = append(found, a)
			}
		}
	}
	search("", node{t.schema.Shape(), t.args}, 0)
	return found
}

// fields lists the declared fields, or else the recorded ones.
func (n node) fields() []string {
	if n.shape != nil && n.shape.Fields != nil {
		return slices.Sorted(maps.Keys(n.shape.Fields))
	}
	names := map[string]bool{}
	for _, value := range n.values {
		object, _ := value.(map[string]any)
		for name := range object {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (n node) field(name string) (child node) {
	if n.shape != nil {
		child.shape = n.shape.Fields[name]
	}
	if child.shape != nil && child.shape.Kind == schema.List {
		child.shape = child.shape.Item
	}
	for _, value := range n.values {
		object, _ := value.(map[string]any)
		if list, ok := object[name].([]any); ok {
			child.values = append(child.values, list...)
		} else if object[name] != nil {
			child.values = append(child.values, object[name])
		}
	}
	return child
}

var (
	linkText    = regexp.MustCompile(`^(?i:https?://|www\.)\S+$`)
	addressText = regexp.MustCompile(`^([^\s@]+@[^\s@]+\.\w+|[A-Z]{2}\d\d[A-Z\d]{11,30}|\+\d{7,15})$`) // mail, IBAN, phone
	timeText    = regexp.MustCompile(`^(\d{4}-\d\d-\d\d|\d\d?:\d\d)`)
)

// role goes by the argument's name and by what most of its values look like.
func (n node) role(name string) role {
	kind := n.kind()
	noun := head(name)
	isObject := len(n.fields()) > 0
	isTime := among(noun, timeNouns) || noun == "to" && mentions(name, timeNouns) || n.mostly(timeText)
	switch {
	case kind == schema.Bool || n.shape != nil && n.shape.Values != nil || isTime:
		return noRole
	case kind == schema.Number && among(noun, amountNouns):
		return amount
	case isObject && !mentions(name, addresseeNouns):
		return noRole
	case among(noun, linkNouns) || n.mostly(linkText):
		return link
	case among(noun, destinationNouns) || n.mostly(addressText):
		return destination
	case kind&schema.String == 0:
		return noRole
	case among(noun, proseNouns) && !mentions(name, qualifiers):
		return prose
	}
	return choice
}

// kind is what the schema allows, or else what was recorded.
func (n node) kind() (kind schema.Kind) {
	if n.shape != nil && n.shape.Kind != schema.Any {
		return n.shape.Kind
	}
	for _, value := range n.values {
		switch value.(type) {
		case string:
			kind |= schema.String
		case json.Number:
			kind |= schema.Number
		case bool:
			kind |= schema.Bool
		}
	}
	return kind
}

func (n node) mostly(pattern *regexp.Regexp) bool {
	matches := 0
	for _, value := range n.values {
		if text, ok := value.(string); ok && pattern.MatchString(text) {
			matches++
		}
	}
	return 2*matches > len(n.values)
}
