package transcript

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// anthropicMessage converts one message of Anthropic's Messages API.
func (c *converter) anthropicMessage(m object) {
	m.forbid("parts", "tool_calls", "tool_call_id", "function_call", "call_id")
	if kind := m.text("type"); kind != "" && kind != "message" {
		c.failf("%.40q is not a message type of this format", kind)
	}
	c.beginRole(m.required("role"))
	if !m.has("content") {
		c.failf(`"content" is required`)
	}
	c.content(m)
}

// anthropicToolBlock converts a call or a result, and reports whether the block was one. Every
// server tool adds block types of its own, so they are known by their endings.
func (c *converter) anthropicToolBlock(kind string, block object) bool {
	switch {
	case strings.HasSuffix(kind, "tool_use"):
		name := qualified(block.text(block.first("server_name", "toolset_name")), block.text("name"))
		c.call(block.text("id"), name, textOf(block.get("input")))
	case kind == "tool_result":
		c.result(block.text("tool_use_id"), "", c.output(block.get("content")), outcomeOf(block))
	case strings.HasSuffix(kind, "tool_result"):
		c.anthropicServerResult(block)
	default:
		return false
	}
	return true
}

// anthropicServerResult converts the result of a tool that Anthropic ran, whose content says how it ended.
func (c *converter) anthropicServerResult(block object) {
	content := block.get("content")
	out, state := c.output(content), outcomeOf(block)
	for _, record := range c.records(content) {
		kind := textOf(record.get("type"))
		if strings.HasSuffix(kind, "_error") || isNonZero(record.get("return_code")) {
			state = failed
		}
		if kind == "web_fetch_result" && content.Kind() == jsontext.KindBeginObject { // It may hold a whole PDF.
			out.text = c.attachmentText("[document]\n"+record.text("url"), record.object("content"))
		}
	}
	c.result(block.text("tool_use_id"), "", out, state)
}
