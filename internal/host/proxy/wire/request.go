package wire

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// A Request is one to a model.
type Request struct {
	API
	Model string
	// Prompt has the system prompt as an item, if the API keeps that apart from Items, which are the conversation.
	Prompt, Items []Value
	IsStream      bool
	// Previous is the reply that the conversation continues, if the vendor holds that. IsStored means that it will hold this one's.
	Previous string
	IsStored bool

	body Object
	url  *url.URL
	// text is the body as it came, or nil once that has changed.
	text Value
	// isArray is for a stream that is one JSON array, and not server-sent events.
	isArray bool
	// wantsUsage is for a stream that has it only on request.
	wantsUsage bool
	// head has what all chunks of the client's stream share, such as the ID. It is from the first of the vendor's.
	head Object
}

// ReadRequest returns an error for one whose calls or tools could not be checked.
func ReadRequest(api API, u *url.URL, text []byte) (*Request, error) {
	r := &Request{API: api, url: u, text: text, body: rawjson.Parse(text)}
	if r.body == nil {
		return nil, errors.New("the request is not one JSON object")
	}
	if name := r.body.Ambiguous("messages", "input", "contents", "tools", "stream", "previous_response_id", "mcp_servers"); name != "" {
		return nil, fmt.Errorf("the request has %q twice, or in other letter case", name)
	}
	r.Model, r.IsStream = r.body.Text("model"), r.body.IsTrue("stream")
	return r, api.readRequest(r)
}

func (r *Request) change(body Object) {
	if body != nil {
		r.body, r.text = body, nil
	}
}

// SetItems gives the request another conversation.
func (r *Request) SetItems(items []Value) { r.Items, r.text = items, nil }

// SetPrevious has it continue another reply.
func (r *Request) SetPrevious(id string) { r.change(r.body.With("previous_response_id", id)) }

// Encode returns the body for the vendor.
func (r *Request) Encode() []byte {
	if r.text == nil {
		r.text = textOf(r.withItems(r, r.Items))
	}
	return r.text
}

// editEach replaces each item that holds a word and for which edit returns another, as editItems does.
func (r *Request) editEach(word string, edit func(Object) Object) {
	for i := len(r.Items) - 1; i >= 0; i-- {
		if !mentions(r.Items[i], word) {
			continue
		}
		switch edited := edit(rawjson.Parse(r.Items[i])); {
		case edited == nil:
		case len(edited) == 0:
			r.SetItems(slices.Delete(r.Items, i, i+1))
		default:
			r.Items[i], r.text = textOf(edited), nil
		}
	}
}

// refuse returns an error if the request sets one of some members.
func (r *Request) refuse(why string, names ...string) error {
	for _, name := range names {
		if v := r.body.Get(name); !isEmpty(v) && v.Kind() != 'f' {
			return fmt.Errorf("%q cannot be used through the proxy, because %s", name, why)
		}
	}
	return nil
}

const heldByVendor = "the vendor would hold calls and text that the proxy cannot check"

var errSeveralAnswers = errors.New("the proxy checks one answer to a request; ask for one choice or candidate")

// A Runner is who runs a tool.
type Runner int

const (
	// Client is for a tool whose calls the client gets.
	Client Runner = iota
	// Vendor is for a tool that has run by the time of the reply.
	Vendor
	// Unseen is for a stored part of the request, which may hold any tools and text, and cannot be left out.
	Unseen
)

// A Tool is one that a request declares or refers to.
type Tool struct {
	Name, Description, Parameters string
	Runner                        Runner
}

// Tools returns each once.
func (r *Request) Tools() (tools []Tool) {
	type identity struct {
		name   string
		runner Runner
	}
	seen := map[identity]bool{}
	r.filterTools(r, func(t Tool) bool {
		if id := (identity{t.Name, t.Runner}); !seen[id] {
			seen[id], tools = true, append(tools, t)
		}
		return true
	})
	return tools
}

// KeepTools takes the others out of the request, with whatever refers to them.
func (r *Request) KeepTools(keep func(Tool) bool) { r.filterTools(r, keep) }

// setTools takes a body whose tools were filtered. Vendors refuse an empty list, and settings for tools without one.
func (r *Request) setTools(body Object, settings ...string) {
	if body != nil && isEmpty(body.Get("tools")) {
		body = without(body, append(settings, "tools")...)
	}
	r.change(body)
}

// A Result is Interlock's own, for a call that was withheld.
type Result struct {
	CallID, Tool, Text string
	// Kind is the call's type, and Place its number among the calls of its turn.
	Kind  string
	Place int
}

// A resultEditor is given one text of a result. The call's ID or the tool's name may be empty.
type resultEditor func(callID, tool, text string) string

// EditResults puts each text of each tool's result through edit. Text that was JSON must stay so.
func (r *Request) EditResults(edit func(callID, tool, text string) string) {
	r.editEach("", func(item Object) Object { return r.editResults(item, edit) })
}

// editContent returns nil unless it has changed a member that holds a result: text, blocks, or any JSON.
func editContent(o Object, name string, edit func(string) string) Object {
	switch v := o.Get(name); v.Kind() {
	case '"':
		if text := rawjson.Unquote(v); edit(text) != text {
			return o.With(name, edit(text))
		}
	case '[':
		if !slices.ContainsFunc(itemsOf(v), func(item Value) bool { return item.Kind() != '{' }) {
			return editItems(o, name, func(block Object) Object { return editBlock(block, edit) })
		}
		fallthrough
	case '{', '0':
		if edited := Value(edit(string(v))); string(edited) != string(v) && !isMedium(rawjson.Parse(v)) {
			return o.With(name, asJSON(edited))
		}
	default:
	}
	return nil
}

func editBlock(block Object, edit func(string) string) Object {
	switch {
	case isMedium(block), block.Text("type") == "tool_reference":
		return nil
	case block.Get("text").Kind() == '"' && block.Get("type") != nil:
		return editContent(block, "text", edit)
	}
	return editContent(Object{{Name: "block", Value: textOf(block)}}, "block", edit).Child("block")
}

// asJSON makes a string of text that is no JSON, such as a refusal.
func asJSON(text Value) Value {
	if text.IsValid() {
		return text
	}
	return rawjson.Encode(string(text))
}

// isMedium reports whether a block has bytes or a link that a pattern might damage, and no text.
func isMedium(block Object) bool {
	switch block.Text("type") {
	case "image", "image_url", "input_image", "computer_screenshot", "input_audio", "input_file", "video_url":
		return true
	case "document":
		return block.Child("source").Text("type") != "text" && block.Child("source").Text("type") != "content"
	}
	return false
}
