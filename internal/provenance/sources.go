package provenance

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A source is the text of one message, split by what it can do for a value.
type source struct {
	// vouched holds the trusted fields of a result, folded. They count only if the result is ok.
	vouched string
	// passed holds the arguments of the message's calls, loosened.
	passed string
}

func (x *Index) readSources() []source {
	for i := len(x.sources); i < len(x.history.Messages); i++ {
		var s source
		m := x.history.Messages[i]
		call, isResult := x.history.CallOf(i)
		switch {
		case m.Role == v1.Role_ROLE_ASSISTANT:
			var passed looseText
			for _, c := range m.ToolCalls {
				eachText(parseFields(c.Arguments), passed.add)
			}
			s.passed = passed.String()
		case isResult && !x.history.Untrusted(i):
			if tool := x.declaration(call.Proposal.Tool); len(tool.Trusted) > 0 {
				s.vouched = trustedText(tool, m.Text)
			}
		}
		x.sources = append(x.sources, s)
	}
	return x.sources
}

// trustedText returns the folded text of a result's trusted fields.
func trustedText(tool *v1.Tool, result string) string {
	var text foldedText
	if whollyTrusted(tool) {
		eachText(parseFields(result), text.add)
		return text.String()
	}
	trustOf(tool).visitScalars(parseFields(result), func(scalar any, trusted bool) {
		if trusted {
			eachText(scalar, text.add)
		}
	})
	return text.String()
}
