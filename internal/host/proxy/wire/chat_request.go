package wire

import (
	"cmp"
	"errors"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// chat is OpenAI's Chat Completions API.
type chat struct{}

func (chat) Format() v1.Format { return v1.Format_FORMAT_OPENAI_CHAT }

func (chat) IsModels(item Object) bool { return item.Text("role") == "assistant" }

func (chat) readRequest(r *Request) error {
	if r.body.Get("messages").Kind() != '[' {
		return errors.New(`the request has no list of "messages"`)
	}
	if number(r.body, "n") > 1 {
		return errSeveralAnswers
	}
	r.Items = itemsOf(r.body.Get("messages"))
	options := r.body.Child("stream_options")
	if r.wantsUsage = options.IsTrue("include_usage"); r.IsStream && !r.wantsUsage { // Budgets need it.
		r.change(r.body.With("stream_options", options.With("include_usage", true)))
	}
	return r.refuse(`it is replaced by "tools"`, "functions")
}

func (chat) withItems(r *Request, items []Value) Object { return r.body.With("messages", List(items)) }

// searchSettings turn on a search by OpenAI or by a compatible server, under these names.
var searchSettings = [][2]string{{"web_search_options", "web_search"}, {"search_parameters", "web_search"}, {"data_sources", "data_sources"}, {"plugins", "plugins"}}

func (chat) filterTools(r *Request, keep func(Tool) bool) {
	filter := func(t Object) Object { return dropUnless(keep(chatTool(t))) }
	r.setTools(editItems(r.body, "tools", filter), "tool_choice", "parallel_tool_calls")
	choice := r.body.Child("tool_choice")
	switch allowed := editItems(choice.Child("allowed_tools"), "tools", filter); {
	case allowed != nil && !isEmpty(allowed.Get("tools")):
		r.change(r.body.With("tool_choice", choice.With("allowed_tools", allowed)))
	case allowed != nil, choice != nil && choice.Get("allowed_tools") == nil && !keep(chatTool(choice)):
		r.change(r.body.With("tool_choice", "none"))
	}
	for _, setting := range searchSettings {
		if !isEmpty(r.body.Get(setting[0])) && !keep(Tool{Name: setting[1], Runner: Vendor}) {
			r.change(r.body.Without(setting[0]))
		}
	}
}

func chatTool(t Object) Tool {
	switch kind := cmp.Or(t.Text("type"), "function"); kind {
	case "function", "custom":
		return openAIFunction(kind, t.Child(kind), "")
	default:
		return Tool{Name: kind, Runner: Vendor}
	}
}

// freeForm is the schema of a custom tool's input, as a history has it.
const freeForm = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

func openAIFunction(kind string, declared Object, prefix string) Tool {
	t := Tool{Name: prefix + declared.Text("name"), Description: declared.Text("description"), Parameters: string(declared.Get("parameters"))}
	if kind == "custom" {
		t.Parameters = freeForm
	}
	return t
}

func (chat) editResults(item Object, edit resultEditor) Object {
	if role := item.Text("role"); role != "tool" && role != "function" {
		return nil
	}
	return editContent(item, "content", func(text string) string { return edit(item.Text("tool_call_id"), item.Text("name"), text) })
}

func (chat) Say(text string) *Part { return &Part{Kind: Text, Item: object("content", text)} }

func (chat) Turn(parts []*Part) []Value { return []Value{textOf(chatMessage(parts))} }

// chatMessage joins parts, each of which is a call or some members of a message.
func chatMessage(parts []*Part) Object {
	message := object("role", "assistant", "content", null)
	var calls []Value
	for _, p := range parts {
		switch said := message.Text("content"); {
		case p.Kind == Call:
			calls = append(calls, textOf(p.Item))
		case p.Kind == Text && said != "":
			message = message.With("content", said+"\n\n"+p.Item.Text("content"))
		default:
			message = merged(message, p.Item)
		}
	}
	if calls != nil {
		message = message.With("tool_calls", List(calls))
	}
	return message
}

func (chat) Answer(results []Result, following []Value) []Value {
	items := make([]Value, len(results))
	for i, r := range results {
		items[i] = textOf(object("role", "tool", "tool_call_id", r.CallID, "content", r.Text))
	}
	return slices.Concat(items, following)
}

func (chat) Error(status int, code, message string) Value {
	kind := "invalid_request_error"
	if status >= 500 {
		kind = "server_error"
	}
	return textOf(object("error", object("message", message, "type", kind, "param", null, "code", code)))
}
