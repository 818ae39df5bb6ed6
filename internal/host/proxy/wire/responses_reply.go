package wire

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// vendorsItems are of tools that only the vendor can run.
var vendorsItems = []string{
	"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call", "mcp_list_tools", "program", "compaction", "clock_call",
}

func responsesKind(item Object) Kind {
	switch kind := item.Text("type"); {
	case kind == "message" && cmp.Or(item.Text("role"), "assistant") == "assistant":
		return Text
	case kind == "reasoning":
		return Reasoning
	case kind == "function_call", kind == "custom_tool_call":
		return Call
	case kind == "message", slices.Contains(vendorsItems, kind), strings.HasSuffix(kind, "_output"), item.Text("execution") == "server",
		kind == "shell_call" && strings.HasPrefix(item.Child("environment").Text("type"), "container"):
		return Other
	}
	return Call
}

func responsesPart(item Object) (*Part, error) {
	return &Part{Kind: responsesKind(item), Item: item}, ambiguous(item, "type", "name", "namespace", "arguments", "input")
}

func (responses) readReply(reply *Reply) error {
	response := reply.body
	reply.ID, reply.Model, reply.usage = response.Text("id"), response.Text("model"), response.Child("usage")
	if response.Get("output").Kind() != '[' {
		return errors.New(`it has no list of "output"`)
	}
	for _, item := range itemsOf(response.Get("output")) {
		p, err := responsesPart(rawjson.Parse(item))
		if err != nil {
			return err
		}
		reply.Parts = append(reply.Parts, p)
	}
	return ambiguous(response, "output")
}

func (responses) writeReply(reply *Reply, parts []*Part, usage Object) Object {
	return withUsage(reply.body.Without("output_text").With("output", List(itemsOfParts(parts))), "usage", usage)
}

func (responses) tokens(usage Object) (input, output int64) {
	return number(usage, "input_tokens"), number(usage, "output_tokens")
}

type responsesDecoder struct {
	reply *Reply
	// byPlace has each part by its output index and by its ID, since some servers leave out the one or the other.
	byPlace map[string]*Part
}

func (responses) decoder(_ *Request, reply *Reply) decoder {
	return &responsesDecoder{reply: reply, byPlace: map[string]*Part{}}
}

func (d *responsesDecoder) decode(e event, data Object) ([]Piece, error) {
	if err := ambiguous(data, "type", "item", "response", "output_index"); err != nil {
		return nil, err
	}
	kind, response := data.Text("type"), data.Child("response")
	switch {
	case data == nil:
		return nil, nil
	case kind == "response.completed", kind == "response.incomplete":
		return nil, d.complete(data)
	case response != nil:
		d.reply.ID, d.reply.usage = cmp.Or(d.reply.ID, response.Text("id")), orElse(response.Child("usage"), d.reply.usage)
		if !isEmpty(response.Get("output")) {
			e.data = textOf(data.With("response", response.With("output", noItems)))
		}
		if kind == "response.failed" {
			return nil, &VendorError{e}
		}
		return []Piece{{event: e}}, ambiguous(response, "output")
	case data.Get("item") != nil:
		return d.item(e, data)
	case data.Get("output_index") == nil && data.Get("item_id") == nil && data.Get("delta") == nil && !strings.HasPrefix(kind, "response."):
		return []Piece{{event: e}}, nil
	}
	return d.within(e, data), nil
}

// find returns nil for an item that is new.
func (d *responsesDecoder) find(data Object, id string) *Part {
	if index := data.Get("output_index"); index != nil {
		return d.byPlace["#"+string(index)]
	}
	if p := d.byPlace[id]; p != nil || len(d.reply.Parts) == 0 {
		return p
	}
	if last := d.reply.Parts[len(d.reply.Parts)-1]; last.Item == nil {
		return last
	}
	return nil
}

func (d *responsesDecoder) add(p *Part, data Object, id string) {
	d.reply.Parts = append(d.reply.Parts, p)
	if index := data.Get("output_index"); index != nil {
		d.byPlace["#"+string(index)] = p
	}
	if id != "" {
		d.byPlace[id] = p
	}
}

func (d *responsesDecoder) item(e event, data Object) ([]Piece, error) {
	read, err := responsesPart(data.Child("item"))
	p := d.find(data, read.Item.Text("id"))
	switch {
	case err != nil:
		return nil, err
	case p == nil:
		p = &Part{Kind: read.Kind, opening: read.Item}
		d.add(p, data, read.Item.Text("id"))
	case p.Item != nil, p.Kind != read.Kind && p.Kind != Call:
		return nil, errors.New("an item's events do not agree")
	}
	ends := data.Text("type") == "response.output_item.done"
	if ends {
		p.Item = read.Item
	}
	return []Piece{{Part: p, Ends: ends, event: e}}, nil
}

// within takes an event that adds to an item.
func (d *responsesDecoder) within(e event, data Object) []Piece {
	kind := data.Text("type")
	isText := kind == "response.output_text.delta"
	p := d.find(data, data.Text("item_id"))
	if p == nil && isText {
		p = &Part{Kind: Text}
		d.add(p, data, data.Text("item_id"))
	}
	switch {
	case p == nil, p.Kind != Call && (strings.Contains(kind, "function_call") || strings.Contains(kind, "custom_tool_call")):
		return nil
	case isText:
		return []Piece{{Part: p, Text: data.Text("delta"), event: e}}
	}
	return []Piece{{Part: p, event: e}}
}

// complete takes from the last event the items that no other gave whole.
func (d *responsesDecoder) complete(data Object) error {
	response := data.Child("response")
	final := &Reply{body: response.With("output", List(itemsOf(response.Get("output"))))}
	if err := (responses{}).readReply(final); err != nil {
		return err
	}
	for i, p := range final.Parts {
		switch {
		case i >= len(d.reply.Parts):
			d.reply.Parts = append(d.reply.Parts, p)
		case d.reply.Parts[i].Item == nil && d.reply.Parts[i].Kind == p.Kind:
			d.reply.Parts[i].Item = p.Item
		}
	}
	d.reply.ID, d.reply.Model, d.reply.usage, d.reply.body = cmp.Or(final.ID, d.reply.ID), final.Model, final.usage, data
	d.reply.isWhole = !slices.ContainsFunc(d.reply.Parts, func(p *Part) bool { return p.Item == nil })
	return nil
}

func (*responsesDecoder) finish() {}

type responsesEncoder struct {
	// first is the response as the client first heard of it.
	first Object
	items int
	next  int64
	// itemID is that of the text which is being said.
	itemID string
}

func (responses) encoder(*Request) encoder { return &responsesEncoder{} }

// numbered keeps the client's events in one sequence.
func (r *responsesEncoder) numbered(data Object) Object {
	r.next++
	return data.With("sequence_number", r.next-1)
}

func (r *responsesEncoder) relay(p Piece, isFirst bool) []event {
	data := rawjson.Parse(p.event.data)
	if response := data.Child("response"); response != nil {
		if !isFirst {
			return nil
		}
		if r.first == nil {
			r.first, r.next = response, number(data, "sequence_number")
		}
	}
	if p.Part != nil {
		if index := indexOf(p.Part, &r.items); data.Get("output_index") != nil {
			data = data.With("output_index", index)
		}
	}
	if data.Get("sequence_number") != nil {
		data = r.numbered(data)
	}
	return []event{{p.event.name, textOf(data)}}
}

func (r *responsesEncoder) event(kind string, p *Part, members ...any) event {
	return typed(r.numbered(merged(object("type", "response."+kind, "output_index", indexOf(p, &r.items)), object(members...))))
}

func (r *responsesEncoder) inText(kind string, p *Part, members ...any) event {
	return r.event(kind, p, append(members, "item_id", r.itemID, "content_index", 0)...)
}

func (r *responsesEncoder) begin(p *Part) []event {
	item := orElse(orElse(p.Item, p.opening), Responses.Say("").Item)
	r.itemID = item.Text("id")
	return []event{
		r.event("output_item.added", p, "item", item.With("status", "in_progress").With("content", noItems)),
		r.inText("content_part.added", p, "part", object("type", "output_text", "text", "", "annotations", noItems)),
	}
}

func (r *responsesEncoder) say(p *Part, text string) []event {
	return []event{r.inText("output_text.delta", p, "delta", text, "logprobs", noItems)}
}

func firstContent(p *Part) Object {
	if content := itemsOf(p.Item.Get("content")); len(content) > 0 {
		return rawjson.Parse(content[0])
	}
	return nil
}

func (r *responsesEncoder) end(p *Part) []event {
	content := firstContent(p)
	return []event{
		r.inText("output_text.done", p, "text", content.Text("text"), "logprobs", noItems),
		r.inText("content_part.done", p, "part", content), r.event("output_item.done", p, "item", p.Item),
	}
}

func (r *responsesEncoder) whole(p *Part) []event {
	if content := firstContent(p); p.Kind == Text && content.Text("type") == "output_text" {
		return slices.Concat(r.begin(p), r.say(p, content.Text("text")), r.end(p))
	}
	var events []event
	switch id := p.Item.Text("id"); p.Item.Text("type") {
	case "function_call":
		events = append(r.argumentEvents(p, "function_call_arguments", "arguments"),
			r.event("function_call_arguments.done", p, "item_id", id, "name", p.Item.Text("name"), "arguments", p.Item.Text("arguments")))
	case "custom_tool_call":
		events = append(r.argumentEvents(p, "custom_tool_call_input", "input"), r.event("custom_tool_call_input.done", p, "item_id", id, "input", p.Item.Text("input")))
	default:
		events = []event{r.event("output_item.added", p, "item", p.Item)}
	}
	return append(events, r.event("output_item.done", p, "item", p.Item))
}

func (r *responsesEncoder) argumentEvents(p *Part, kind, member string) []event {
	return []event{
		r.event("output_item.added", p, "item", p.Item.With(member, "").With("status", "in_progress")),
		r.event(kind+".delta", p, "item_id", p.Item.Text("id"), "delta", p.Item.Text(member)),
	}
}

func (*responsesEncoder) paragraph() {}

func (r *responsesEncoder) close(last *Reply, parts []*Part, usage Object) []event {
	response := responses{}.writeReply(&Reply{body: last.body.Child("response")}, parts, usage)
	if id := r.first.Get("id"); id != nil {
		response = response.With("id", id)
	}
	return []event{typed(r.numbered(last.body.With("response", response)))}
}

// fail writes both events, since some clients know only the one or the other.
func (r *responsesEncoder) fail(body Value) []event {
	failure := rawjson.Parse(body).Child("error")
	response := r.first.With("status", "failed").With("output", noItems).With("error", failure)
	return []event{
		typed(r.numbered(object("type", "error", "code", failure.Text("code"), "message", failure.Text("message"), "param", null, "error", failure))),
		typed(r.numbered(object("type", "response.failed", "response", response))),
	}
}

func (*responsesEncoder) keepAlive() string { return comment }
