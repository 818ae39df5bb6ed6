package vendortest

import (
	"cmp"
	"errors"
)

type chat struct{}

func (chat) check(_ *Vendor, request Object) (err error) {
	if request["tools"] == nil && request["tool_choice"] != nil {
		return errors.New("tool_choice needs tools")
	}
	var open pending
	for _, m := range request.List("messages") {
		if m.Text("role") == "tool" {
			err = cmp.Or(err, open.answer(m.Text("tool_call_id")))
			continue
		}
		err = cmp.Or(err, open.settled())
		for _, call := range m.List("tool_calls") {
			open = append(open, call.Text("id"))
		}
	}
	return cmp.Or(err, open.settled())
}

func (chat) envelope(r reply, kind string, choices ...Object) Object {
	return Object{"id": r.id("chatcmpl"), "object": kind, "created": 1, "model": "scripted", "choices": append([]Object{}, choices...)}
}

func (chat) finishReason(r reply) string {
	if r.Calls != nil {
		return "tool_calls"
	}
	return "stop"
}

var chatUsage = Object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}

func (c chat) whole(r reply) Object {
	message := Object{"role": "assistant", "content": nil}
	if r.Thought != "" {
		message["reasoning_content"] = r.Thought
	}
	if r.Text != "" {
		message["content"] = r.Text
	}
	var calls []Object
	for i, call := range r.Calls {
		calls = append(calls, Object{"id": r.callID(i), "type": "function", "function": Object{"name": call.Tool, "arguments": call.Arguments}})
		message["tool_calls"] = calls
	}
	whole := c.envelope(r, "chat.completion", Object{"index": 0, "message": message, "finish_reason": c.finishReason(r)})
	whole["usage"] = chatUsage
	return whole
}

func (c chat) events(r reply) (events []string) {
	add := func(delta Object, finishReason any) {
		events = append(events, data(c.envelope(r, "chat.completion.chunk", Object{"index": 0, "delta": delta, "finish_reason": finishReason})))
	}
	add(Object{"role": "assistant", "content": ""}, nil)
	for _, piece := range pieces(r.Thought) {
		add(Object{"reasoning_content": piece}, nil)
	}
	for _, piece := range pieces(r.Text) {
		add(Object{"content": piece}, nil)
	}
	for i, call := range r.Calls {
		add(Object{"tool_calls": []Object{{"index": i, "id": r.callID(i), "type": "function", "function": Object{"name": call.Tool, "arguments": ""}}}}, nil)
		for _, piece := range pieces(call.Arguments) {
			add(Object{"tool_calls": []Object{{"index": i, "function": Object{"arguments": piece}}}}, nil)
		}
	}
	add(Object{}, c.finishReason(r))
	if r.request.Child("stream_options")["include_usage"] == true {
		last := c.envelope(r, "chat.completion.chunk")
		last["usage"] = chatUsage
		events = append(events, data(last))
	}
	return append(events, "data: [DONE]\n\n")
}
