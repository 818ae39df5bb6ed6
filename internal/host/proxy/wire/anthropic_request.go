package wire

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// anthropic is Anthropic's Messages API.
type anthropic struct{}

func (anthropic) Format() v1.Format { return v1.Format_FORMAT_ANTHROPIC }

func (anthropic) IsModels(item Object) bool { return item.Text("role") == "assistant" }

func (anthropic) readRequest(r *Request) error {
	if r.body.Get("messages").Kind() != '[' {
		return errors.New(`the request has no list of "messages"`)
	}
	r.Items = itemsOf(r.body.Get("messages"))
	if system := r.body.Get("system"); system != nil {
		r.Prompt = []Value{textOf(Object{{Name: "role", Value: Value(`"system"`)}, {Name: "content", Value: system}})}
	}
	return r.refuse(heldByVendor, "thread")
}

func (anthropic) withItems(r *Request, items []Value) Object {
	return r.body.With("messages", List(items))
}

func (anthropic) filterTools(r *Request, keep func(Tool) bool) {
	gone := map[string]bool{}
	filter := func(declared Object) Object {
		t, needsCheck := anthropicTool(declared)
		if needsCheck && !keep(t) {
			gone[t.Name] = true
			return dropped
		}
		return nil
	}
	r.setTools(editItems(r.body, "tools", filter), "tool_choice")
	r.change(editItems(r.body, "mcp_servers", func(server Object) Object {
		return filter(object("type", "mcp_toolset", "mcp_server_name", server.Text("name")))
	}))
	r.editEach(`"tool_definition"`, func(message Object) Object {
		return editBlocks(message, func(block Object) Object {
			if definition := block.Child("tool").Child("definition"); definition != nil {
				return filter(definition)
			}
			return nil
		})
	})
	if len(gone) == 0 {
		return
	}
	if gone[r.body.Child("tool_choice").Text("name")] {
		r.change(r.body.With("tool_choice", object("type", "none")))
	}
	r.editEach(`_reference"`, func(message Object) Object {
		return editBlocks(message, func(block Object) Object { return withoutReferences(block, gone) })
	})
}

// editBlocks drops a message that has none left.
func editBlocks(message Object, edit func(Object) Object) Object {
	edited := editItems(message, "content", edit)
	if edited != nil && isEmpty(edited.Get("content")) {
		return dropped
	}
	return edited
}

// withoutReferences is for a block that may load or name tools. The vendor refuses one that the request lacks.
func withoutReferences(block Object, gone map[string]bool) Object {
	if tool := block.Child("tool"); tool != nil {
		return dropUnless(!gone[cmp.Or(tool.Text("server_name"), tool.Text("name"))])
	}
	if block.Text("type") != "tool_result" {
		return nil
	}
	edited := editItems(block, "content", func(inner Object) Object { return dropUnless(!gone[inner.Text("tool_name")]) })
	if edited != nil && isEmpty(edited.Get("content")) {
		return edited.With("content", "No such tool is available.")
	}
	return edited
}

// anthropicTool reports false for a set of the client's tools, whose calls are checked by their own names, and for a search among the request's tools.
func anthropicTool(declared Object) (t Tool, needsCheck bool) {
	kind := declared.Text("type")
	t = Tool{Name: cmp.Or(declared.Text("name"), kind), Description: declared.Text("description"), Parameters: string(declared.Get("input_schema"))}
	startsWith := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
	}
	switch {
	case startsWith("computer_toolset", "browser_toolset", "tool_search_tool"):
		return t, false
	case kind == "mcp_toolset":
		return Tool{Name: declared.Text("mcp_server_name"), Runner: Vendor}, true
	case kind != "" && !startsWith("custom", "bash_2", "text_editor_2", "computer_2", "memory_2", "wait_2"):
		t.Runner = Vendor
	}
	return t, true
}

func (anthropic) editResults(item Object, edit resultEditor) Object {
	return editItems(item, "content", func(block Object) Object {
		if block.Text("type") != "tool_result" {
			return nil
		}
		return editContent(block, "content", func(text string) string { return edit(block.Text("tool_use_id"), "", text) })
	})
}

func (anthropic) Say(text string) *Part {
	return &Part{Kind: Text, Item: object("type", "text", "text", text)}
}

func itemsOfParts(parts []*Part) []Value {
	items := make([]Value, len(parts))
	for i, p := range parts {
		items[i] = textOf(p.Item)
	}
	return items
}

func (anthropic) Turn(parts []*Part) []Value {
	// The vendor sends empty text, and refuses to take it back.
	parts = slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return p.Kind == Text && strings.TrimSpace(p.Item.Text("text")) == "" })
	return []Value{textOf(object("role", "assistant", "content", List(itemsOfParts(parts))))}
}

func (anthropic) Answer(results []Result, following []Value) []Value {
	blocks := make([]Value, len(results))
	for i, r := range results {
		blocks[i] = textOf(object("type", "tool_result", "tool_use_id", r.CallID, "content", r.Text, "is_error", true))
	}
	message := object("role", "user")
	if len(following) > 0 {
		if next := rawjson.Parse(following[0]); next.Text("role") == "user" && next.Get("content").Kind() == '[' {
			message, blocks, following = next, append(blocks, itemsOf(next.Get("content"))...), following[1:]
		}
	}
	return slices.Concat([]Value{textOf(message.With("content", List(blocks)))}, following)
}

func (anthropic) Error(status int, code, message string) Value {
	kind := "invalid_request_error"
	if status >= http.StatusInternalServerError {
		kind = "api_error"
	}
	return textOf(object("type", "error", "error", object("type", kind, "message", message, "code", code)))
}
