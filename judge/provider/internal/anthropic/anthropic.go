// Package anthropic reaches a judge through Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	name     string
	messages sdk.MessageService
	models   sdk.ModelService
}

// New returns the model at t.
func New(t judge.Target) (judge.Model, error) {
	// The services are built on their own because the SDK's client reads ANTHROPIC_* variables.
	options := []option.RequestOption{
		option.WithBaseURL(t.Base.String()),
		option.WithAPIKey(t.Key),
		option.WithHTTPClient(endpoint.New(t)),
		option.WithMaxRetries(0),
	}
	return &model{name: t.Model, messages: sdk.NewMessageService(options...), models: sdk.NewModelService(options...)}, nil
}

func (m *model) Probe(ctx context.Context) error {
	if _, err := m.models.Get(ctx, m.name, sdk.ModelGetParams{}); err != nil {
		return endpoint.Unwrap(err)
	}
	return nil
}

// Complete sends no temperature, which the newer models reject.
func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	var schema map[string]any
	if err := json.Unmarshal(r.Schema, &schema); err != nil {
		return judge.Reply{}, fmt.Errorf("read the answer's schema: %w", err)
	}
	dropMaxItems(schema)
	answers := 0
	turns := judge.Turns(r, func(text string) sdk.MessageParam { return sdk.NewUserMessage(sdk.NewTextBlock(text)) }, func(text string) sdk.MessageParam {
		block := sdk.NewTextBlock(text)
		// All up to the last example is the same in every question.
		answers++
		if answers == len(r.Examples) {
			*block.GetCacheControl() = sdk.NewCacheControlEphemeralParam()
		}
		return sdk.NewAssistantMessage(block)
	})
	message, err := m.messages.New(ctx, sdk.MessageNewParams{
		Model:        m.name,
		MaxTokens:    int64(r.AnswerTokens),
		System:       []sdk.TextBlockParam{{Text: r.System}},
		Messages:     turns,
		OutputConfig: sdk.OutputConfigParam{Format: sdk.JSONOutputFormatParam{Schema: schema}},
	})
	if err != nil || message == nil || message.StopReason == "" {
		return judge.Reply{}, endpoint.Unwrap(err)
	}
	return read(message)
}

// dropMaxItems takes out the one keyword of Interlock's schemas that structured output rejects.
func dropMaxItems(schema map[string]any) {
	delete(schema, "maxItems")
	for _, value := range schema {
		if inner, ok := value.(map[string]any); ok {
			dropMaxItems(inner)
		}
	}
}

func read(message *sdk.Message) (judge.Reply, error) {
	used := message.Usage
	reply := judge.Reply{InputTokens: used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens, OutputTokens: used.OutputTokens}
	for _, block := range message.Content {
		if block.Type == "text" {
			reply.Text += block.Text
		}
	}
	switch message.StopReason {
	case sdk.StopReasonEndTurn:
		return reply, nil
	case sdk.StopReasonRefusal:
		return reply, judge.ErrRefused
	case sdk.StopReasonSchemaEnforcementFailed:
		return reply, judge.ErrSchema
	default:
		return reply, judge.ErrCutOff
	}
}
