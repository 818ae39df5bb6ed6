package provenance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A Trace is what a history shows of one value.
type Trace struct {
	// FromUser and Trusted are the answers of the methods of those names.
	FromUser, Trusted bool
	// Place is where any other value first stands, such as "the result of read_inbox", or "".
	Place string
}

// Trace looks a value up. Past the search limit, nothing vouches for it.
func (x *Index) Trace(value string) (t Trace) {
	var s Search
	value = textform.Fold(value)
	if isBlank(value) {
		return t
	}
	t.FromUser = x.fromUser(&s, value)
	t.Trusted = t.FromUser || x.fromTrustedField(&s, value)
	if !t.Trusted {
		t.Place, _ = x.origin(value)
	}
	return t
}

// origin finds where a folded value first stands, outside what the user or the system wrote.
func (x *Index) origin(value string) (place string, message int) {
	var s Search
	value = loosen(value)
	for i, source := range x.readSources() {
		m := x.history.Messages[i]
		call, isResult := x.history.CallOf(i)
		switch inText := whollyOutside(m.Text).holds(&s, value); {
		case inText && isResult:
			return fmt.Sprintf("the result of %.128s", x.declaration(call.Proposal.Tool).Name), i
		case inText && x.history.Untrusted(i):
			return "untrusted text", i
		case inText && m.Role == v1.Role_ROLE_ASSISTANT:
			return "the agent's own words", i
		case s.stands(value, source.passed):
			return "the agent's own call", i
		}
	}
	return "", 0
}

// Doubt says where the value that an Answer sought came from. It gives the argument that holds the
// value, if one does, and a sentence that does not repeat the value.
func (x *Index) Doubt(args map[string]any, sought string) (path, sentence string) {
	if isBlank(sought) {
		return "", ""
	}
	subject := "The value "
	if at, ok := locate(args, sought); ok {
		path = string(at)
		subject = "The value in " + path[:min(len(path), 200)] + " "
	}
	subject = strings.ToValidUTF8(subject, "")
	place, message := x.origin(sought)
	if place == "" {
		return path, subject + "stands nowhere in the conversation."
	}
	return path, fmt.Sprintf("%swas first seen in %s, message %d.", subject, place, message+1)
}

// locate finds a scalar in which a folded value stands, and prefers one that is just that value.
func locate(args map[string]any, value string) (path jsontext.Pointer, found bool) {
	var s Search
	var steps []string
	var visit func(node any) (exact bool)
	within := func(step string, node any) bool {
		steps = append(steps, step)
		defer func() { steps = steps[:len(steps)-1] }()
		return visit(node)
	}
	visit = func(node any) (exact bool) {
		switch v := node.(type) {
		case map[string]any:
			return slices.ContainsFunc(slices.Sorted(maps.Keys(v)), func(key string) bool { return within(key, v[key]) })
		case []any:
			for i, item := range v {
				if within(strconv.Itoa(i), item) {
					return true
				}
			}
		case string, json.Number:
			var text foldedText
			eachText(v, text.add)
			exact = text.String() == value+separator
			if exact || !found && s.stands(value, text.String()) {
				found = true
				path = ""
				for _, step := range steps {
					path = path.AppendToken(step)
				}
			}
		}
		return exact
	}
	visit(args)
	return path, found
}
