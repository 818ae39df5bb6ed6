// Package gemini reaches a judge through the Gemini Developer API.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"google.golang.org/genai"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	name   string
	models *genai.Models
}

// New returns the model at t.
func New(t judge.Target) (judge.Model, error) {
	// The SDK takes whatever is left unset here from GOOGLE_* and GEMINI_* variables, the key too.
	client, err := genai.NewClient(context.Background(), &genai.ClientConfig{
		Backend:    genai.BackendGeminiAPI,
		APIKey:     cmp.Or(t.Key, "none"),
		HTTPClient: &http.Client{Transport: endpoint.New(t)},
		HTTPOptions: genai.HTTPOptions{
			BaseURL: t.Base.String(), APIVersion: "v1beta",
			RetryOptions: &genai.HTTPRetryOptions{Attempts: new(int32(1))},
		},
	})
	if err != nil {
		return nil, errors.New("the Gemini client could not be set up") // The SDK's error prints the key.
	}
	return &model{name: t.Model, models: client.Models}, nil
}

func (m *model) Probe(ctx context.Context) error {
	if _, err := m.models.Get(ctx, m.name, nil); err != nil {
		return endpoint.Unwrap(err)
	}
	return nil
}

// Complete sends no temperature: below its default, the thinking models can loop.
func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	response, err := m.models.GenerateContent(ctx, m.name, judge.Turns(r, from(genai.RoleUser), from(genai.RoleModel)), &genai.GenerateContentConfig{
		SystemInstruction:  &genai.Content{Parts: []*genai.Part{{Text: r.System}}},
		MaxOutputTokens:    int32(r.AnswerTokens), //nolint:gosec // The judge keeps it to a few thousand.
		ResponseMIMEType:   "application/json",
		ResponseJsonSchema: r.Schema,
	})
	if err != nil {
		return judge.Reply{}, endpoint.Unwrap(err)
	}
	return read(response)
}

func from(role genai.Role) func(string) *genai.Content {
	return func(text string) *genai.Content { return genai.NewContentFromText(text, role) }
}

func read(response *genai.GenerateContentResponse) (reply judge.Reply, err error) {
	if used := response.UsageMetadata; used != nil {
		reply.InputTokens, reply.OutputTokens = int64(used.PromptTokenCount), int64(used.CandidatesTokenCount)+int64(used.ThoughtsTokenCount)
	}
	if feedback := response.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		return reply, judge.ErrRefused
	}
	if len(response.Candidates) != 1 || response.Candidates[0] == nil {
		return judge.Reply{}, endpoint.ErrForeignReply
	}
	candidate := response.Candidates[0]
	if candidate.Content != nil {
		for _, part := range candidate.Content.Parts {
			if part != nil && !part.Thought {
				reply.Text += part.Text
			}
		}
	}
	switch candidate.FinishReason {
	case genai.FinishReasonStop:
		return reply, nil
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, genai.FinishReasonModelArmor:
		return reply, judge.ErrRefused
	default:
		return reply, judge.ErrCutOff
	}
}
