package hook

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/host/media"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// addAttachment takes what Claude Code adds to a turn. Its kind leads the text, so that a record shows what tainted a session.
func (c *conversation) addAttachment(entry rawjson.Object) {
	attachment := entry.Child("attachment")
	switch kind := attachment.Text("type"); {
	case kind == "queued_command" && isUsersMessage(attachment) && !entry.IsTrue("isSidechain"):
		c.addQueued(attachment.Get("prompt"))
	case kind == "queued_command" && c.addNotification(attachment.Child("origin"), attachment.Text("prompt")):
	case !isRoutine(attachment):
		c.outside("[" + kind + "]\n" + shown(entry))
	}
}

// isUsersMessage tells a message that was sent during a turn from a task's notification or another agent's message.
func isUsersMessage(queued rawjson.Object) bool {
	origin := queued.Child("origin").Text("kind")
	return queued.Text("commandMode") == "prompt" && !queued.IsTrue("isMeta") && (origin == "human" || origin == "" && queued.IsTrue("hostsOwnTurn"))
}

func (c *conversation) addQueued(prompt rawjson.Value) {
	for _, b := range blocksOf(prompt) {
		if kind := b.Text("type"); kind == "text" {
			c.addPrompt(b.Text("text"))
		} else {
			c.outside("[" + kind + "]")
		}
	}
}

// shown returns an attachment as the model was given it, or as it is stored if the entry does not say.
func shown(entry rawjson.Object) string {
	var texts []string
	for _, part := range entry.List("rendered") {
		texts = append(texts, resultText("", rawjson.Parse(part).Get("content")))
	}
	if texts == nil {
		return media.Drop(string(entry.Get("attachment")))
	}
	return strings.Join(texts, "\n")
}

// isRoutine holds if an attachment has only Claude Code's own words and what the operator has installed,
// or is not shown to the model. Such text neither taints nor vouches.
func isRoutine(attachment rawjson.Object) bool {
	switch attachment.Text("type") {
	case "environment", "model", "date", "date_change", "prompt_snapshot", "remote_session_change", "output_style", "output_style_instructions",
		"agent_listing_delta", "skill_listing", "command_permissions", "agent_mention", "ultrathink_effort",
		"auto_mode", "auto_mode_rules", "auto_mode_exit", "plan_mode", "plan_mode_exit", "plan_mode_reentry",
		"silent_turn_reminder", "total_tokens_reminder", "token_usage", "output_token_usage", "budget_usd",
		"hook_system_message", "hook_non_blocking_error", "hook_error_during_execution", "hook_cancelled", "hook_permission_decision":
		return true
	case "hook_success", "todo_reminder", "task_reminder":
		return slices.Contains([]string{"", `""`, "[]"}, string(attachment.Get("content")))
	case "instructions":
		// The other type is the memory that a model wrote in earlier sessions, from whatever it had read.
		return every(attachment.List("files"), func(file rawjson.Object) bool {
			return slices.Contains([]string{"Managed", "User", "Project", "Local"}, file.Text("type"))
		})
	case "session_context":
		// Its git status has the subjects of anyone's commits.
		return len(attachment.Child("context").Without("userEmail")) == 0
	case "deferred_tools_delta":
		// It names tools, and quotes the error of each MCP server that did not start.
		return every(attachment.List("failedMcpServers"), func(server rawjson.Object) bool {
			return slices.Contains([]string{"", "Connection closed"}, server.Text("error"))
		})
	case "deferred_tools_record":
		return every(attachment.List("entries"), func(tool rawjson.Object) bool { return !isMCP(tool.Text("name")) })
	}
	return false
}

func every(items []rawjson.Value, holds func(rawjson.Object) bool) bool {
	return !slices.ContainsFunc(items, func(item rawjson.Value) bool { return !holds(rawjson.Parse(item)) })
}
