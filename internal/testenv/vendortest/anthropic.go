package vendortest

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

type anthropic struct{}

func (anthropic) check(_ *Vendor, request Object) (err error) {
	var open pending
	for _, m := range request.List("messages") {
		if blocks, isList := m["content"].([]any); isList && len(blocks) == 0 && m.Text("role") != "system" {
			return errors.New("a message is empty")
		}
		var called pending
		for _, block := range m.List("content") {
			switch kind := block.Text("type"); {
			case kind == "tool_result":
				err = cmp.Or(err, open.answer(block.Text("tool_use_id")))
				continue
			case kind == "tool_use":
				called = append(called, block.Text("id"))
			case kind == "thinking" && block.Text("signature") != sign(block.Text("thinking")):
				return errors.New("a thinking block has changed")
			case kind == "text" && strings.TrimSpace(block.Text("text")) == "":
				return errors.New("a text block is empty")
			}
			err = cmp.Or(err, open.settled()) // Results come first.
		}
		err, open = cmp.Or(err, open.settled()), called
	}
	return cmp.Or(err, open.settled())
}

func (anthropic) message(r reply, content []Object, stopReason any, outputTokens int) Object {
	return Object{
		"id": r.id("msg"), "type": "message", "role": "assistant", "model": r.request["model"], "content": content, "stop_reason": stopReason,
		"stop_sequence": nil, "usage": Object{"input_tokens": InputTokens, "output_tokens": outputTokens},
	}
}

func (anthropic) stopReason(r reply) string {
	if r.Calls != nil {
		return "tool_use"
	}
	return "end_turn"
}

func (a anthropic) whole(r reply) Object {
	content := []Object{}
	if r.Thought != "" {
		content = append(content, Object{"type": "thinking", "thinking": r.Thought, "signature": sign(r.Thought)})
	}
	if r.Text != "" {
		content = append(content, Object{"type": "text", "text": r.Text})
	}
	for i, call := range r.Calls {
		content = append(content, Object{"type": "tool_use", "id": r.callID(i), "name": call.Tool, "input": json.RawMessage(call.Arguments)})
	}
	return a.message(r, content, a.stopReason(r), OutputTokens)
}

func (a anthropic) events(r reply) []string {
	events := []string{typed("message_start", Object{"message": a.message(r, []Object{}, nil, 1)}), typed("ping", Object{})}
	index := 0
	block := func(start Object, kind, member, text string, last ...Object) {
		events = append(events, typed("content_block_start", Object{"index": index, "content_block": start}))
		var deltas []Object
		for _, piece := range pieces(text) {
			deltas = append(deltas, Object{"type": kind, member: piece})
		}
		for _, delta := range append(deltas, last...) {
			events = append(events, typed("content_block_delta", Object{"index": index, "delta": delta}))
		}
		events = append(events, typed("content_block_stop", Object{"index": index}))
		index++
	}
	if r.Thought != "" {
		signature := Object{"type": "signature_delta", "signature": sign(r.Thought)}
		block(Object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", r.Thought, signature)
	}
	if r.Text != "" {
		block(Object{"type": "text", "text": ""}, "text_delta", "text", r.Text)
	}
	for i, call := range r.Calls {
		block(Object{"type": "tool_use", "id": r.callID(i), "name": call.Tool, "input": Object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	delta := Object{"delta": Object{"stop_reason": a.stopReason(r), "stop_sequence": nil}, "usage": Object{"output_tokens": OutputTokens}}
	return append(events, typed("message_delta", delta), typed("message_stop", Object{}))
}
