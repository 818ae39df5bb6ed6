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
		c.call(block.text("id"), block.text("name"), textOf(block.get("input")))
	case strings.HasSuffix(kind, "tool_result"):
		content := block.get("content")
		text, failed := c.resultText(content), block.flag("is_error")
		if kind != "tool_result" && content.Kind() == jsontext.KindBeginObject {
			outcome := c.parse(content)
			outcomeType := textOf(outcome.get("type"))
			failed = failed || strings.HasSuffix(outcomeType, "_error")
			if outcomeType == "web_fetch_result" { // It may hold a whole PDF.
				text = c.attachmentText("[document]\n"+outcome.text("url"), outcome.object("content"))
			}
		}
		c.result(block.text("tool_use_id"), "", text, failed)
	default:
		return false
	}
	return true
}
