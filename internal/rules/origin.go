package rules

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Trace is what a history shows of one value.
type Trace struct {
	// FromUser and Trusted are the answers of from_user and trusted.
	FromUser, Trusted bool
	// Place is where any other value first stands, such as "the result of read_inbox", or "".
	Place string
}

// Trace looks a value up. Past the search limit, nothing vouches for it.
func (p *Past) Trace(value string) (t Trace) {
	var s search
	if value = fold(value); strings.TrimSpace(value) == "" {
		return t
	}
	t.FromUser = p.fromUser(&s, value)
	if t.Trusted = t.FromUser || p.fromTrustedField(&s, value); !t.Trusted {
		t.Place, _ = p.origin(value)
	}
	return t
}

// origin finds where a folded value first stands, outside what the user or the system wrote.
func (p *Past) origin(value string) (place string, message int) {
	var s search
	value = loosen(value)
	for i, source := range p.readSources() {
		m := p.history.Messages[i]
		call, isResult := p.history.CallOf(i)
		switch inText := wholeExposure(m.Text).holds(&s, value); {
		case inText && isResult:
			return fmt.Sprintf("the result of %.128s", p.declaration(call.Proposal.Tool).Name), i
		case inText && p.history.Untrusted(i):
			return "untrusted text", i
		case inText && m.Role == v1.Role_ROLE_ASSISTANT:
			return "the agent's own words", i
		case s.stands(value, source.passed):
			return "the agent's own call", i
		}
	}
	return "", 0
}

// Begin starts a new constraint, with a full search limit and no doubt.
func (s *Scope) Begin() { s.doubted, s.advice, s.search = "", "", search{} }

// Doubt describes the first value since Begin that from_user, trusted or planted found wanting. It
// gives the argument that holds the value, if one does, and a sentence that does not repeat the value.
func (s *Scope) Doubt() (path, sentence string) {
	if strings.TrimSpace(s.doubted) == "" {
		return "", ""
	}
	subject := "The value "
	if at, ok := locate(s.facts.Args, s.doubted); ok {
		path = string(at)
		subject = "The value in " + path[:min(len(path), 200)] + " "
	}
	subject = strings.ToValidUTF8(subject, "")
	place, message := s.facts.Past.origin(s.doubted)
	if place == "" {
		return path, subject + "stands nowhere in the conversation."
	}
	return path, fmt.Sprintf("%swas first seen in %s, message %d.", subject, place, message+1)
}

// locate finds a scalar in which a folded value stands, and prefers one that is just that value.
func locate(args map[string]any, value string) (path jsontext.Pointer, found bool) {
	var s search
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
			if exact = text.String() == value+separator; exact || !found && s.stands(value, text.String()) {
				path, found = "", true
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
