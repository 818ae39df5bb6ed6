package wire

import (
	"cmp"
	"errors"
	"slices"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// chatSources are where compatible servers list what a model read.
var chatSources = []string{"citations", "search_results"}

// noteChat takes a reply or a chunk, and returns its choice, if it has one, with that one's message or delta.
func noteChat(reply *Reply, data Object, member string) (choice, message Object, err error) {
	reply.ID, reply.Model = cmp.Or(reply.ID, data.Text("id")), cmp.Or(reply.Model, data.Text("model"))
	reply.usage = orElse(data.Child("usage"), reply.usage)
	for _, name := range chatSources {
		if v := data.Get(name); v != nil {
			reply.sources = reply.sources.With(name, v)
		}
	}
	choices := itemsOf(data.Get("choices"))
	if len(choices) > 1 {
		return nil, nil, errors.New("it has several choices")
	}
	if len(choices) == 1 {
		choice = rawjson.Parse(choices[0])
		message = choice.Child(member)
	}
	if message.Get("function_call") != nil {
		return nil, nil, errors.New(`it has a "function_call", which "tool_calls" replaces`)
	}
	return choice, message, cmp.Or(ambiguous(data, "choices"), ambiguous(choice, member), ambiguous(message, "tool_calls", "function_call", "content"))
}

// besideText returns the members of a message or a delta, other than its text and its calls, that hold something.
func besideText(message Object) Object {
	return slices.DeleteFunc(without(message, "role", "content", "tool_calls"), func(m rawjson.Member) bool { return isEmpty(m.Value) })
}

func (chat) readReply(reply *Reply) error {
	_, message, err := noteChat(reply, reply.body, "message")
	if err == nil && message == nil {
		err = errors.New("it has no choice with a message")
	}
	if rest := besideText(message); len(rest) > 0 {
		reply.Parts = append(reply.Parts, &Part{Kind: Reasoning, Item: rest})
	}
	if content := message.Get("content"); !isEmpty(content) {
		reply.Parts = append(reply.Parts, &Part{Kind: Text, Item: object("content", content)})
	}
	for _, call := range itemsOf(message.Get("tool_calls")) {
		reply.Parts = append(reply.Parts, &Part{Item: rawjson.Parse(call)})
	}
	return err
}

func (chat) writeReply(reply *Reply, parts []*Part, usage Object) Object {
	choice := finished(rawjson.Parse(itemsOf(reply.body.Get("choices"))[0]), parts).With("message", chatMessage(parts))
	return withUsage(reply.body.With("choices", []Object{choice}), "usage", usage)
}

func withUsage(o Object, name string, usage Object) Object {
	if usage == nil {
		return o
	}
	return o.With(name, usage)
}

// finished returns a choice whose reason for finishing fits some parts. Its log probabilities might spell out others.
func finished(choice Object, parts []*Part) Object {
	if choice.Get("logprobs") != nil {
		choice = choice.With("logprobs", null)
	}
	if !hasCall(parts) && choice.Text("finish_reason") == "tool_calls" {
		return choice.With("finish_reason", "stop")
	}
	return choice
}

func (chat) tokens(usage Object) (input, output int64) {
	return number(usage, "prompt_tokens"), number(usage, "completion_tokens")
}

type chatDecoder struct {
	request *Request
	reply   *Reply
	// grown has the members so far of each part. A call's are those of its function.
	grown      map[*Part]*growing
	text, rest *Part
	calls      map[int64]*Part
	isDone     bool
}

func (chat) decoder(r *Request, reply *Reply) decoder {
	return &chatDecoder{request: r, reply: reply, grown: map[*Part]*growing{}, calls: map[int64]*Part{}}
}

func (d *chatDecoder) newPart(kind Kind) *Part {
	p := &Part{Kind: kind}
	d.reply.Parts, d.grown[p] = append(d.reply.Parts, p), &growing{}
	return p
}

func (d *chatDecoder) decode(e event, chunk Object) (pieces []Piece, err error) {
	if chunk == nil {
		d.isDone = true
		return nil, nil
	}
	choice, delta, err := noteChat(d.reply, chunk, "delta")
	if err != nil {
		return nil, err
	}
	if d.request.head.Text("id") == "" {
		d.request.head = without(chunk, "choices", "usage", "obfuscation")
	}
	hasFinished := choice.Text("finish_reason") != ""
	if hasFinished {
		d.reply.body = chunk
	}
	rest, content, calls := besideText(delta), delta.Get("content"), itemsOf(delta.Get("tool_calls"))
	// only returns the chunk with no more of its delta than some members.
	only := func(members Object) event {
		if !hasFinished && calls == nil && choice.Get("message") == nil && (len(rest) == 0 || isEmpty(content)) {
			return e
		}
		alone := without(choice, "message", "logprobs").With("delta", members).With("finish_reason", null)
		return event{e.name, textOf(chunk.Without("usage").With("choices", []Object{alone}))}
	}
	if len(rest) > 0 {
		pieces = append(pieces, d.addRest(rest, only(rest)))
	}
	if !isEmpty(content) {
		pieces = append(pieces, d.addText(content, only(object("content", content)))...)
	}
	for _, call := range calls {
		pieces = append(pieces, Piece{Part: d.addCall(rawjson.Parse(call))})
	}
	if pieces == nil && !hasFinished && chunk.Get("usage") == nil {
		return []Piece{{event: only(Object{})}}, nil
	}
	return pieces, nil
}

func (d *chatDecoder) addRest(members Object, e event) Piece {
	if d.rest == nil {
		d.rest = d.newPart(Reasoning)
	}
	for _, m := range members {
		d.grown[d.rest].add(m.Name, m.Value)
	}
	return Piece{Part: d.rest, event: e}
}

// addText ends the reasoning before the answer, so that both can be shown in order.
func (d *chatDecoder) addText(content Value, e event) (pieces []Piece) {
	if d.text == nil {
		if d.rest != nil {
			d.rest.Item = d.grown[d.rest].whole()
			pieces, d.rest = []Piece{{Part: d.rest, Ends: true}}, nil
		}
		d.text = d.newPart(Text)
	}
	d.grown[d.text].add("content", content)
	return append(pieces, Piece{Part: d.text, Text: rawjson.Unquote(content), event: e})
}

func (d *chatDecoder) addCall(delta Object) *Part {
	index, id := number(delta, "index"), delta.Text("id")
	p := d.calls[index]
	if p == nil || id != "" && id != p.Item.Text("id") { // Some servers number every call 0.
		p = d.newPart(Call)
		d.calls[index], p.Item = p, object("id", id, "type", "function")
	}
	for _, m := range without(delta, "index", "id") {
		switch {
		case isEmpty(m.Value):
		case m.Name == "function" || m.Name == "custom":
			p.Item = p.Item.With("type", m.Name)
			d.addToFunction(d.grown[p], rawjson.Parse(m.Value))
		default:
			p.Item = p.Item.With(m.Name, m.Value)
		}
	}
	return p
}

func (*chatDecoder) addToFunction(function *growing, delta Object) {
	for _, m := range delta {
		if isRepeated := m.Name == "name" && string(function.texts["name"]) == delta.Text("name"); !isRepeated {
			function.add(m.Name, m.Value)
		}
	}
}

func (d *chatDecoder) finish() {
	for p, grown := range d.grown {
		if p.Kind == Call {
			p.Item = p.Item.With(p.Item.Text("type"), grown.whole())
		} else {
			p.Item = grown.whole()
		}
	}
	// Some servers send no last mark. Without one, nothing shows that a call is all there.
	d.reply.isWhole = d.reply.body != nil && (d.isDone || len(d.calls) == 0)
}

type chatEncoder struct {
	paragraphs
	request *Request
	hasRole bool
	calls   int
}

func (chat) encoder(r *Request) encoder { return &chatEncoder{request: r} }

func (c *chatEncoder) relay(p Piece, isFirst bool) []event {
	chunk := rawjson.Parse(p.event.data)
	choices := itemsOf(chunk.Get("choices"))
	if len(choices) == 0 || p.Part == nil && !isFirst {
		return onlyIf(isFirst, p.event)
	}
	choice := rawjson.Parse(choices[0])
	delta, lead := choice.Child("delta"), ""
	if p.Text != "" {
		lead = c.lead()
	}
	if isFirst && (c.hasRole || delta.Get("role") != nil) {
		c.hasRole = true
		return []event{p.event}
	}
	if lead != "" {
		delta = delta.With("content", lead+p.Text)
	}
	chunk = merged(chunk.Without("usage"), c.request.head)
	return []event{{data: textOf(chunk.With("choices", []Object{choice.With("delta", c.withRole(delta))}))}}
}

func onlyIf(holds bool, e event) []event {
	if holds {
		return []event{e}
	}
	return nil
}

// withRole gives the role once, since clients join the texts of all deltas.
func (c *chatEncoder) withRole(delta Object) Object {
	if c.hasRole {
		return delta.Without("role")
	}
	c.hasRole = true
	return delta.With("role", "assistant")
}

func (c *chatEncoder) chunk(delta Object) []event {
	choice := object("index", 0, "delta", c.withRole(delta), "finish_reason", null)
	return []event{{data: textOf(c.request.head.With("choices", []Object{choice}))}}
}

func (*chatEncoder) begin(*Part) []event { return nil }

func (c *chatEncoder) say(_ *Part, text string) []event {
	return c.chunk(object("content", c.lead()+text))
}

func (*chatEncoder) end(*Part) []event { return nil }

func (c *chatEncoder) whole(p *Part) []event {
	switch {
	case p.Kind == Call:
		c.calls++
		return c.chunk(object("tool_calls", []Object{merged(object("index", c.calls-1), p.Item)}))
	case p.Item.Text("content") != "":
		return c.say(p, p.Item.Text("content"))
	}
	return c.chunk(p.Item)
}

func (c *chatEncoder) close(last *Reply, parts []*Part, usage Object) []event {
	choice := finished(rawjson.Parse(itemsOf(last.body.Get("choices"))[0]), parts).Without("message").With("delta", c.withRole(Object{}))
	chunk := merged(last.body, c.request.head).With("choices", []Object{choice})
	if chunk.Get("usage") != nil {
		chunk, usage = chunk.With("usage", usage), nil
	}
	events := []event{{data: textOf(chunk)}}
	if c.request.wantsUsage && usage != nil {
		events = append(events, event{data: textOf(c.request.head.With("choices", noItems).With("usage", usage))})
	}
	return append(events, event{data: Value(doneMark)})
}

func (*chatEncoder) fail(body Value) []event { return []event{{data: body}} }

func (*chatEncoder) keepAlive() string { return comment }
