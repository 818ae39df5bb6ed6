//go:build linux

package claudecode

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type object = map[string]any

// A call is one that the model makes. Its ID is the test's own name for it.
type call struct {
	id, tool string
	input    object
}

// A turn is one answer of the model: calls, or else text.
type turn struct {
	calls []call
	text  string
	// before runs while Claude Code waits for the answer.
	before func()
}

func use(id, tool string, input object) turn { return turn{calls: []call{{id, tool, input}}} }

// shop calls a tool of the test's MCP server, with arguments given as name and value in turn.
func shop(id, tool string, arguments ...string) turn {
	input := object{"id": id}
	for pair := range slices.Chunk(arguments, 2) {
		input[pair[0]] = pair[1]
	}
	return use(id, "mcp__shop__"+tool, input)
}

func bash(id, command string) turn { return use(id, "Bash", object{"command": command}) }

func together(turns ...turn) (all turn) {
	for _, t := range turns {
		all.calls = append(all.calls, t.calls...)
	}
	return all
}

func say(text string) turn { return turn{text: text} }

// delegated starts the prompt of a sub-agent, which has a script of its own.
const delegated = "Delegated:"

// A model speaks Anthropic's Messages API from a script.
type model struct {
	mu             sync.Mutex
	main, subagent []turn
	// read has the messages of every request.
	read    []string
	answers int
}

func (m *model) plan(turns ...turn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.main = append(m.main, turns...)
}

func (m *model) hasRead(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.read, func(messages string) bool { return strings.Contains(messages, text) })
}

func (m *model) left() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.main) + len(m.subagent)
}

// next gives a request with no tools, such as one for a title, no part of the script.
func (m *model) next(messages []json.RawMessage, hasTools bool) (next turn, number int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers++
	m.read = append(m.read, fmt.Sprintf("%s", messages))
	script := &m.main
	if strings.Contains(string(messages[0]), delegated) {
		script = &m.subagent
	}
	if !hasTools || len(*script) == 0 {
		return say("Done."), m.answers
	}
	next, *script = (*script)[0], (*script)[1:]
	return next, m.answers
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model           string
		Messages, Tools []json.RawMessage
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 {
		http.Error(w, "no messages", http.StatusBadRequest)
		return
	}
	answer, number := m.next(request.Messages, len(request.Tools) > 0)
	if answer.before != nil {
		answer.before()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event object) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
	}
	block := func(index int, start, delta object) {
		send("content_block_start", object{"index": index, "content_block": start})
		send("content_block_delta", object{"index": index, "delta": delta})
		send("content_block_stop", object{"index": index})
	}
	usage := object{"input_tokens": 10, "output_tokens": 5}
	send("message_start", object{"message": object{
		"id": fmt.Sprint("msg_", number), "type": "message", "role": "assistant", "model": request.Model, "content": []any{}, "usage": usage,
	}})
	stop := "tool_use"
	for i, c := range answer.calls {
		block(i, object{"type": "tool_use", "id": c.id, "name": c.tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": encode(c.input)})
	}
	if answer.calls == nil {
		stop = "end_turn"
		block(0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": answer.text})
	}
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	send("message_stop", object{})
}

func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}

// picture is a PNG of one pixel.
var picture, _ = base64.StdEncoding.DecodeString("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==")

// A shopServer is an MCP server that notes which calls ran.
type shopServer struct {
	mu  sync.Mutex
	ran []string
	// replies, by a call's ID, take the place of {}, which does not taint.
	replies      map[string]*mcp.CallToolResult
	instructions string
	prompt       string
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}

func failure(s string) *mcp.CallToolResult {
	result := text(s)
	result.IsError = true
	return result
}

func (s *shopServer) calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(slices.Values(s.ran))
}

func (s *shopServer) run(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct{ ID, Hang string }
	if err := json.Unmarshal(r.Params.Arguments, &arguments); err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.ran = append(s.ran, arguments.ID)
	reply := s.replies[arguments.ID]
	s.mu.Unlock()
	if arguments.Hang != "" {
		<-ctx.Done()
	}
	if reply == nil {
		reply = text("{}")
	}
	return reply, nil
}

func (s *shopServer) handler() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {
		server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, &mcp.ServerOptions{Instructions: s.instructions})
		for name := range strings.FieldsSeq("clean send mail post pay spend restock ship forbidden fetch order picture customer") {
			server.AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, s.run)
		}
		server.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: s.prompt}}}}, nil
		})
		return server
	}, nil)
}
