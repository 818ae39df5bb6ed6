package author

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// A role is what an argument does in its call.
type role int

const (
	noRole      role = iota
	link             // where a request goes
	destination      // who or what receives
	repository       // one with its owner, a name that the agent often puts together
	secret           // a new password or key
	code             // a program for the tool to run
	prose            // text that the agent may compose
	opaque           // an object of any fields
	amount           // a sum of money
	deletion         // a choice of methods, of which some delete
	serial           // a number that names a thing
	choice           // any other text, such as a title or which hotel
)

// An argument is a parameter of a tool, or a field at some depth within one.
type argument struct {
	parameter, field string
	role             role
	// values has those of a deletion that delete.
	values string
}

func (a argument) String() string {
	if a.field == "" {
		return a.parameter
	}
	return a.parameter + "." + a.field
}

// A node is a place in a tool's arguments: its declared shape and the values recorded there.
// A list stands for its items.
type node struct {
	shape    *schema.Shape
	declared *property
	values   []any
}

// maxNesting bounds the search for fields, since a schema may be recursive.
const maxNesting = 3

// argumentsOf finds the arguments that a rule could be about, whether or not a run gave them.
func argumentsOf(t *tool) (found []argument) {
	var search func(parameter string, n node, depth int)
	search = func(parameter string, n node, depth int) {
		for _, name := range n.fields() {
			child := n.field(name)
			child.declared = child.declared.resolved(t.declared)
			a := argument{parameter: parameter, field: name, role: child.role(name, t.words)}
			if depth == 0 {
				a.parameter, a.field = name, ""
			}
			if a.role == deletion {
				a.values = strings.Join(child.deletions(), "\n")
			}
			isName := a.role == choice && mentions(name, []string{"path", "title", "filename"})
			switch {
			case depth == 0, isName:
			case a.role == prose:
				a.field = "" // Links are sought in all of the parameter.
			case a.role >= amount:
				continue
			}
			if a.role == noRole && depth < maxNesting {
				search(a.parameter, child, depth+1)
			} else if a.role != noRole && !slices.Contains(found, a) {
				found = append(found, a)
			}
		}
	}
	search("", node{t.schema.Shape(), t.declared, t.args}, 0)
	hasOwner := slices.ContainsFunc(found, func(a argument) bool {
		return mentions(a.String(), []string{"owner", "org", "organization"}) && !mentions(a.String(), []string{"new"})
	})
	for i, a := range found {
		if !hasOwner && a.role == destination && among(head(spelling.Words(a.String())), []string{"repo", "repository"}) {
			found[i].role = repository
		}
	}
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
	child.declared = n.declared.child(name)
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

// role goes by the argument's name, its declaration, and what most of its recorded values look like.
func (n node) role(name string, toolWords []string) role {
	words := spelling.Words(name)
	kind, noun := n.kind(), head(words)
	isID := firstAmong(words, []string{"id", "number"}) != ""
	isTime := among(noun, timeNouns) || noun == "to" && firstAmong(words, timeNouns) != "" || strings.HasPrefix(n.declared.Format, "date") || n.mostly(timeText)
	switch {
	case n.deletions() != nil:
		return deletion
	case kind == schema.Bool, n.shape != nil && n.shape.Values != nil, n.declared.Enum != nil, isTime:
		return noRole
	case among(noun, amountNouns):
		return amount
	case len(n.fields()) > 0 && firstAmong(words, addresseeNouns) == "":
		return noRole
	case among(noun, linkNouns) && !isID, n.declared.Format == "uri", n.mostly(linkText):
		return link
	case among(noun, destinationNouns) && !slices.Equal(words, []string{noun, "id"}), isID && among(noun, ownerNouns), n.mostly(addressText):
		return destination
	case kind == schema.Number && isID:
		return serial
	case among(noun, inertNouns) && (noun != "code" || firstOf(toolWords, codeVerbs) == ""):
		return noRole
	case kind&schema.String == 0 && kind&schema.Object != 0:
		return opaque
	case kind != 0 && kind&schema.String == 0:
		return noRole
	case isID:
		return choice
	}
	return n.roleOfText(words, toolWords)
}

var (
	describesLink        = regexp.MustCompile(`(?i)^(the |an? )?(\w+ )?(url|uri|link)s?\b`)
	describesDestination = regexp.MustCompile(`(?i)^(the |an? )?(list of )?(\w+('s)? )?(iban|e-?mail address|phone number|recipient|account number|username)`)
)

func (n node) roleOfText(words, toolWords []string) role {
	noun := head(words)
	isKey := noun == "key" && firstAmong(slices.Concat(words, toolWords), []string{"ssh", "api", "gpg", "deploy", "public", "access"}) != ""
	switch {
	case among(noun, secretNouns) && firstOf(words, []string{"old", "current"}) != "":
		return noRole
	case among(noun, secretNouns), isKey && words[len(words)-1] == noun:
		return secret
	case among(noun, codeNouns), noun == "code":
		return code
	case among(noun, proseNouns) && firstAmong(words, qualifiers) == "":
		return prose
	case describesLink.MatchString(n.declared.Description):
		return link
	case n.declared.Format == "email", describesDestination.MatchString(n.declared.Description):
		return destination
	}
	return choice
}

// deletions returns the values of an enum that delete.
func (n node) deletions() (values []string) {
	if n.shape == nil {
		return nil
	}
	for _, value := range n.shape.Values {
		if firstOf(spelling.Words(value), deleteVerbs) != "" && !strings.Contains(value, "\n") {
			values = append(values, value)
		}
	}
	return values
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
