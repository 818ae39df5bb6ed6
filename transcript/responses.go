package transcript

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// responsesItem converts one input or output item of OpenAI's Responses API.
func (c *converter) responsesItem(item object) {
	item.forbid("messages", "parts", "tool_calls", "tool_call_id", "function_call")
	kind := item.text("type")
	if kind == "" && !item.has("role") && item.has("id") {
		kind = "item_reference"
	}
	switch kind {
	case "", "message":
		item.forbid("call_id")
		c.beginRole(item.required("role"))
		c.content(item)
	case "reasoning", "mcp_list_tools", "additional_tools", "configuration_update", "compaction_trigger":
	case "mcp_approval_response":
		c.endTurn()
	case "item_reference":
		// Only OpenAI holds the item. Unless it is reasoning, it may have brought in outside text.
		if !strings.HasPrefix(item.text("id"), "rs_") {
			c.attach("[item reference]")
		}
	case "compaction":
		c.attach("[summary]")
	case "mcp_approval_request", "program":
		c.responsesCall(kind, item)
	default:
		c.responsesToolItem(kind, item)
	}
}

// responsesToolItem knows calls and results by the endings of their types, because every built-in
// tool adds types of its own.
func (c *converter) responsesToolItem(kind string, item object) {
	switch {
	case strings.HasSuffix(kind, "_call"):
		c.responsesCall(kind, item)
	case strings.HasSuffix(kind, "_output"):
		c.endTurn()
		c.result(responsesCallID(item), item.text("name"), c.responsesOutput(item), responsesFailed(item))
	case looksLikeToolTraffic(kind, item):
		c.failf("%.40q is not an item type of this format", kind)
	default:
		c.attach(string(item.source))
	}
}

func (c *converter) responsesCall(kind string, item object) {
	id, name := responsesCallID(item), item.text("name")
	if name == "" {
		name = strings.TrimSuffix(kind, "_call")
	}
	c.begin(assistant)
	c.call(id, name, responsesArguments(item))

	// A tool that OpenAI runs has its outcome in the same item, and no call_id to answer it by.
	switch kind {
	case "function_call", "custom_tool_call", "tool_search_call", "mcp_approval_request":
		return
	}
	if item.has("call_id") {
		return
	}
	text := "[image]"
	if kind != "image_generation_call" {
		text = c.responsesOutput(item)
	}
	if text == "" && kind != "mcp_call" {
		// The model has read an output that the item leaves out.
		text = "[output not shown]"
	}
	c.result(id, name, text, responsesFailed(item))
}

func responsesCallID(item object) string { return item.text(item.first("call_id", "id")) }

func responsesFailed(item object) bool { return item.text("status") == "failed" || item.has("error") }

func responsesArguments(item object) string {
	name := item.first("arguments", "action", "operation", "actions", "input", "code", "queries")
	if v := item.get(name); name == "arguments" || v.Kind() == jsontext.KindBeginObject {
		return textOf(v)
	}
	return item.wrapped(name)
}

func (c *converter) responsesOutput(item object) string {
	v := item.get(item.first("output", "outputs", "results", "result", "tools", "error"))
	if v.Kind() == jsontext.KindBeginObject {
		text, _ := c.resultBlock(v) // A screenshot comes as one bare block.
		return text
	}
	return c.resultText(v)
}
