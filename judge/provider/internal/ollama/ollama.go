// Package ollama reaches a judge through Ollama's native chat API. Ollama's OpenAI-compatible API
// will not do: it silently drops part of a long prompt.
package ollama

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	judge.Target
	client *endpoint.Client
}

// New returns the model at t. A key is sent as a bearer token.
func New(t judge.Target) (judge.Model, error) { return &model{t, endpoint.New(t)}, nil }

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
	Think    any  `json:"think"`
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
	Model        string   `json:"model"`
	Message      *message `json:"message"`
	Done         bool     `json:"done"`
	DoneReason   string   `json:"done_reason"`
	InputTokens  int64    `json:"prompt_eval_count"`
	OutputTokens int64    `json:"eval_count"`
}

func (m *model) Probe(ctx context.Context) error {
	return m.post(ctx, "show", map[string]string{"model": m.Model}, &struct{}{})
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	request := chatRequest{
		Model: m.Model, Messages: []message{{"system", r.System}}, Format: r.Schema, Think: false,
		Options: options{ContextTokens: r.ContextTokens, AnswerTokens: r.AnswerTokens},
	}
	for _, turn := range r.Turns() {
		role := "user"
		if turn.FromModel {
			role = "assistant"
		}
		request.Messages = append(request.Messages, message{role, turn.Text()})
	}
	if m.Temperature != nil {
		request.Options.Temperature = *m.Temperature
	}
	if m.Effort != "" && m.Effort != "none" {
		request.Think = m.Effort
	}
	var chat chatResponse
	if err := m.post(ctx, "chat", request, &chat); err != nil {
		return judge.Reply{}, err
	}
	if chat.Message == nil {
		return judge.Reply{}, endpoint.ErrForeignReply
	}
	reply := judge.Reply{Text: chat.Message.Content, Model: chat.Model, InputTokens: chat.InputTokens, OutputTokens: chat.OutputTokens}
	if !chat.Done || chat.DoneReason != "stop" {
		return reply, judge.ErrCutOff
	}
	return reply, nil
}

func (m *model) post(ctx context.Context, method string, request, response any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return fmt.Errorf("encode the request: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, m.Base.JoinPath("api", method).String(), bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("build the request: %w", err)
	}
	req.Header.Set("Content-Type", "application/json")
	if m.Key != "" {
		req.Header.Set("Authorization", "Bearer "+m.Key)
	}
	resp, err := m.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if json.NewDecoder(resp.Body).Decode(response) != nil {
		return endpoint.ErrForeignReply
	}
	return nil
}
