package transcript

import (
	"slices"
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
		c.cite(item, "annotations")
	case "reasoning", "configuration_update", "compaction_trigger":
	case "mcp_list_tools":
		c.toolListing(item)
	case "additional_tools":
		if role := item.text("role"); role != "" && role != "developer" && role != "system" {
			c.toolListing(item)
		}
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
		c.result(responsesCallID(item), openAIName(item), c.responsesOutput(item), c.responsesOutcome(kind, item))
	case looksLikeToolTraffic(kind, item):
		c.failf("%.40q is not an item type of this format", kind)
	default:
		c.attach(string(item.source))
	}
}

func (c *converter) responsesCall(kind string, item object) {
	id, name := responsesCallID(item), openAIName(item)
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
	out := output{text: "[image]"}
	if kind != "image_generation_call" {
		out = c.responsesOutput(item)
	}
	if out.text == "" && out.attachments == nil && kind != "mcp_call" {
		// The model has read an output that the item leaves out.
		out.text = "[output not shown]"
	}
	state := c.responsesOutcome(kind, item)
	if state == running { // No later item answers this one.
		state = failed
	}
	c.show(kind)
	c.result(id, name, out, state)
}

func responsesCallID(item object) string { return item.text(item.first("call_id", "id")) }

func (c *converter) responsesOutcome(kind string, item object) outcome {
	switch {
	case item.has("error"):
		return failed
	case kind == "mcp_call" && !item.has("output") && !item.has("status"):
		return running
	case kind == "shell_call_output" && slices.ContainsFunc(c.records(item.get("output")), commandFailed):
		return failed
	default:
		return outcomeOf(item)
	}
}

// commandFailed reports whether one command of a shell call timed out or exited with an error.
func commandFailed(command object) bool {
	ending := command.object("outcome")
	return ending.text("type") != "exit" || isNonZero(ending.get("exit_code"))
}

func responsesArguments(item object) string {
	name := item.first("arguments", "action", "operation", "actions", "input", "code", "queries")
	if v := item.get(name); name == "arguments" || v.Kind() == jsontext.KindBeginObject {
		return textOf(v)
	}
	return item.wrapped(name)
}

func (c *converter) responsesOutput(item object) output {
	v := item.get(item.first("output", "outputs", "results", "result", "tools", "error"))
	if v.Kind() != jsontext.KindBeginObject {
		return c.output(v)
	}
	text, kind := c.resultBlock(v) // A screenshot comes as one bare block.
	if kind == attachmentBlock {
		return output{attachments: []string{text}}
	}
	return output{text, c.mediaIn(v, maxMediaDepth)}
}
