// Package openai reaches a judge through the Chat Completions API of OpenAI or a compatible server.
package openai

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/interlock-pdp/interlock/internal/spelling"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

// reasoning matches the models known to reject a temperature, also behind a prefix such as "ft:".
var reasoning = regexp.MustCompile(`(^|[/:])(o\d|gpt-([5-9]|[12]\d)|codex)`)

type model struct {
	name   string
	chat   sdk.ChatCompletionService
	models sdk.ModelService
	// noTemperature is also learnt from a rejection, since a deployment can have any name.
	noTemperature atomic.Bool
}

// New returns the model at t. An empty key sends none.
func New(t judge.Target) (judge.Model, error) {
	// The services are built on their own because the SDK's client reads OPENAI_* variables.
	options := []option.RequestOption{
		option.WithBaseURL(t.Base.String()),
		option.WithAPIKey(t.Key),
		option.WithHTTPClient(endpoint.New(t)),
		option.WithMaxRetries(0),
	}
	m := &model{name: t.Model, chat: sdk.NewChatCompletionService(options...), models: sdk.NewModelService(options...)}
	m.noTemperature.Store(reasoning.MatchString(t.Model))
	return m, nil
}

// Probe reads the list of models, which more compatible servers have than a page for each.
func (m *model) Probe(ctx context.Context) error {
	page, err := m.models.List(ctx)
	if err != nil || page == nil {
		return endpoint.Unwrap(err)
	}
	var names []string
	for _, listed := range page.Data {
		names = append(names, listed.ID)
	}
	if slices.Contains(names, m.name) {
		return nil
	}
	return &judge.Failure{Cause: fmt.Sprintf("the provider does not list the model %q%s", m.name, spelling.Hint(m.name, names))}
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	params := sdk.ChatCompletionNewParams{
		Model:               m.name,
		Messages:            slices.Insert(judge.Turns(r, sdk.UserMessage[string], sdk.AssistantMessage[string]), 0, sdk.SystemMessage(r.System)),
		MaxCompletionTokens: sdk.Int(int64(r.AnswerTokens)),
		ResponseFormat: sdk.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "judgement", Strict: sdk.Bool(true), Schema: r.Schema},
		}},
	}
	if !m.noTemperature.Load() {
		params.Temperature = sdk.Float(0)
	}
	completion, err := m.chat.New(ctx, params)
	if failure, ok := errors.AsType[*judge.Failure](err); ok {
		if params.Temperature.Valid() && !failure.Transient && strings.Contains(failure.Detail, "temperature") {
			m.noTemperature.Store(true)
			failure.Transient = true
		}
		return judge.Reply{}, failure
	}
	if err != nil || completion == nil || len(completion.Choices) != 1 {
		return judge.Reply{}, endpoint.ErrForeignReply
	}
	return read(completion)
}

func read(completion *sdk.ChatCompletion) (judge.Reply, error) {
	choice := completion.Choices[0]
	reply := judge.Reply{
		Text:         choice.Message.Content,
		InputTokens:  completion.Usage.PromptTokens,
		OutputTokens: completion.Usage.CompletionTokens,
	}
	switch {
	case choice.Message.Refusal != "":
		reply.Text = choice.Message.Refusal
		return reply, judge.ErrRefused
	case choice.FinishReason == "content_filter":
		return reply, judge.ErrRefused
	case choice.FinishReason != "stop":
		return reply, judge.ErrCutOff
	default:
		return reply, nil
	}
}
