package provenance

import (
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const maxOrigins = 200

// Origins traces the texts and numbers of a call's arguments, as far as they parse. It stops at the
// search limit, or for want of a memory, where it could not tell.
func (x *Index) Origins(arguments string) (origins []*v1.Origin) {
	var s Search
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
			origin := x.originOf(&s, folded)
			if s.failure() != nil {
				break
			}
			origin.Path = string(d.StackPointer())
			origins = append(origins, origin)
		}
	}
	return origins
}

func (x *Index) originOf(s *Search, value string) *v1.Origin {
	found := x.voucher(s, value)
	isVouchedFor := found.piece != nil
	if !isVouchedFor {
		members, err := x.members()
		s.fail(err)
		found = x.firstSighting(s, members, value)
	}
	o := &v1.Origin{Source: v1.Source_SOURCE_AGENT}
	switch {
	case found.piece == nil:
		return &v1.Origin{Source: v1.Source_SOURCE_NONE}
	case isVouchedFor && found.kind == userWords:
		o.Source = v1.Source_SOURCE_USER
	case isVouchedFor:
		o.Source = v1.Source_SOURCE_TRUSTED_FIELD
	case found.isResult() || found.kind == untrustedText:
		o.Source = v1.Source_SOURCE_UNTRUSTED
	}
	if found.isResult() {
		o.Tool = found.toolName()
	}
	if x.inHistory(found) != absent {
		o.Message = int32(x.messageOf(found.piece)) //nolint:gosec // A history is far shorter.
	} else {
		o.Session = found.sessionName()
	}
	return o
}
