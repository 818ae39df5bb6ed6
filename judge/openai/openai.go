// Package openai reaches a judge through the Chat Completions API of OpenAI or a compatible server.
package openai

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/internal/endpoint"
)

// reasoning matches the models known to reject a temperature, also behind a prefix such as "ft:".
var reasoning = regexp.MustCompile(`(^|[/:])(o\d|gpt-([5-9]|[12]\d)|codex)`)

type model struct {
	name string
	chat sdk.ChatCompletionService
	// noTemperature is also learnt from a rejection, since a deployment can have any name.
	noTemperature atomic.Bool
}

// New returns the named model of the API at base. An empty key sends none.
func New(name string, base *url.URL, key string) judge.Model {
	// The service is built on its own because the SDK's client reads OPENAI_* variables.
	m := &model{name: name, chat: sdk.NewChatCompletionService(
		option.WithBaseURL(base.String()),
		option.WithAPIKey(key),
		option.WithHTTPClient(endpoint.New(base, key)),
		option.WithMaxRetries(0),
	)}
	m.noTemperature.Store(reasoning.MatchString(name))
	return m
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	params := sdk.ChatCompletionNewParams{
		Model:               m.name,
		Messages:            []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(r.System), sdk.UserMessage(r.User)},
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
