package hook

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/paths"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/shell"
)

// addCodex takes a line of Codex's session file, which has both what the model read and what the user saw.
// Calls get the names and the arguments that Codex gives its hooks.
func (c *conversation) addCodex(entry rawjson.Object) {
	payload := entry.Child("payload")
	switch entry.Text("type") + " " + payload.Text("type") {
	case "session_meta ":
		c.project, c.cwd = cmp.Or(c.project, payload.Text("cwd")), payload.Text("cwd")
		c.isDelegated = c.isDelegated || payload.Child("source").Get("subagent") != nil
	case "turn_context ":
		c.cwd = cmp.Or(payload.Text("cwd"), c.cwd)
	case "compacted ":
		c.outside(cmp.Or(payload.Text("message"), "[summary]"))
	case "event_msg user_message":
		c.addTyped(payload.Text("message"), len(payload.List("images")) > 0)
	case "event_msg item_completed":
		c.addCodexItem(payload.Child("item"))
	case "response_item message":
		if payload.Text("role") == "assistant" {
			c.say(v1.Role_ROLE_ASSISTANT, textOfParts(payload.List("content")))
		}
	case "response_item function_call", "response_item custom_tool_call":
		c.addCodexCall(payload)
	case "response_item function_call_output", "response_item custom_tool_call_output":
		c.answer(payload.Text("call_id"), cmp.Or(payload.Text("output"), textOfParts(payload.List("output"))), false)
	case "response_item web_search_call":
		c.outside("[web search]")
	}
}

func textOfParts(parts []rawjson.Value) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = rawjson.Parse(part).Text("text")
	}
	return strings.Join(texts, "\n")
}

// addTyped takes a prompt from a host that marks no paste.
func (c *conversation) addTyped(text string, hasMedia bool) {
	if c.isDelegated {
		c.outside(text)
	} else {
		c.addUnmarked(text)
	}
	if hasMedia {
		c.outside("[image]")
	}
}

func (c *conversation) propose(id, tool string, arguments rawjson.Value, cwd string) {
	c.calls[id] = &v1.ToolCallProposal{Tool: tool, Arguments: valid(string(arguments)), CallId: id}
	c.dirs[id] = (paths.Place{Cwd: c.cwd}).In(cwd).Cwd
}

// answer adds a call with its result. Interlock's own refusal is known by its seal.
func (c *conversation) answer(id, text string, hasFailed bool) {
	call := c.calls[id]
	if call == nil {
		c.outside(text)
		return
	}
	if start := strings.Index(text, `{"blocked_by":`); start >= 0 && strings.HasPrefix(text, "Command blocked by PreToolUse hook: ") {
		var feedback rawjson.Value
		if json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader(text[start:])), &feedback) == nil {
			text, hasFailed = string(feedback), true
		}
	}
	c.messages = append(c.messages,
		&v1.Message{Role: v1.Role_ROLE_ASSISTANT, ToolCalls: []*v1.ToolCallProposal{call}},
		&v1.Message{Role: v1.Role_ROLE_TOOL, CallId: id, Text: text, IsError: hasFailed})
}

func asCommand(text string) rawjson.Value { return rawjson.Encode(map[string]string{"command": text}) }

func (c *conversation) addCodexCall(item rawjson.Object) {
	id, name, text := item.Text("call_id"), item.Text("name"), item.Text("arguments")
	switch arguments := rawjson.Parse(rawjson.Value(text)); name {
	case "exec": // The calls of its program have entries of their own.
	case "apply_patch":
		c.propose(id, name, asCommand(cmp.Or(item.Text("input"), arguments.Text("input"))), "")
	case "exec_command", "shell", "shell_command":
		c.propose(id, "Bash", asCommand(cmp.Or(arguments.Text("cmd"), arguments.Text("command"), lineOf(arguments.List("command")))), arguments.Text("workdir"))
	default:
		if namespace := item.Text("namespace"); strings.HasPrefix(namespace, "mcp__") {
			name = strings.TrimSuffix(namespace, "__") + "__" + name
		}
		c.propose(id, name, rawjson.Value(cmp.Or(text, string(asCommand(item.Text("input"))))), "")
	}
}

// lineOf returns the script that some words give to a shell, or else the words as a line.
func lineOf(words []rawjson.Value) string {
	if len(words) == 3 && slices.Contains([]string{"-c", "-lc"}, rawjson.Unquote(words[1])) && strings.HasSuffix(rawjson.Unquote(words[0]), "sh") {
		return rawjson.Unquote(words[2])
	}
	quoted := make([]string, len(words))
	for i, w := range words {
		quoted[i] = shell.Quote(rawjson.Unquote(w))
	}
	return strings.Join(quoted, " ")
}

func (c *conversation) addCodexItem(item rawjson.Object) {
	id := item.Text("id")
	switch kind := item.Text("type"); {
	case kind == "UserMessage":
		content := item.List("content")
		c.addTyped(textOfParts(content), slices.ContainsFunc(content, func(part rawjson.Value) bool { return rawjson.Parse(part).Text("type") != "text" }))
		return
	case c.calls[id] != nil: // The model made the call itself.
		return
	case kind == "CommandExecution" && item.Text("source") == "user_shell":
		c.outside(item.Text("aggregated_output"))
		return
	case kind == "CommandExecution":
		dir := item.Text("cwd")
		if link, err := url.Parse(dir); err == nil && link.Scheme == "file" {
			dir = link.Path
		}
		c.propose(id, "Bash", asCommand(lineOf(item.List("command"))), dir)
	case kind == "FileChange":
		c.propose(id, "apply_patch", asCommand(patchOf(item.Child("changes"))), "")
	case kind == "McpToolCall":
		c.propose(id, "mcp__"+item.Text("server")+"__"+item.Text("tool"), item.Get("arguments"), "")
	default:
		return
	}
	c.answer(id, cmp.Or(item.Text("aggregated_output"), item.Text("stdout"), textOfParts(item.Child("result").List("content"))), item.Text("status") != "completed")
}

// patchOf names the files of a patch that Codex has kept only as changes.
func patchOf(changes rawjson.Object) string {
	patch := "*** Begin Patch\n"
	for _, m := range changes {
		change := rawjson.Parse(m.Value)
		patch += "*** " + cmp.Or(map[string]string{"add": "Add", "delete": "Delete"}[change.Text("type")], "Update") + " File: " + m.Name + "\n"
		if to := change.Text("move_path"); to != "" {
			patch += "*** Move to: " + to + "\n"
		}
	}
	return patch + "*** End Patch"
}
