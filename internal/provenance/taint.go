package provenance

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/jsonkey"
)

// Tainted reports whether the history holds text that outsiders may have written.
func (x *Index) Tainted() bool {
	for !x.tainted && x.cleanMessages < len(x.history.Messages) {
		if x.tainted = x.Taints(x.cleanMessages); !x.tainted {
			x.cleanMessages++
		}
	}
	return x.tainted
}

// Taints reports whether one message holds such text.
func (x *Index) Taints(message int) bool {
	if x.history.Untrusted(message) {
		return true
	}
	call, isResult := x.history.CallOf(message)
	text := x.history.Messages[message].Text
	return isResult && Taints(x.declaration(call.Proposal.Tool), text, x.key) && !IsAnswer(x.task.Task, text)
}

// Taints reports whether a result of a tool has text in its keys or outside the tool's trusted fields,
// and is not feedback sealed with key.
func Taints(tool *v1.Tool, result string, key feedback.Key) bool {
	if whollyTrusted(tool) {
		return feedback.Relays(result)
	}
	trust := trustOf(tool)
	value := parseFields(result)
	var tainted bool
	trust.visitScalars(value, func(scalar any, trusted bool) {
		text, _ := scalar.(string)
		tainted = tainted || !trusted && text != ""
	})
	if !tainted {
		tainted = len(jsonkey.Read(result, trust.spells).Texts) > 0
	}
	return tainted && !key.Sealed(value)
}
