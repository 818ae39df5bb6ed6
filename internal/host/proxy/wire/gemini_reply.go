package wire

import (
	"cmp"
	"errors"
	"slices"

	"github.com/interlock-pdp/interlock/internal/rawjson"
)

// geminiSources are the members of a candidate that tell what the model read.
var geminiSources = []string{"groundingMetadata", "citationMetadata", "urlContextMetadata"}

func geminiKind(part Object) Kind {
	isOnly := func(names ...string) bool {
		return !slices.ContainsFunc(part, func(m rawjson.Member) bool {
			return m.Value.Kind() != 'n' && !slices.Contains(names, m.Name) && m.Name != "thought" && m.Name != "thoughtSignature"
		})
	}
	switch {
	case isOnly("text") && part.IsTrue("thought"):
		return Reasoning
	case isOnly("text"):
		return Text
	case isOnly("executableCode", "codeExecutionResult", "toolCall", "toolResponse", "inlineData", "fileData"):
		return Other
	}
	return Call
}

// noteGemini takes a reply or a chunk, and returns its candidate, if it has one, with that one's parts.
func noteGemini(reply *Reply, data Object) (candidate Object, parts []Object, err error) {
	reply.ID, reply.Model = cmp.Or(reply.ID, data.Text("responseId")), cmp.Or(reply.Model, data.Text("modelVersion"))
	reply.usage = orElse(data.Child("usageMetadata"), reply.usage)
	candidates := itemsOf(data.Get("candidates"))
	if len(candidates) > 1 {
		return nil, nil, errors.New("it has several candidates")
	}
	if len(candidates) == 1 {
		candidate = rawjson.Parse(candidates[0])
	}
	for _, name := range geminiSources {
		if v := candidate.Get(name); v != nil {
			reply.sources = reply.sources.With(name, v)
		}
	}
	content := candidate.Child("content")
	for _, item := range itemsOf(content.Get("parts")) {
		part := rawjson.Parse(item)
		call := rawjson.Parse(either(part, "functionCall"))
		if part == nil || either(call, "partialArgs") != nil || either(call, "willContinue").Kind() == 't' {
			return nil, nil, errors.New("it has a part that is not whole; turn off streamFunctionCallArguments")
		}
		parts, err = append(parts, part), cmp.Or(err, ambiguous(call, "name", "args"))
	}
	return candidate, parts, cmp.Or(err, ambiguous(data, "candidates"), ambiguous(candidate, "content"), ambiguous(content, "parts"))
}

func (gemini) readReply(reply *Reply) error {
	candidate, parts, err := noteGemini(reply, reply.body)
	if err == nil && candidate == nil && reply.body.Get("promptFeedback") == nil && reply.usage == nil {
		err = errors.New("it has no candidate")
	}
	for _, part := range parts {
		reply.Parts = append(reply.Parts, &Part{Kind: geminiKind(part), Item: part})
	}
	return err
}

func candidateOf(data Object) Object {
	if candidates := itemsOf(data.Get("candidates")); len(candidates) > 0 {
		return rawjson.Parse(candidates[0])
	}
	return nil
}

// withParts returns a reply or a chunk with other parts. The grounding's supports and the log probabilities quote the old ones.
func withParts(data Object, parts []Value) Object {
	candidate := without(candidateOf(data), "logprobsResult")
	if grounding := candidate.Child("groundingMetadata"); grounding != nil && !slices.EqualFunc(parts, partsOf(data), slices.Equal) {
		candidate = candidate.With("groundingMetadata", grounding.Without("groundingSupports"))
	}
	return data.With("candidates", []Object{candidate.With("content", object("role", "model", "parts", List(parts)))})
}

func partsOf(data Object) []Value { return itemsOf(candidateOf(data).Child("content").Get("parts")) }

func (gemini) writeReply(reply *Reply, parts []*Part, usage Object) Object {
	return withUsage(withParts(reply.body, itemsOfParts(parts)), "usageMetadata", usage)
}

func (gemini) tokens(usage Object) (input, output int64) {
	return number(usage, "promptTokenCount") + number(usage, "toolUsePromptTokenCount"), number(usage, "candidatesTokenCount") + number(usage, "thoughtsTokenCount")
}

type geminiDecoder struct {
	request *Request
	reply   *Reply
	// open is the part of text that the next chunk may add to, and grown has its members.
	open  *Part
	grown *growing
}

func (gemini) decoder(r *Request, reply *Reply) decoder {
	return &geminiDecoder{request: r, reply: reply}
}

func (d *geminiDecoder) decode(e event, chunk Object) (pieces []Piece, err error) {
	candidate, parts, err := noteGemini(d.reply, chunk)
	if err != nil || chunk == nil {
		return nil, err
	}
	if d.request.head == nil {
		d.request.head = without(chunk, "candidates", "usageMetadata")
	}
	if candidate.Text("finishReason") != "" || chunk.Child("promptFeedback").Get("blockReason") != nil {
		d.reply.body, d.reply.isWhole = chunk, true
	}
	for _, part := range parts {
		kind := geminiKind(part)
		if len(parts) > 1 {
			e = event{data: textOf(withParts(chunk, []Value{textOf(part)}))}
		}
		if d.open != nil && (d.open.Kind != kind || d.grown.Get("thoughtSignature") != nil) {
			pieces = append(pieces, d.closeText())
		}
		pieces = append(pieces, d.add(kind, part, e))
	}
	return pieces, nil
}

func (d *geminiDecoder) add(kind Kind, part Object, e event) Piece {
	if kind == Call || kind == Other {
		p := &Part{Kind: kind, Item: part}
		d.reply.Parts = append(d.reply.Parts, p)
		return Piece{Part: p, Ends: true, event: e}
	}
	if d.open == nil {
		d.open, d.grown = &Part{Kind: kind}, &growing{}
		d.reply.Parts = append(d.reply.Parts, d.open)
	}
	for _, m := range part {
		d.grown.add(m.Name, m.Value)
	}
	if kind == Reasoning {
		return Piece{Part: d.open, event: e}
	}
	return Piece{Part: d.open, Text: part.Text("text"), event: e}
}

func (d *geminiDecoder) closeText() Piece {
	p := d.open
	p.Item, d.open = d.grown.whole(), nil
	return Piece{Part: p, Ends: true}
}

func (d *geminiDecoder) finish() {
	if d.open != nil {
		d.closeText()
	}
}

type geminiEncoder struct {
	paragraphs
	request *Request
	// pending has the parts for the next chunk. So the last has some beside its reason for finishing, as the vendor's does.
	pending []Value
}

func (gemini) encoder(r *Request) encoder { return &geminiEncoder{request: r} }

// flush writes the pending parts, and then some more.
func (g *geminiEncoder) flush(parts ...Value) []event {
	parts, g.pending = append(g.pending, parts...), nil
	if len(parts) == 0 {
		return nil
	}
	return []event{{data: textOf(withParts(g.request.head, parts))}}
}

func (g *geminiEncoder) relay(p Piece, isFirst bool) []event {
	chunk := rawjson.Parse(p.event.data)
	parts := partsOf(chunk)
	if p.Text != "" {
		if lead := g.lead(); lead != "" {
			parts = []Value{textOf(rawjson.Parse(parts[0]).With("text", lead+p.Text))}
		}
	}
	switch {
	case candidateOf(chunk).Text("finishReason") != "":
		g.pending = append(g.pending, parts...)
		return nil
	case isFirst:
		return append(g.flush(), p.event)
	}
	return g.flush(parts...)
}

func (*geminiEncoder) begin(*Part) []event { return nil }

func (g *geminiEncoder) say(_ *Part, text string) []event {
	return g.flush(textOf(object("text", g.lead()+text)))
}

func (g *geminiEncoder) end(p *Part) []event {
	if signature := p.Item.Get("thoughtSignature"); signature != nil {
		g.pending = append(g.pending, textOf(object("text", "", "thoughtSignature", signature)))
	}
	return nil
}

func (g *geminiEncoder) whole(p *Part) []event {
	item := p.Item
	if text := item.Text("text"); p.Kind == Text && text != "" {
		item = item.With("text", g.lead()+text)
	}
	g.pending = append(g.pending, textOf(item))
	return nil
}

func (g *geminiEncoder) close(last *Reply, _ []*Part, usage Object) []event {
	chunk := merged(last.body, g.request.head)
	if len(g.pending) > 0 {
		chunk = withParts(chunk, g.pending)
	} else if len(partsOf(chunk)) > 0 {
		chunk = withParts(chunk, []Value{textOf(object("text", ""))})
	}
	return []event{{data: textOf(withUsage(chunk, "usageMetadata", usage))}}
}

func (*geminiEncoder) fail(body Value) []event { return []event{{data: body}} }

// keepAlive is no comment, which would make Google's SDKs lose the rest of the stream.
func (*geminiEncoder) keepAlive() string { return "\n\n" }
