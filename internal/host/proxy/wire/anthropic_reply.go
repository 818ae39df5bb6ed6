package wire

import (
	"cmp"
	"errors"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

func anthropicKind(block Object) Kind {
	switch kind := block.Text("type"); {
	case kind == "text":
		return Text
	case kind == "thinking", kind == "redacted_thinking":
		return Reasoning
	case kind == "server_tool_use", kind == "mcp_tool_use", kind == "compaction", strings.HasSuffix(kind, "_tool_result"):
		return Other
	}
	return Call
}

func (anthropic) readReply(reply *Reply) error {
	message := reply.body
	reply.ID, reply.Model, reply.usage = message.Text("id"), message.Text("model"), message.Child("usage")
	if message.Get("content").Kind() != '[' {
		return errors.New(`it has no list of "content"`)
	}
	for _, item := range itemsOf(message.Get("content")) {
		block := rawjson.Parse(item)
		if err := ambiguous(block, "type", "name", "input"); err != nil {
			return err
		}
		reply.Parts = append(reply.Parts, &Part{Kind: anthropicKind(block), Item: block})
	}
	return ambiguous(message, "content")
}

func (anthropic) writeReply(reply *Reply, parts []*Part, usage Object) Object {
	return withUsage(stopped(reply.body, parts).With("content", List(itemsOfParts(parts))), "usage", usage)
}

// stopped returns a message or a delta whose reason for stopping fits some parts.
func stopped(o Object, parts []*Part) Object {
	if !hasCall(parts) && o.Text("stop_reason") == "tool_use" {
		return o.With("stop_reason", "end_turn")
	}
	return o
}

func (anthropic) tokens(usage Object) (input, output int64) {
	return number(usage, "input_tokens") + number(usage, "cache_creation_input_tokens") + number(usage, "cache_read_input_tokens"), number(usage, "output_tokens")
}

type anthropicDecoder struct {
	reply *Reply
	// open has the blocks that have begun and not ended, by the vendor's index.
	open map[int64]*openBlock
}

type openBlock struct {
	*Part
	growing
	input []byte
}

func (anthropic) decoder(_ *Request, reply *Reply) decoder {
	return &anthropicDecoder{reply: reply, open: map[int64]*openBlock{}}
}

func (d *anthropicDecoder) decode(e event, data Object) ([]Piece, error) {
	if err := ambiguous(data, "type", "index", "message", "content_block", "delta"); err != nil {
		return nil, err
	}
	switch data.Text("type") {
	case "message_start":
		return d.start(e, data)
	case "content_block_start", "content_block_delta", "content_block_stop":
		return d.block(e, data)
	case "message_delta":
		d.reply.body, d.reply.usage = data, merged(d.reply.usage, data.Child("usage"))
	case "message_stop":
		d.reply.isWhole = d.reply.body != nil && len(d.open) == 0
	case "ping":
		return []Piece{{event: e}}, nil
	}
	return nil, nil
}

// start takes out of the first event any blocks that it has.
func (d *anthropicDecoder) start(e event, data Object) ([]Piece, error) {
	message := data.Child("message")
	if !isEmpty(message.Get("content")) {
		e = typed(data.With("message", message.With("content", noItems)))
	}
	d.reply.body = message.With("content", List(itemsOf(message.Get("content"))))
	err := anthropic{}.readReply(d.reply)
	d.reply.body = nil
	if message.Text("stop_reason") != "" {
		d.reply.body = object("type", "message_delta", "delta", object("stop_reason", message.Text("stop_reason")))
	}
	return []Piece{{event: e}}, err
}

func (d *anthropicDecoder) block(e event, data Object) ([]Piece, error) {
	index, kind := number(data, "index"), data.Text("type")
	b := d.open[index]
	if (b == nil) != (kind == "content_block_start") {
		return nil, errors.New("a block's events are out of order")
	}
	switch kind {
	case "content_block_start":
		block := data.Child("content_block")
		b = &openBlock{Part: &Part{Kind: anthropicKind(block)}, growing: growing{Object: block}}
		d.open[index], d.reply.Parts = b, append(d.reply.Parts, b.Part)
		return []Piece{{Part: b.Part, Text: block.Text("text"), event: e}}, ambiguous(block, "type", "name", "input")
	case "content_block_delta":
		delta := data.Child("delta")
		b.grow(delta)
		return []Piece{{Part: b.Part, Text: delta.Text("text"), event: e}}, nil
	}
	delete(d.open, index)
	b.close()
	return []Piece{{Part: b.Part, Ends: true, event: e}}, nil
}

func (b *openBlock) grow(delta Object) {
	for _, m := range delta.Without("type") {
		switch m.Name {
		case "partial_json":
			b.input = append(b.input, rawjson.Unquote(m.Value)...)
		case "citation":
			b.add("citations", List([]Value{m.Value}))
		default:
			b.add(m.Name, m.Value)
		}
	}
}

func (b *openBlock) close() {
	b.Item = b.whole()
	switch {
	case len(b.input) == 0:
	case strict(b.input) == nil:
		b.arguments = string(b.input)
	default:
		b.Item = b.Item.With("input", Value(b.input))
	}
}

func (*anthropicDecoder) finish() {}

type anthropicEncoder struct{ blocks int }

func (anthropic) encoder(*Request) encoder { return &anthropicEncoder{} }

// indexOf numbers the parts in the order in which the client meets them.
func indexOf(p *Part, count *int) int {
	if p.place == 0 {
		*count++
		p.place = *count
	}
	return p.place - 1
}

func (a *anthropicEncoder) relay(p Piece, isFirst bool) []event {
	data := rawjson.Parse(p.event.data)
	if p.Part == nil {
		return onlyIf(isFirst || data.Text("type") == "ping", p.event)
	}
	if index := indexOf(p.Part, &a.blocks); int64(index) != number(data, "index") {
		return []event{typed(data.With("index", index))}
	}
	return []event{p.event}
}

func (a *anthropicEncoder) event(kind string, p *Part, members ...any) event {
	return typed(merged(object("type", kind, "index", indexOf(p, &a.blocks)), object(members...)))
}

func (a *anthropicEncoder) begin(p *Part) []event {
	return []event{a.event("content_block_start", p, "content_block", object("type", "text", "text", ""))}
}

func (a *anthropicEncoder) say(p *Part, text string) []event {
	return []event{a.event("content_block_delta", p, "delta", object("type", "text_delta", "text", text))}
}

func (a *anthropicEncoder) end(p *Part) []event { return []event{a.event("content_block_stop", p)} }

// whole sends as deltas the members that clients expect so.
func (a *anthropicEncoder) whole(p *Part) []event {
	start := p.Item
	var deltas []event
	for _, name := range []string{"text", "thinking", "signature"} {
		if text := p.Item.Text(name); text != "" {
			start, deltas = start.With(name, ""), append(deltas, a.event("content_block_delta", p, "delta", object("type", name+"_delta", name, text)))
		}
	}
	if input := cmp.Or(p.arguments, string(p.Item.Get("input"))); input != "" {
		start = start.With("input", noMembers)
		deltas = append(deltas, a.event("content_block_delta", p, "delta", object("type", "input_json_delta", "partial_json", input)))
	}
	return append(append([]event{a.event("content_block_start", p, "content_block", start)}, deltas...), a.end(p)...)
}

func (*anthropicEncoder) paragraph() {}

func (*anthropicEncoder) close(last *Reply, parts []*Part, usage Object) []event {
	delta := withUsage(last.body.With("delta", stopped(last.body.Child("delta"), parts)), "usage", usage)
	return []event{typed(delta), typed(object("type", "message_stop"))}
}

func (*anthropicEncoder) fail(body Value) []event { return []event{{"error", body}} }

func (*anthropicEncoder) keepAlive() string {
	return string(typed(object("type", "ping")).appendTo(nil))
}
