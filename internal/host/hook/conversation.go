package hook

import (
	"cmp"
	"strings"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/history"
	"github.com/interlock-pdp/interlock/internal/host/media"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A conversation is made from the entries of one agent's transcript. Who wrote a text, and whether a call ran,
// is told from the fields that Claude Code puts beside the text, which no tool can write.
type conversation struct {
	messages []*v1.Message
	// calls and outcomes are by the model's ID for a call.
	calls    map[string]*v1.ToolCallProposal
	outcomes map[string]outcome
	// running has the ID of each sub-agent in the background by its call, and notified the answers of those that have ended.
	running  map[string]string
	notified []answer
	// said has the texts of each of the model's turns, joined. saying has those of the latest, whose ID is turn.
	said         map[string]bool
	saying, turn string
	// command is the last slash command, such as "/clear".
	command string
	// project is the first working folder, cwd the latest, and dirs has that of each call.
	project, cwd string
	dirs         map[string]string
	// isDelegated means that an agent of Codex or Gemini CLI writes the prompts.
	isDelegated bool
}

func newConversation() *conversation {
	return &conversation{
		calls: map[string]*v1.ToolCallProposal{}, outcomes: map[string]outcome{}, running: map[string]string{}, said: map[string]bool{}, dirs: map[string]string{},
	}
}

func (c *conversation) shows(callID string) bool { return c.calls[callID] != nil }

func (c *conversation) say(role v1.Role, text string) {
	if strings.TrimSpace(text) != "" {
		c.messages = append(c.messages, &v1.Message{Role: role, Text: text})
	}
}

func (c *conversation) outside(text string) { c.messages = append(c.messages, history.Outside(text)) }

// latest returns the last messages, within so many bytes.
func (c *conversation) latest(most int) interlock.History {
	return interlock.Messages(history.Trim(c.messages, most)...)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\ufffd") }

func (c *conversation) add(entry rawjson.Object) {
	c.cwd = cmp.Or(entry.Text("cwd"), c.cwd)
	c.project = cmp.Or(c.project, c.cwd)
	switch kind := entry.Text("type"); kind {
	case "assistant":
		c.addAnswer(entry.Child("message"))
	case "user":
		c.addTurn(entry)
	case "attachment":
		c.addAttachment(entry)
	case "system":
		// The other subtypes are for the screen.
		if entry.Text("subtype") == "local_command" {
			c.addLocal(entry.Text("content"))
		}
	default:
		// An entry with no ID is bookkeeping, and no part of the conversation.
		if entry.Get("uuid") != nil {
			c.outside("[" + kind + "]")
		}
	}
}

func (c *conversation) addAnswer(message rawjson.Object) {
	if id := message.Text("id"); id == "" || id != c.turn {
		c.saying, c.turn = "", id
	}
	for _, b := range blocksOf(message.Get("content")) {
		switch kind := b.Text("type"); kind {
		case "text":
			text := b.Text("text")
			c.say(v1.Role_ROLE_ASSISTANT, text)
			c.saying += "\n" + text
			c.said[strings.TrimSpace(c.saying)] = true
		case "tool_use":
			c.propose(b.Text("id"), b.Text("name"), b.Get("input"), "")
		case "thinking", "redacted_thinking", "server_tool_use":
		default:
			// It may be the result of a tool that the vendor ran.
			c.outside("[" + kind + "]")
		}
	}
}

func (c *conversation) addTurn(entry rawjson.Object) {
	content := entry.Child("message").Get("content")
	blocks := blocksOf(content)
	if blocks == nil {
		c.outside(media.Drop(string(content)))
	}
	for _, b := range blocks {
		switch kind := b.Text("type"); kind {
		case "tool_result":
			c.addResult(entry, b)
		case "text":
			c.addText(entry, b.Text("text"))
		default:
			c.outside("[" + kind + "]")
		}
	}
}

// addResult puts a call just before its result, since the file interleaves parallel ones.
func (c *conversation) addResult(entry, block rawjson.Object) {
	id, content := block.Text("tool_use_id"), block.Get("content")
	call := c.calls[id]
	result := &v1.Message{Role: v1.Role_ROLE_TOOL, CallId: id, Text: resultText(call.GetTool(), content), IsError: block.IsTrue("is_error")}
	ending := v1.Outcome_OUTCOME_OK
	if result.IsError {
		ending = v1.Outcome_OUTCOME_ERROR
	}
	if call.GetTool() == agentTool && !result.IsError {
		c.unframe(entry, result)
	}
	var otherHooks string
	switch {
	case result.IsError && neverRan(entry):
		ending = v1.Outcome_OUTCOME_NOT_EXECUTED
		result.Text, otherHooks = splitRefusal(entry, result.Text)
	case result.IsError && wasInterrupted(entry), result.Text == interlock.Withheld:
		result.Text, result.IsError = "", true
	}
	c.outcomes[id] = outcome{Kind: ending, Result: result.Text}

	if call == nil {
		c.outside(result.Text)
	} else {
		c.messages = append(c.messages, &v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{call}}, result)
	}
	if otherHooks != "" {
		c.outside(otherHooks)
	}
	// A policy that trusts a tool's text has said nothing of its pictures.
	if kind := mediaIn(content); kind != "" {
		c.outside("[" + kind + "]")
	}
	if entry.IsTrue("feedbackTyped") {
		c.addUnmarked(entry.Text("userFeedback"))
	}
}

// neverRan holds if the user, Claude Code's permissions or a hook refused a call. The words of a
// refusal do not show that: a call that is stopped halfway gets them too.
func neverRan(entry rawjson.Object) bool {
	return entry.IsTrue("toolDenialBeforeRun") || entry.Child("permissionDecision").Text("decision") == "reject"
}

func wasInterrupted(entry rawjson.Object) bool {
	return entry.Text("toolDenialKind") == "user-rejected" && entry.Text("toolUseResult") == "User rejected tool use"
}

// splitRefusal returns what may be Interlock's feedback, whose seal the server checks, or else another
// hook's reason, which may quote anything. Claude Code's own words are neither.
func splitRefusal(entry rawjson.Object, text string) (feedback, otherHooks string) {
	decision := entry.Child("permissionDecision")
	hookDenied := decision.Text("source") == "hook"
	hookAsked := !hookDenied && strings.HasPrefix(decision.Text("reasonCode"), "hook:")
	reason := strings.TrimPrefix(text, decision.Child("hookFraming").Text("lead"))
	switch {
	case !hookDenied && !hookAsked, hookAsked && strings.HasPrefix(text, askLead):
		return "", ""
	case rawjson.Parse(rawjson.Value(reason)).Text("blocked_by") == "interlock":
		return reason, ""
	}
	return "", text
}
