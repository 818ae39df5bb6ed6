package rules

import (
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/jsonkey"
)

// Tainted reports whether the history holds text that outsiders may have written.
func (p *Past) Tainted() bool {
	for ; !p.tainted && p.taintSeen < len(p.history.Messages); p.taintSeen++ {
		p.tainted = p.Taints(p.taintSeen)
	}
	return p.tainted
}

// Taints reports whether one message holds such text.
func (p *Past) Taints(message int) bool {
	call, isResult := p.history.CallOf(message)
	return p.history.Untrusted(message) || isResult && Taints(p.declaration(call.Proposal.Tool), p.history.Messages[message].Text, p.key)
}

// Taints reports whether a result of a tool has text in its keys or outside the tool's trusted fields,
// and is not feedback sealed with key.
func Taints(tool *v1.Tool, result string, key feedback.Key) bool {
	if whollyTrusted(tool) {
		return false
	}
	trust, value, tainted := trustOf(tool), parseFields(result), false
	trust.visitScalars(value, func(scalar any, trusted bool) {
		text, _ := scalar.(string)
		tainted = tainted || !trusted && text != ""
	})
	if !tainted {
		tainted = len(jsonkey.Read(result, trust.spells).Texts) > 0
	}
	return tainted && !key.Sealed(value)
}

// parseFields takes a result with a repeated key for plain text. The model reads both values,
// and a parser keeps one.
func parseFields(result string) any {
	if !jsontext.Value(result).IsValid() {
		return result
	}
	return parseResult(result)
}
