package provenance

import (
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const maxOrigins = 200

// Origins traces the texts and numbers of a call's arguments, as far as they parse. It stops at the
// search limit, past which it could not tell.
func (x *Index) Origins(arguments string) (origins []*v1.Origin) {
	var s Search
	texts := make([]string, len(x.history.Messages))
	for i, m := range x.history.Messages {
		texts[i] = whollyOutside(m.Text).text
	}
	d := jsontext.NewDecoder(strings.NewReader(arguments))
	for len(origins) < maxOrigins {
		within, read := d.StackIndex(d.StackDepth())
		token, err := d.ReadToken()
		if err != nil {
			break
		}
		var value foldedText
		switch isName := within == '{' && read%2 == 0; {
		case token.Kind() == '0':
			eachText(json.Number(token.String()), value.add)
		case token.Kind() == '"' && !isName:
			value.add(token.String())
		}
		if folded := strings.TrimSuffix(value.String(), separator); !isBlank(folded) {
			source, message := x.sourceOf(&s, folded, texts)
			if s.exhausted() {
				break
			}
			origins = append(origins, x.describe(string(d.StackPointer()), source, message))
		}
	}
	return origins
}

// sourceOf also returns the message, or -1. texts has each message's loosened text.
func (x *Index) sourceOf(s *Search, value string, texts []string) (v1.Source, int) {
	if i := x.userMessageWith(s, value); i >= 0 {
		return v1.Source_SOURCE_USER, i
	}
	if i := x.trustedResultWith(s, value); i >= 0 {
		return v1.Source_SOURCE_TRUSTED_FIELD, i
	}
	value = loosen(value)
	for i, source := range x.readSources() {
		switch inText := s.stands(value, texts[i]); {
		case inText && (x.history.Messages[i].Role != v1.Role_ROLE_ASSISTANT || x.history.Untrusted(i)):
			return v1.Source_SOURCE_UNTRUSTED, i
		case inText || s.stands(value, source.passed):
			return v1.Source_SOURCE_AGENT, i
		}
	}
	return v1.Source_SOURCE_NONE, -1
}

func (x *Index) describe(path string, source v1.Source, message int) *v1.Origin {
	o := &v1.Origin{Path: path, Source: source, Message: int32(message + 1)} //nolint:gosec // A history is far shorter.
	if message >= 0 {
		if call, isResult := x.history.CallOf(message); isResult {
			o.Tool = x.declaration(call.Proposal.Tool).Name
		}
	}
	return o
}
