package vendortest

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
)

type responses struct{}

func (responses) check(v *Vendor, request Object) (err error) {
	var open pending
	if id := request.Text("previous_response_id"); id != "" {
		var isStored bool
		if open, isStored = v.stored[id]; !isStored {
			return fmt.Errorf("there is no response %q", id)
		}
	}
	for _, item := range request.List("input") {
		switch kind, id := item.Text("type"), item.Text("id"); {
		case kind == "function_call":
			open = append(open, item.Text("call_id"))
		case kind == "function_call_output":
			err = cmp.Or(err, open.answer(item.Text("call_id")))
		case kind == "reasoning" && item.Text("encrypted_content") != sign(id):
			return fmt.Errorf("the reasoning %q has changed", id)
		case strings.HasPrefix(id, "msg_interlock") && request["store"] != false:
			return fmt.Errorf("there is no item %q", id)
		}
	}
	return cmp.Or(err, open.settled())
}

func (responses) response(r reply, status string, output []Object) Object {
	response := Object{
		"id": r.id("resp"), "object": "response", "created_at": 1, "model": r.request["model"], "status": status, "output": output,
		"parallel_tool_calls": true, "tool_choice": "auto", "tools": []Object{},
	}
	if status == "completed" {
		response["usage"] = Object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
			"input_tokens_details": Object{"cached_tokens": 0}, "output_tokens_details": Object{"reasoning_tokens": 0},
		}
	}
	return response
}

func outputText(text string) Object {
	return Object{"type": "output_text", "text": text, "annotations": []Object{}}
}

func (responses) output(r reply) []Object {
	output := []Object{}
	if id := r.id("rs"); r.Thought != "" {
		output = append(output, Object{"type": "reasoning", "id": id, "summary": []Object{{"type": "summary_text", "text": r.Thought}}, "encrypted_content": sign(id)})
	}
	if r.Text != "" {
		output = append(output, Object{"type": "message", "id": r.id("msg"), "role": "assistant", "status": "completed", "content": []Object{outputText(r.Text)}})
	}
	for i, call := range r.Calls {
		output = append(output, Object{
			"type": "function_call", "id": fmt.Sprint(r.id("fc"), i), "call_id": r.callID(i), "name": call.Tool, "arguments": call.Arguments, "status": "completed",
		})
	}
	return output
}

func (d responses) whole(r reply) Object { return d.response(r, "completed", d.output(r)) }

func (d responses) events(r reply) (events []string) {
	add := func(kind string, members ...Object) {
		event := Object{"sequence_number": len(events)}
		for _, m := range members {
			maps.Copy(event, m)
		}
		events = append(events, typed("response."+kind, event))
	}
	add("created", Object{"response": d.response(r, "in_progress", []Object{})})
	for index, item := range d.output(r) {
		place, opening := Object{"output_index": index, "item_id": item["id"]}, maps.Clone(item)
		open := func(members Object) {
			maps.Copy(opening, members)
			add("output_item.added", Object{"output_index": index, "item": opening})
		}
		switch item["type"] {
		case "reasoning":
			open(Object{"summary": []Object{}})
			add("reasoning_summary_part.added", place, Object{"summary_index": 0, "part": Object{"type": "summary_text", "text": ""}})
			add("reasoning_summary_text.delta", place, Object{"summary_index": 0, "delta": r.Thought})
		case "message":
			open(Object{"status": "in_progress", "content": []Object{}})
			place["content_index"] = 0
			add("content_part.added", place, Object{"part": outputText("")})
			for _, piece := range pieces(r.Text) {
				add("output_text.delta", place, Object{"delta": piece, "logprobs": []Object{}})
			}
			add("output_text.done", place, Object{"text": r.Text, "logprobs": []Object{}})
			add("content_part.done", place, Object{"part": outputText(r.Text)})
		default:
			open(Object{"status": "in_progress", "arguments": ""})
			for _, piece := range pieces(item.Text("arguments")) {
				add("function_call_arguments.delta", place, Object{"delta": piece})
			}
			add("function_call_arguments.done", place, Object{"name": item["name"], "arguments": item["arguments"]})
		}
		add("output_item.done", Object{"output_index": index, "item": item})
	}
	add("completed", Object{"response": d.whole(r)})
	return events
}
