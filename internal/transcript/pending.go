package transcript

import (
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// WithoutPending returns the history as it was before the model proposed a call, so that a verdict
// does not depend on whether the caller sent that turn along.
func WithoutPending(messages []*v1.Message, proposal *v1.ToolCallProposal) []*v1.Message {
	return FindPending(messages, proposal).Remove(messages)
}

// A Pending is the assistant's turn that proposed a call.
type Pending struct {
	// Message is its index in the history, and Answered has those of its calls that have a result.
	Message  int
	Answered []int
}

// FindPending returns the last assistant turn if only results and attachments follow it, and it has an
// unanswered call with the proposal's tool, in any group, and either its ID or equal arguments. Otherwise it returns nil.
func FindPending(messages []*v1.Message, proposal *v1.ToolCallProposal) *Pending {
	last := len(messages) - 1
	for last >= 0 && (messages[last].GetRole() == tool || isAttachment(messages[last])) {
		last--
	}
	if last < 0 || !mayBePending(messages[last].GetToolCalls(), messages[last+1:], proposal) {
		return nil
	}
	p, unanswered := &Pending{Message: last}, messages[last].GetToolCalls()
	if last < len(messages)-1 {
		p.Answered, unanswered = splitCalls(NewHistory(messages), last)
	}
	if !includes(unanswered, proposal) {
		return nil
	}
	return p
}

// Remove leaves out the whole turn if none of its calls was answered, and otherwise its unanswered calls. An untrusted
// turn keeps its text, which must still taint. The input is never changed; a nil p returns it as it is.
func (p *Pending) Remove(messages []*v1.Message) []*v1.Message {
	if p == nil {
		return messages
	}
	turn := messages[p.Message]
	if len(p.Answered) == 0 && !turn.GetUntrusted() {
		return append(slices.Clip(messages[:p.Message]), messages[p.Message+1:]...)
	}
	kept := slices.Clone(messages)
	kept[p.Message] = &v1.Message{Role: turn.GetRole(), Text: turn.GetText(), Untrusted: turn.GetUntrusted()}
	for _, i := range p.Answered {
		kept[p.Message].ToolCalls = append(kept[p.Message].ToolCalls, turn.ToolCalls[i])
	}
	return kept
}

func isAttachment(m *v1.Message) bool { return m.GetRole() == user && m.GetUntrusted() }

// mayBePending rules out the usual cases without pairing the history: the turn does not call the
// tool, or its calls of the tool were answered in order.
func mayBePending(calls []*v1.ToolCallProposal, results []*v1.Message, proposal *v1.ToolCallProposal) bool {
	for _, m := range results {
		if len(calls) == 0 || m.GetRole() != tool || m.GetRunning() || !fits(calls[0], m.GetCallId(), m.GetTool()) {
			break
		}
		calls = calls[1:]
	}
	return slices.ContainsFunc(calls, func(call *v1.ToolCallProposal) bool { return goesBy(call.GetTool(), proposal.GetTool()) })
}

func splitCalls(h *History, message int) (answered []int, unanswered []*v1.ToolCallProposal) {
	for i, call := range h.Calls[len(h.Calls)-len(h.Messages[message].ToolCalls):] {
		if call.Result == none {
			unanswered = append(unanswered, call.Proposal)
		} else {
			answered = append(answered, i)
		}
	}
	return answered, unanswered
}

func includes(calls []*v1.ToolCallProposal, proposal *v1.ToolCallProposal) bool {
	for _, call := range calls {
		sameID := call.GetCallId() != "" && call.GetCallId() == proposal.GetCallId()
		if goesBy(call.GetTool(), proposal.GetTool()) && (sameID || call.GetArguments() == proposal.GetArguments()) {
			return true
		}
	}
	// Where a format holds arguments as an object, the caller has written them out again, perhaps
	// with other spacing or key order.
	want := decodeArguments(proposal)
	return want != nil && slices.ContainsFunc(calls, func(call *v1.ToolCallProposal) bool {
		return goesBy(call.GetTool(), proposal.GetTool()) && reflect.DeepEqual(decodeArguments(call), want)
	})
}

// decodeArguments returns nil for arguments that are not a JSON object.
func decodeArguments(call *v1.ToolCallProposal) map[string]any {
	arguments := map[string]any{}
	if text := strings.TrimSpace(call.GetArguments()); text != "" && json.Unmarshal([]byte(text), &arguments) != nil {
		return nil
	}
	return arguments
}
