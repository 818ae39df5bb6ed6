// Package anthropic reaches a judge through Anthropic's Messages API.
package anthropic

import (
	"context"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	target   judge.Target
	messages sdk.MessageService
	models   sdk.ModelService
}

// New returns the model at t.
func New(t judge.Target) (judge.Model, error) {
	return Through(endpoint.New(t), t, option.WithAPIKey(t.Key)), nil
}

// Through returns the model at t, and leaves it to the client or the options to say who is asking.
func Through(client *endpoint.Client, t judge.Target, options ...option.RequestOption) judge.Model {
	// The services are built on their own because the SDK's client reads ANTHROPIC_* variables. With no
	// timeout of its own, the SDK refuses a request with much room for its answer.
	options = append(options, option.WithBaseURL(t.Base.String()), option.WithHTTPClient(client), option.WithMaxRetries(0), option.WithRequestTimeout(time.Hour))
	return &model{target: t, messages: sdk.NewMessageService(options...), models: sdk.NewModelService(options...)}
}

func (m *model) Probe(ctx context.Context) error {
	if _, err := m.models.Get(ctx, m.target.Model, sdk.ModelGetParams{}); err != nil {
		return endpoint.Unwrap(err)
	}
	return nil
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	schema, err := endpoint.PlainSchema(r.Schema)
	if err != nil {
		return judge.Reply{}, err
	}
	params := sdk.MessageNewParams{
		Model:        m.target.Model,
		MaxTokens:    int64(r.AnswerTokens),
		System:       []sdk.TextBlockParam{{Text: r.System}},
		OutputConfig: sdk.OutputConfigParam{Format: sdk.JSONOutputFormatParam{Schema: schema}, Effort: sdk.OutputConfigEffort(m.target.Effort)},
	}
	for _, turn := range r.Turns() {
		params.Messages = append(params.Messages, messageOf(turn))
	}
	if m.target.Temperature != nil { // Only the older models take one, so the SDK has no field for it.
		params.SetExtraFields(map[string]any{"temperature": *m.target.Temperature})
	}
	message, err := m.messages.New(ctx, params)
	if err != nil || message == nil || message.StopReason == "" {
		return judge.Reply{}, endpoint.Unwrap(err)
	}
	return read(message)
}

func messageOf(turn judge.Turn) sdk.MessageParam {
	blocks := make([]sdk.ContentBlockParamUnion, len(turn.Parts))
	for i, p := range turn.Parts {
		blocks[i] = sdk.NewTextBlock(p.Text)
		if p.Cache {
			*blocks[i].GetCacheControl() = sdk.NewCacheControlEphemeralParam()
		}
	}
	if turn.FromModel {
		return sdk.NewAssistantMessage(blocks...)
	}
	return sdk.NewUserMessage(blocks...)
}

func read(message *sdk.Message) (judge.Reply, error) {
	used := message.Usage
	reply := judge.Reply{
		Model: message.Model, InputTokens: used.InputTokens + used.CacheCreationInputTokens + used.CacheReadInputTokens,
		CachedTokens: used.CacheReadInputTokens, OutputTokens: used.OutputTokens,
	}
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
