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
//
// It applies when the last assistant turn, with only results and attachments after it, has an
// unanswered call with the proposal's tool, in any group, and either its ID or equal arguments. If
// no call of the turn was answered the whole turn goes, and otherwise its unanswered calls do. An
// untrusted turn keeps its text, which must still taint. The input is never changed; with nothing
// to drop it is returned as it is.
func WithoutPending(messages []*v1.Message, proposal *v1.ToolCallProposal) []*v1.Message {
	last := len(messages) - 1
	for last >= 0 && (messages[last].GetRole() == tool || isAttachment(messages[last])) {
		last--
	}
	if last < 0 || !mayBePending(messages[last].GetToolCalls(), messages[last+1:], proposal) {
		return messages
	}
	turn := messages[last]
	answered, unanswered := []*v1.ToolCallProposal(nil), turn.GetToolCalls()
	if last < len(messages)-1 {
		answered, unanswered = splitCalls(NewHistory(messages), last)
	}
	if !includes(unanswered, proposal) {
		return messages
	}
	if len(answered) == 0 && !turn.GetUntrusted() {
		return slices.Concat(messages[:last], messages[last+1:])
	}
	kept := slices.Clone(messages)
	kept[last] = &v1.Message{Role: turn.GetRole(), Text: turn.GetText(), Untrusted: turn.GetUntrusted(), ToolCalls: answered}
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

func splitCalls(h *History, message int) (answered, unanswered []*v1.ToolCallProposal) {
	for _, call := range h.Calls {
		switch {
		case call.Message != message:
		case call.Result == none:
			unanswered = append(unanswered, call.Proposal)
		default:
			answered = append(answered, call.Proposal)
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
