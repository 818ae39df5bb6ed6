package vendortest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type gemini struct{}

// check wants a turn's results in the order of its calls, and a signature on the first of them.
func (gemini) check(_ *Vendor, request Object) error {
	var open []string
	for _, content := range append(request.List("contents"), Object{"parts": []any{nil}}) {
		if len(content.List("parts")) == 0 {
			return errors.New("a turn has no parts")
		}
		var called, answered []string
		for _, part := range content.List("parts") {
			if call := part.Child("functionCall"); call != nil {
				signature := strings.NewReplacer("-", "+", "_", "/").Replace(part.Text("thoughtSignature"))
				if called == nil && signature != sign(call.Text("name")) {
					return fmt.Errorf("the call to %q lacks its thought signature", call.Text("name"))
				}
				called = append(called, call.Text("name"))
			}
			if result := part.Child("functionResponse"); result != nil {
				answered = append(answered, result.Text("name"))
			}
		}
		if content.Text("role") == "model" && answered == nil {
			open = append(open, called...) // Some clients keep each chunk as a turn.
			continue
		}
		if !slices.Equal(open, answered) {
			return fmt.Errorf("the calls to %q are followed by results of %q", open, answered)
		}
		open = nil
	}
	return nil
}

func (gemini) chunk(r reply, isLast bool, parts ...Object) Object {
	candidate := Object{"index": 0, "content": Object{"role": "model", "parts": parts}}
	usage := Object{"promptTokenCount": InputTokens, "totalTokenCount": InputTokens}
	if isLast {
		candidate["finishReason"], usage["candidatesTokenCount"], usage["totalTokenCount"] = "STOP", OutputTokens, InputTokens+OutputTokens
	}
	return Object{"candidates": []Object{candidate}, "usageMetadata": usage, "modelVersion": "scripted", "responseId": r.id("resp")}
}

func (gemini) calls(r reply) (parts []Object) {
	for _, call := range r.Calls {
		parts = append(parts, Object{"functionCall": Object{"name": call.Tool, "args": json.RawMessage(call.Arguments)}})
	}
	if parts != nil {
		parts[0]["thoughtSignature"] = sign(r.Calls[0].Tool)
	}
	return parts
}

func (g gemini) whole(r reply) Object {
	var parts []Object
	if r.Thought != "" {
		parts = append(parts, Object{"text": r.Thought, "thought": true})
	}
	if r.Text != "" {
		parts = append(parts, Object{"text": r.Text})
	}
	return g.chunk(r, true, append(parts, g.calls(r)...)...)
}

func (g gemini) events(r reply) (events []string) {
	var chunks [][]Object
	if r.Thought != "" {
		chunks = append(chunks, []Object{{"text": r.Thought, "thought": true}})
	}
	for _, piece := range pieces(r.Text) {
		chunks = append(chunks, []Object{{"text": piece}})
	}
	if r.Calls != nil {
		chunks = append(chunks, g.calls(r))
	}
	for i, parts := range chunks {
		events = append(events, strings.ReplaceAll(data(g.chunk(r, i == len(chunks)-1, parts...)), "\n", "\r\n"))
	}
	return events
}
