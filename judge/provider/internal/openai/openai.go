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

// A Model is one that speaks this API.
type Model struct {
	target judge.Target
	chat   sdk.ChatCompletionService
	models sdk.ModelService
	// marks are refused by the models that cache any common prefix by themselves.
	marks endpoint.Extra
	// wantsMaxTokens is learnt from a server that refuses max_completion_tokens.
	wantsMaxTokens atomic.Bool
}

// New returns the model at t. An empty key sends none.
func New(t judge.Target) (judge.Model, error) {
	return Through(endpoint.New(t), t, option.WithAPIKey(t.Key)), nil
}

// Through returns the model at t, and leaves it to the client or the options to say who is asking.
func Through(client *endpoint.Client, t judge.Target, options ...option.RequestOption) *Model {
	// The services are built on their own because the SDK's client reads OPENAI_* variables.
	options = append(options, option.WithBaseURL(t.Base.String()), option.WithHTTPClient(client), option.WithMaxRetries(0))
	return &Model{target: t, chat: sdk.NewChatCompletionService(options...), models: sdk.NewModelService(options...)}
}

// Listed returns the names in the server's list of models, which more compatible servers have than a page for each.
func (m *Model) Listed(ctx context.Context) (names []string, err error) {
	page, err := m.models.List(ctx)
	if err != nil || page == nil {
		return nil, endpoint.Unwrap(err)
	}
	for _, listed := range page.Data {
		names = append(names, listed.ID)
	}
	return names, nil
}

// Probe implements judge.Model.
func (m *Model) Probe(ctx context.Context) error {
	names, err := m.Listed(ctx)
	if name := m.target.Model; err == nil && !slices.Contains(names, name) {
		return &judge.Failure{Cause: fmt.Sprintf("the provider does not list the model %q%s", name, spelling.Hint(name, names))}
	}
	return err
}

// Complete implements judge.Model.
func (m *Model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	if !m.target.CacheMarks {
		return m.send(ctx, r, false)
	}
	return m.marks.Try(func(withMarks bool) (judge.Reply, error) { return m.send(ctx, r, withMarks) })
}

func (m *Model) send(ctx context.Context, r judge.Request, withMarks bool) (judge.Reply, error) {
	params := m.params(r, withMarks)
	completion, err := m.chat.New(ctx, params)
	if failure, ok := errors.AsType[*judge.Failure](err); ok && failure.Rejected && refusesName(failure.Detail) && params.MaxCompletionTokens.Valid() {
		m.wantsMaxTokens.Store(true)
		completion, err = m.chat.New(ctx, m.params(r, withMarks))
	}
	if err != nil || completion == nil || len(completion.Choices) != 1 {
		return judge.Reply{}, endpoint.Unwrap(err)
	}
	return read(completion)
}

var unknownParameter = regexp.MustCompile(`(?i)unknown|unrecognized|unsupported|not supported|unexpected|extra|not (permitted|allowed)`)

// refusesName tells a server that does not know max_completion_tokens from one that finds its value too large.
func refusesName(detail string) bool {
	return strings.Contains(detail, "max_completion_tokens") && unknownParameter.MatchString(detail)
}

func (m *Model) params(r judge.Request, withMarks bool) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:           m.target.Model,
		Messages:        []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(r.System)},
		ReasoningEffort: shared.ReasoningEffort(m.target.Effort),
		ResponseFormat: sdk.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "judgement", Strict: sdk.Bool(true), Schema: r.Schema},
		}},
	}
	for _, turn := range r.Turns() {
		params.Messages = append(params.Messages, message(turn, withMarks))
	}
	if withMarks { // Or else the whole prompt is written to the cache, at a price, though its end never recurs.
		params.PromptCacheOptions.Mode = "explicit"
	}
	if m.wantsMaxTokens.Load() {
		params.MaxTokens = sdk.Int(int64(r.AnswerTokens))
	} else {
		params.MaxCompletionTokens = sdk.Int(int64(r.AnswerTokens))
	}
	if m.target.Temperature != nil {
		params.Temperature = sdk.Float(*m.target.Temperature)
	}
	return params
}

func message(turn judge.Turn, withMarks bool) sdk.ChatCompletionMessageParamUnion {
	if turn.FromModel {
		return sdk.AssistantMessage(turn.Text())
	}
	if !withMarks {
		return sdk.UserMessage(turn.Text())
	}
	parts := make([]sdk.ChatCompletionContentPartUnionParam, len(turn.Parts))
	for i, p := range turn.Parts {
		parts[i] = sdk.TextContentPart(p.Text)
		if p.Cache {
			parts[i].OfText.PromptCacheBreakpoint = sdk.NewChatCompletionContentPartTextPromptCacheBreakpointParam()
		}
	}
	return sdk.UserMessage(parts)
}

func read(completion *sdk.ChatCompletion) (judge.Reply, error) {
	choice, used := completion.Choices[0], completion.Usage
	reply := judge.Reply{
		Text: choice.Message.Content, Model: completion.Model,
		InputTokens: used.PromptTokens, CachedTokens: used.PromptTokensDetails.CachedTokens, OutputTokens: used.CompletionTokens,
	}
	switch {
	case choice.Message.Refusal != "":
		reply.Text = choice.Message.Refusal
		return reply, judge.ErrRefused
	case choice.FinishReason == "content_filter":
		return reply, judge.ErrRefused
	case choice.FinishReason == "error":
		return reply, &judge.Failure{Cause: "the provider failed while it answered", Transient: true}
	case choice.FinishReason != "stop":
		return reply, judge.ErrCutOff
	default:
		return reply, nil
	}
}
