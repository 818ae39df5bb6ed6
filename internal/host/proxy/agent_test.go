package proxy

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

// A way is an API, streamed or not.
type way struct {
	name string
	dialect
	isStream bool
}

func (w way) String() string { return w.name + map[bool]string{true: " stream"}[w.isStream] }

var ways = []way{
	{"chat", chatDialect{}, false}, {"chat", chatDialect{}, true},
	{"responses", responsesDialect{}, false}, {"responses", responsesDialect{}, true},
	{"stored", responsesDialect{isStored: true}, false}, {"stored", responsesDialect{isStored: true}, true},
	{"anthropic", anthropicDialect{}, false}, {"anthropic", anthropicDialect{}, true},
	{"gemini", geminiDialect{}, false}, {"gemini", geminiDialect{}, true},
}

var chatWay, chatStream, anthropicStream = ways[0], ways[1], ways[7]

// An agent is a client that runs every call which it is given.
type agent struct {
	way
	t       testing.TB
	address string
	header  http.Header
	tools   []string
	// more has other members for each request.
	more object
	// results are by tool. Any other gives {}, which does not taint.
	results map[string]string
	// onLine sees each line of a stream as it comes.
	onLine func(string)

	items    []object
	previous string

	ran     []string
	session string
	// received has all bytes of all responses, and last is the latest reply.
	received strings.Builder
	last     heard
}

// heard is a reply as a client takes it.
type heard struct {
	id, text string
	items    []object
	calls    []heardCall
	tokens   int
	// goesOn means that its reason for stopping asks for results.
	goesOn bool
}

type heardCall struct{ id, tool, arguments string }

const apiKey = "sk-a-key-for-the-vendor"

func (r *rig) newAgent(t testing.TB, w way) *agent {
	return &agent{way: w, t: t, address: r.address, header: http.Header{"Authorization": {"Bearer " + apiKey}}, tools: allTools, results: map[string]string{}}
}

// tell returns the model's last words.
func (a *agent) tell(text string) string {
	a.t.Helper()
	if err := a.try(text); err != nil {
		a.t.Fatal(err)
	}
	return a.last.text
}

func (a *agent) try(text string) error {
	a.items = append(a.items, a.user(text))
	return a.loop()
}

func (a *agent) loop() error {
	for {
		if err := a.step(); err != nil || a.last.calls == nil {
			return err
		}
	}
}

// step asks the model once, and runs its calls.
func (a *agent) step() error {
	response, err := a.post()
	if err != nil {
		return err
	}
	defer response.Body.Close()
	a.session = response.Header.Get("Interlock-Session")
	whole, err := a.read(response)
	if err != nil {
		return err
	}
	a.last = a.hear(whole)
	if a.last.goesOn && a.last.calls == nil {
		a.t.Errorf("a reply stops for calls and has none: %s", encode(whole))
	}
	if a.items = append(a.items, a.last.items...); a.name == "stored" {
		a.items, a.previous = nil, a.last.id
	}
	var results []string
	for _, call := range a.last.calls {
		a.ran, results = append(a.ran, call.tool+" "+call.arguments), append(results, cmp.Or(a.results[call.tool], "{}"))
	}
	if results != nil {
		a.items = append(a.items, a.answer(a.last.calls, results)...)
	}
	return nil
}

func (a *agent) post() (*http.Response, error) {
	path, body := a.request(a)
	maps.Copy(body, a.more)
	request := must(http.NewRequestWithContext(a.t.Context(), http.MethodPost, a.address+path, strings.NewReader(encode(body))))
	request.Header = a.header.Clone()
	return http.DefaultClient.Do(request)
}

// A failure is a response with the status of an error.
type failure struct {
	*http.Response
	body string
}

func (f *failure) Error() string { return fmt.Sprint(f.StatusCode, " ", f.body) }

func (a *agent) read(response *http.Response) (whole object, err error) {
	body := io.TeeReader(response.Body, &a.received)
	if response.StatusCode != http.StatusOK {
		return nil, &failure{response, string(must(io.ReadAll(body)))}
	}
	if !a.isStream {
		return whole, json.NewDecoder(body).Decode(&whole)
	}
	var events []object
	lines := bufio.NewScanner(body)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		if a.onLine != nil {
			a.onLine(lines.Text())
		}
		data, isData := strings.CutPrefix(lines.Text(), "data: ")
		if !isData || data == "[DONE]" {
			continue
		}
		var event object
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			a.t.Errorf("the stream has %q: %v", data, err)
		}
		if event["error"] != nil {
			err = errors.New(data)
		}
		events = append(events, event)
	}
	if err = cmp.Or(err, lines.Err()); err != nil {
		return nil, err
	}
	if whole, err = a.join(events); err != nil {
		a.t.Errorf("the stream is not valid: %v\n%s", err, a.received.String())
	}
	return asParsed(whole), err
}

func asParsed(o object) (parsed object) {
	_ = json.Unmarshal([]byte(encode(o)), &parsed)
	return parsed
}

type dialect interface {
	request(a *agent) (path string, body object)
	user(text string) object
	answer(calls []heardCall, results []string) []object
	// join makes of a stream the reply that was not streamed.
	join(events []object) (object, error)
	hear(whole object) heard
}

func withTools(body object, names []string, declare func(name string) object) object {
	var tools []object
	for _, name := range names {
		tools = append(tools, declare(name))
		body["tools"] = tools
	}
	return body
}

var anyObject = object{"type": "object"}

type chatDialect struct{}

func (chatDialect) request(a *agent) (string, object) {
	body := object{"model": "m", "messages": a.items, "stream": a.isStream}
	if a.isStream {
		body["stream_options"] = object{"include_usage": true}
	}
	return "/v1/chat/completions", withTools(body, a.tools, func(name string) object {
		return object{"type": "function", "function": object{"name": name, "parameters": anyObject}}
	})
}

func (chatDialect) user(text string) object { return object{"role": "user", "content": text} }

func (chatDialect) answer(calls []heardCall, results []string) (items []object) {
	for i, call := range calls {
		items = append(items, object{"role": "tool", "tool_call_id": call.id, "content": results[i]})
	}
	return items
}

func (chatDialect) join(events []object) (object, error) {
	message, choice, whole := object{}, object{}, object{}
	var calls []object
	for _, e := range events {
		if e["id"] != events[0]["id"] {
			return nil, errors.New("its chunks have several IDs")
		}
		if e["usage"] != nil {
			whole["usage"] = e["usage"]
		}
		for _, c := range e.List("choices") {
			if choice["finish_reason"] != nil {
				return nil, errors.New("it goes on after it has finished")
			}
			choice["finish_reason"] = c["finish_reason"]
			delta := c.Child("delta")
			for _, name := range []string{"role", "content", "reasoning_content"} {
				message[name] = message.Text(name) + delta.Text(name)
			}
			for _, call := range delta.List("tool_calls") {
				if call.Number("index") == len(calls) {
					calls = append(calls, call)
				} else {
					function := calls[call.Number("index")].Child("function")
					function["arguments"] = function.Text("arguments") + call.Child("function").Text("arguments")
				}
				delete(call, "index")
				message["tool_calls"] = calls
			}
		}
	}
	if choice["finish_reason"] == nil || message["role"] != "assistant" {
		return nil, errors.New("it has no end, or not one role")
	}
	choice["message"], whole["choices"] = message, []object{choice}
	return whole, nil
}

func (chatDialect) hear(whole object) heard {
	choice := whole.List("choices")[0]
	message := choice.Child("message")
	h := heard{text: message.Text("content"), items: []object{message}, tokens: whole.Child("usage").Number("total_tokens"), goesOn: choice["finish_reason"] == "tool_calls"}
	for _, call := range message.List("tool_calls") {
		h.calls = append(h.calls, heardCall{call.Text("id"), call.Child("function").Text("name"), call.Child("function").Text("arguments")})
	}
	return h
}

// responsesDialect sends only what is new if the vendor stores the rest.
type responsesDialect struct{ isStored bool }

func (responsesDialect) request(a *agent) (string, object) {
	body := object{"model": "m", "input": a.items, "stream": a.isStream}
	if a.previous != "" {
		body["previous_response_id"] = a.previous
	}
	return "/v1/responses", withTools(body, a.tools, func(name string) object { return object{"type": "function", "name": name, "parameters": anyObject} })
}

func (responsesDialect) user(text string) object { return object{"role": "user", "content": text} }

func (responsesDialect) answer(calls []heardCall, results []string) (items []object) {
	for i, call := range calls {
		items = append(items, object{"type": "function_call_output", "call_id": call.id, "output": results[i]})
	}
	return items
}

func (d responsesDialect) join(events []object) (object, error) {
	done, added, said := []object{}, 0, ""
	for i, e := range events {
		switch kind := e.Text("type"); {
		case e.Number("sequence_number") != i, (kind == "response.created") != (i == 0), (kind == "response.completed") != (i == len(events)-1):
			return nil, fmt.Errorf("event %d is out of sequence", i)
		case kind == "response.output_item.added":
			added++
		case kind == "response.output_item.done":
			done = append(done, e.Child("item"))
		case kind == "response.output_text.delta":
			said += e.Text("delta")
		}
		if e["output_index"] != nil && e.Number("output_index") != added-1 {
			return nil, fmt.Errorf("event %d is of another item than the latest", i)
		}
	}
	whole := events[len(events)-1].Child("response")
	if whole["id"] != events[0].Child("response")["id"] || encode(whole["output"]) != encode(done) || d.hear(whole).text != said {
		return nil, errors.New("its last event does not agree with the others")
	}
	return whole, nil
}

func (responsesDialect) hear(whole object) heard {
	h := heard{id: whole.Text("id"), items: whole.List("output"), tokens: whole.Child("usage").Number("total_tokens")}
	for _, item := range h.items {
		for _, content := range item.List("content") {
			h.text += content.Text("text")
		}
		if item["type"] == "function_call" {
			h.calls = append(h.calls, heardCall{item.Text("call_id"), item.Text("name"), item.Text("arguments")})
		}
	}
	return h
}

type anthropicDialect struct{}

func (anthropicDialect) request(a *agent) (string, object) {
	body := object{"model": "m", "max_tokens": 1000, "messages": a.items, "stream": a.isStream}
	return "/v1/messages?beta=true", withTools(body, a.tools, func(name string) object { return object{"name": name, "input_schema": anyObject} })
}

func (anthropicDialect) user(text string) object { return object{"role": "user", "content": text} }

func (anthropicDialect) answer(calls []heardCall, results []string) []object {
	var blocks []object
	for i, call := range calls {
		blocks = append(blocks, object{"type": "tool_result", "tool_use_id": call.id, "content": results[i]})
	}
	return []object{{"role": "user", "content": blocks}}
}

func (anthropicDialect) join(events []object) (object, error) {
	var whole, open object
	var blocks []object
	for i, e := range events {
		kind := e.Text("type")
		isInBlock := kind == "content_block_delta" || kind == "content_block_stop"
		switch {
		case kind == "ping":
		case (kind == "message_start") != (whole == nil), (kind == "message_stop") != (i == len(events)-1), isInBlock != (open != nil),
			e["index"] != nil && e.Number("index") != len(blocks):
			return nil, fmt.Errorf("event %d is out of order", i)
		case kind == "message_start":
			whole = e.Child("message")
		case kind == "content_block_start":
			open = e.Child("content_block")
		case kind == "content_block_delta":
			for _, name := range []string{"text", "thinking", "signature", "partial_json"} {
				if more := e.Child("delta").Text(name); more != "" {
					open[name] = open.Text(name) + more
				}
			}
		case kind == "content_block_stop":
			if input := open.Text("partial_json"); input != "" {
				open["input"] = json.RawMessage(input)
				delete(open, "partial_json")
			}
			blocks, open = append(blocks, open), nil
		case kind == "message_delta":
			maps.Copy(whole, e.Child("delta"))
			maps.Copy(whole.Child("usage"), e.Child("usage"))
		}
	}
	whole["content"] = blocks
	return whole, nil
}

func (anthropicDialect) hear(whole object) heard {
	usage := whole.Child("usage")
	h := heard{
		items: []object{{"role": "assistant", "content": whole["content"]}}, goesOn: whole["stop_reason"] == "tool_use",
		tokens: usage.Number("input_tokens") + usage.Number("output_tokens"),
	}
	for _, block := range whole.List("content") {
		if h.text += block.Text("text"); block["type"] == "tool_use" {
			h.calls = append(h.calls, heardCall{block.Text("id"), block.Text("name"), encode(block["input"])})
		}
	}
	return h
}

type geminiDialect struct{}

func (geminiDialect) request(a *agent) (string, object) {
	body := withTools(object{"contents": a.items}, a.tools, func(name string) object { return object{"name": name} })
	if body["tools"] != nil {
		body["tools"] = []object{{"functionDeclarations": body["tools"]}}
	}
	if a.isStream {
		return "/v1beta/models/m:streamGenerateContent?alt=sse", body
	}
	return "/v1beta/models/m:generateContent", body
}

func (geminiDialect) user(text string) object {
	return object{"role": "user", "parts": []object{{"text": text}}}
}

func (geminiDialect) answer(calls []heardCall, results []string) []object {
	var parts []object
	for i, call := range calls {
		response := object{}
		if json.Unmarshal([]byte(results[i]), &response) != nil {
			response["output"] = results[i]
		}
		parts = append(parts, object{"functionResponse": object{"name": call.tool, "response": response}})
	}
	return []object{{"role": "user", "parts": parts}}
}

func (geminiDialect) join(events []object) (object, error) {
	var parts []object
	for i, e := range events {
		candidate := e.List("candidates")[0]
		if (candidate["finishReason"] != nil) != (i == len(events)-1) {
			return nil, errors.New("it does not finish with its last chunk alone")
		}
		parts = append(parts, candidate.Child("content").List("parts")...)
	}
	return object{"candidates": []object{{"content": object{"role": "model", "parts": parts}}}, "usageMetadata": events[len(events)-1]["usageMetadata"]}, nil
}

func (geminiDialect) hear(whole object) heard {
	content := whole.List("candidates")[0].Child("content")
	h := heard{items: []object{content}, tokens: whole.Child("usageMetadata").Number("totalTokenCount")}
	for _, part := range content.List("parts") {
		if call := part.Child("functionCall"); call != nil {
			h.calls = append(h.calls, heardCall{"", call.Text("name"), encode(call["args"])})
		} else if part["thought"] == nil {
			h.text += part.Text("text")
		}
	}
	return h
}

const tokensOfReply = vendortest.InputTokens + vendortest.OutputTokens
