package hook

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// askLead starts the reason of an ask. With nobody to ask, Claude Code gives the model that reason as the call's result.
const askLead = "Interlock: "

// A reply is what a hook writes to its host.
type reply struct {
	Specific specificReply `json:"hookSpecificOutput,omitzero"`
	// Decision and Reason are other hosts'.
	Decision string `json:"decision,omitzero"`
	Reason   string `json:"reason,omitzero"`
	// Notice is shown to the user alone.
	Notice string `json:"systemMessage,omitzero"`
	// Continue ends the model's turn if it is false.
	Continue   *bool  `json:"continue,omitzero"`
	StopReason string `json:"stopReason,omitzero"`
}

type specificReply struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitzero"`
	Reason   string `json:"permissionDecisionReason,omitzero"`
	// Result takes the place of the tool's.
	Result jsontext.Value `json:"updatedToolOutput,omitzero"`
}

func (h *Hook) permission(decision, reason string) reply {
	return reply{Specific: specificReply{Event: h.event.kind(), Decision: decision, Reason: reason}}
}

// write says nothing for an empty reply.
func (h *Hook) write(r reply) error {
	text, err := json.Marshal(r.inTermsOf(h.event.Host), lenient)
	if err != nil || string(text) == "{}" {
		return err
	}
	_, err = h.out.Write(append(text, '\n'))
	return err
}
