package wire

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// responses is OpenAI's Responses API.
type responses struct{}

func (responses) Format() v1.Format { return v1.Format_FORMAT_OPENAI_RESPONSES }

func (responses) IsModels(item Object) bool {
	kind := item.Text("type")
	return item.Text("role") == "assistant" || strings.HasSuffix(kind, "_call") || item.Text("execution") == "server" ||
		slices.Contains([]string{"reasoning", "mcp_approval_request", "mcp_list_tools", "program", "program_output", "clock_call_output"}, kind)
}

func (responses) readRequest(r *Request) error {
	input := r.body.Get("input")
	if r.Items = itemsOf(input); input.Kind() == '"' {
		r.Items = []Value{textOf(object("role", "user", "content", input))}
	}
	if instructions := r.body.Get("instructions"); instructions.Kind() == '"' {
		r.Prompt = []Value{textOf(object("role", "system", "content", instructions))}
	}
	r.Previous, r.IsStored = r.body.Text("previous_response_id"), r.body.Get("store").Kind() != 'f'
	return r.refuse(heldByVendor, "background", "conversation")
}

// withItems leaves out reasoning that the vendor could find only by an ID that it has not stored.
func (responses) withItems(r *Request, items []Value) Object {
	isLost := func(item Value) bool {
		if r.IsStored || !mentions(item, `"reasoning"`) {
			return false
		}
		o := rawjson.Parse(item)
		return o.Text("type") == "reasoning" && o.Get("id") != nil && o.Get("encrypted_content") == nil && isEmpty(o.Get("content"))
	}
	return r.body.With("input", List(slices.DeleteFunc(slices.Clone(items), isLost)))
}

// defaultNamespace holds the functions that a call names with no namespace.
const defaultNamespace = "functions"

// WithoutDefaultNamespace returns the name by which a policy knows a tool.
func WithoutDefaultNamespace(name string) string {
	return strings.TrimPrefix(name, defaultNamespace+".")
}

func (responses) filterTools(r *Request, keep func(Tool) bool) {
	filter := func(declared Object) Object { return filterResponsesTool(declared, "", keep) }
	r.setTools(editItems(r.body, "tools", filter), "tool_choice", "parallel_tool_calls")
	r.editEach(`"tools"`, func(item Object) Object {
		switch item.Text("type") {
		case "additional_tools":
			edited := editItems(item, "tools", filter)
			if edited != nil && isEmpty(edited.Get("tools")) {
				return dropped
			}
			return edited
		case "tool_search_output":
			return editItems(item, "tools", filter)
		}
		return nil
	})
	choice := r.body.Child("tool_choice")
	switch allowed := editItems(choice, "tools", filter); {
	case allowed != nil && !isEmpty(allowed.Get("tools")):
		r.change(r.body.With("tool_choice", allowed))
	case allowed != nil, choice != nil && choice.Get("tools") == nil && filter(choice) != nil:
		r.change(r.body.With("tool_choice", "none"))
	}
	if r.body.Get("prompt") != nil {
		keep(Tool{Name: "stored_prompt", Runner: Unseen})
	}
}

func filterResponsesTool(declared Object, prefix string, keep func(Tool) bool) Object {
	var t Tool
	switch kind := declared.Text("type"); {
	case kind == "namespace":
		prefix = WithoutDefaultNamespace(declared.Text("name") + ".")
		edited := editItems(declared, "tools", func(inner Object) Object { return filterResponsesTool(inner, prefix, keep) })
		if edited != nil && isEmpty(edited.Get("tools")) {
			return dropped
		}
		return edited
	case kind == "function", kind == "custom":
		t = openAIFunction(kind, declared, prefix)
	case kind == "tool_search" && declared.Text("execution") != "client": // It only finds the request's own tools.
		return nil
	case strings.HasPrefix(kind, "computer"):
		t.Name = "computer"
	case kind == "shell" && cmp.Or(declared.Child("environment").Text("type"), "local") == "local", kind == "local_shell", kind == "apply_patch", kind == "tool_search":
		t.Name, t.Description, t.Parameters = kind, declared.Text("description"), string(declared.Get("parameters"))
	case strings.HasPrefix(kind, "web_search"):
		t = Tool{Name: "web_search", Runner: Vendor}
	case kind == "shell": // A policy for the client's shell must not admit the vendor's.
		t = Tool{Name: "hosted_shell", Runner: Vendor}
	default:
		t = Tool{Name: cmp.Or(declared.Text("server_label"), kind), Runner: Vendor}
	}
	return dropUnless(keep(t))
}

func (responses) editResults(item Object, edit resultEditor) Object {
	if !strings.HasSuffix(item.Text("type"), "_call_output") {
		return nil
	}
	return editContent(item, "output", func(text string) string { return edit(cmp.Or(item.Text("call_id"), item.Text("id")), "", text) })
}

func (responses) Say(text string) *Part {
	content := []Object{object("type", "output_text", "text", text, "annotations", noItems)}
	return &Part{Kind: Text, Item: object("type", "message", "id", ownMessage+rand.Text(), "role", "assistant", "status", "completed", "content", content)}
}

// ownMessage starts the ID of a message that the vendor has not stored, and must not be given.
const ownMessage = "msg_interlock"

func (responses) Turn(parts []*Part) []Value {
	items := itemsOfParts(parts)
	for i, p := range parts {
		if strings.HasPrefix(p.Item.Text("id"), ownMessage) {
			items[i] = textOf(without(p.Item, "id", "status"))
		}
	}
	return items
}

// blankScreen is a picture of one pixel, since the vendor takes nothing else for the result of a computer's call.
const blankScreen = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII="

func (responses) Answer(results []Result, following []Value) []Value {
	var items, notes []Value
	for _, r := range results {
		item := object("type", r.Kind+"_output", "call_id", r.CallID, "output", r.Text)
		switch r.Kind {
		case "apply_patch_call":
			item = item.With("status", "failed")
		case "shell_call":
			item = item.With("output", []Object{object("stdout", "", "stderr", r.Text, "outcome", object("type", "exit", "exit_code", 1))})
		case "mcp_approval_request":
			item = object("type", "mcp_approval_response", "approval_request_id", r.CallID, "approve", false, "reason", r.Text)
		case "tool_search_call":
			item = object("type", "tool_search_output", "call_id", r.CallID, "execution", "client", "status", "completed", "tools", noItems)
		case "computer_call":
			item = item.With("output", object("type", "computer_screenshot", "image_url", blankScreen))
			notes = append(notes, textOf(object("role", "developer", "content", r.Text)))
		}
		items = append(items, textOf(item))
	}
	return slices.Concat(items, following, notes)
}

func (responses) Error(status int, code, message string) Value {
	return chat{}.Error(status, code, message)
}
