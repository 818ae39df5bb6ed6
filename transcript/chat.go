package transcript

// chatMessage converts one message of OpenAI's Chat Completions API.
func (c *converter) chatMessage(m object) {
	m.forbid("parts", "call_id")
	if kind := m.text("type"); kind != "" && kind != "message" {
		c.failf("%.40q is not a message type of this format", kind)
	}
	role := m.required("role")
	if role == "tool" || role == "function" || m.text("tool_call_id") != "" {
		c.result(m.text("tool_call_id"), m.text("name"), c.resultText(m.get("content")), m.flag("is_error"))
	} else {
		c.beginRole(role)
		c.content(m)
		c.say(m.text("refusal"))
		if m.has("audio") {
			c.say("[audio]")
		}
	}
	if m.has("function_call") {
		c.chatFunction("", m.object("function_call"))
	}
	for call := range m.objects("tool_calls") {
		c.chatCall(call)
	}
	// In this format a turn is always one message.
	c.endTurn()
}

func (c *converter) chatCall(call object) {
	id := call.text("id")
	switch {
	case call.has("function"):
		c.chatFunction(id, call.object("function"))
	case call.has("custom"):
		custom := call.object("custom")
		c.call(id, custom.text("name"), custom.wrapped("input"))
	default:
		c.failf(`a tool call needs "function" or "custom"`)
	}
}

func (c *converter) chatFunction(id string, function object) {
	c.call(id, function.text("name"), textOf(function.get("arguments")))
}
