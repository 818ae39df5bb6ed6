// Package ollama reaches a judge through Ollama's native chat API. Ollama's OpenAI-compatible API
// will not do: it silently drops part of a long prompt.
package ollama

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/internal/endpoint"
)

type model struct {
	name, url, key string
	client         *endpoint.Client
}

// New returns the named model of the server at base. A key is sent as a bearer token.
func New(name string, base *url.URL, key string) judge.Model {
	return &model{name: name, url: base.JoinPath("api", "chat").String(), key: key, client: endpoint.New(base, key)}
}

type chatRequest struct {
	Model    string          `json:"model"`
	Messages []message       `json:"messages"`
	Format   json.RawMessage `json:"format"`
	Options  options         `json:"options"`
	// These are on unless they are sent as false. Truncate and Shift would drop text that does not
	// fit, and thinking would use up the room for the answer.
	Stream   bool `json:"stream"`
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Think    bool `json:"think"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type options struct {
	ContextTokens int     `json:"num_ctx"`
	AnswerTokens  int     `json:"num_predict"`
	Temperature   float64 `json:"temperature"`
}

type chatResponse struct {
	Message      *message `json:"message"`
	Done         bool     `json:"done"`
	DoneReason   string   `json:"done_reason"`
	InputTokens  int64    `json:"prompt_eval_count"`
	OutputTokens int64    `json:"eval_count"`
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	req, err := m.newRequest(ctx, r)
	if err != nil {
		return judge.Reply{}, fmt.Errorf("build the request: %w", err)
	}
	resp, err := m.client.Do(req)
	if err != nil {
		return judge.Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()

	var chat chatResponse
	if json.NewDecoder(resp.Body).Decode(&chat) != nil || chat.Message == nil {
		return judge.Reply{}, endpoint.ErrForeignReply
	}
	reply := judge.Reply{Text: chat.Message.Content, InputTokens: chat.InputTokens, OutputTokens: chat.OutputTokens}
	if !chat.Done || chat.DoneReason != "stop" {
		return reply, judge.ErrCutOff
	}
	return reply, nil
}

func (m *model) newRequest(ctx context.Context, r judge.Request) (*http.Request, error) {
	body, err := json.Marshal(chatRequest{
		Model:    m.name,
		Messages: []message{{Role: "system", Content: r.System}, {Role: "user", Content: r.User}},
		Format:   r.Schema,
		Options:  options{ContextTokens: r.ContextTokens, AnswerTokens: r.AnswerTokens},
	})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		req.Header.Set("Authorization", "Bearer "+m.key)
	}
	return req, nil
}
