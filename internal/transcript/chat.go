package transcript

// chatMessage converts one message of OpenAI's Chat Completions API.
func (c *converter) chatMessage(m object) {
	m.forbid("parts", "call_id")
	if kind := m.text("type"); kind != "" && kind != "message" {
		c.failf("%.40q is not a message type of this format", kind)
	}
	role := m.required("role")
	if role == "tool" || role == "function" || m.text("tool_call_id") != "" {
		out := c.output(m.get("content"))
		out.attachments = append(out.attachments, chatAttachments(m)...)
		c.result(m.text("tool_call_id"), openAIName(m), out, outcomeOf(m))
	} else {
		c.beginRole(role)
		c.chatSpeech(m)
	}
	if m.has("function_call") {
		function := m.object("function_call")
		c.call("", openAIName(function), textOf(function.get("arguments")))
	}
	for call := range m.objects("tool_calls") {
		c.chatCall(call)
	}
	// In this format a turn is always one message.
	c.endTurn()
}

// chatSources are the members in which OpenAI's search models, and those of compatible servers, tell what they read.
var chatSources = []string{"annotations", "citations", "search_results", "web_search_results", "executed_tools"}

func (c *converter) chatSpeech(m object) {
	c.content(m)
	c.say(m.text("refusal"))
	if m.has("audio") {
		c.sound("[audio]")
	}
	for _, placeholder := range chatAttachments(m) {
		c.picture(placeholder)
	}
	c.cite(m, chatSources...)
	for _, name := range []string{"provider_specific_fields", "context"} { // LiteLLM's, and Azure's
		for _, more := range c.records(m.get(name)) {
			c.cite(more, chatSources...)
		}
	}
}

// chatAttachments has placeholders for what compatible servers, such as Ollama, take beside a message's content.
func chatAttachments(m object) (placeholders []string) {
	if m.holds("images") {
		placeholders = append(placeholders, "[image]")
	}
	if m.holds("attachments") {
		placeholders = append(placeholders, "[file]")
	}
	return placeholders
}

func (c *converter) chatCall(call object) {
	id := call.text("id")
	switch {
	case call.has("function"):
		function := call.object("function")
		c.call(id, chatName(call, function), textOf(function.get("arguments")))
	case call.has("custom"):
		custom := call.object("custom")
		c.call(id, chatName(call, custom), custom.wrapped("input"))
	default:
		c.failf(`a tool call needs "function" or "custom"`)
	}
}

// chatName takes the namespace from beside the name, or else from the call around it.
func chatName(call, named object) string {
	if name, namespace := named.text("name"), call.text("namespace"); !named.holds("namespace") && namespace != "" && namespace != name {
		return qualified(namespace, name)
	}
	return openAIName(named)
}
