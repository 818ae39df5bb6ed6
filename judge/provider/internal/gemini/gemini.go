// Package gemini reaches a judge through the Gemini Developer API.
package gemini

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	target judge.Target
	models *genai.Models
}

// New returns the model at t.
func New(t judge.Target) (judge.Model, error) {
	return Through(endpoint.New(t), t, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: cmp.Or(t.Key, "none"), HTTPOptions: genai.HTTPOptions{APIVersion: "v1beta"},
	})
}

// Through returns the model at t. The SDK takes whatever config leaves unset from GOOGLE_* and GEMINI_* variables, the key too.
func Through(client *endpoint.Client, t judge.Target, config *genai.ClientConfig) (judge.Model, error) {
	config.HTTPClient = &http.Client{Transport: client}
	config.HTTPOptions.BaseURL = t.Base.String()
	config.HTTPOptions.RetryOptions = &genai.HTTPRetryOptions{Attempts: new(int32(1))}
	sdk, err := genai.NewClient(context.Background(), config)
	if err != nil {
		return nil, errors.New("the Gemini client could not be set up") // The SDK's error prints the key.
	}
	return &model{target: t, models: sdk.Models}, nil
}

func (m *model) Probe(ctx context.Context) error {
	if _, err := m.models.Get(ctx, m.target.Model, nil); err != nil {
		return endpoint.Unwrap(err)
	}
	return nil
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	schema, err := endpoint.PlainSchema(r.Schema)
	if err != nil {
		return judge.Reply{}, err
	}
	config := &genai.GenerateContentConfig{
		SystemInstruction:  &genai.Content{Parts: []*genai.Part{{Text: r.System}}},
		MaxOutputTokens:    int32(r.AnswerTokens), //nolint:gosec // It is less than a context.
		ResponseMIMEType:   "application/json",
		ResponseJsonSchema: schema,
	}
	if m.target.Temperature != nil {
		config.Temperature = new(float32(*m.target.Temperature))
	}
	if m.target.Effort != "" {
		config.ThinkingConfig = &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevel(strings.ToUpper(m.target.Effort))}
	}
	var contents []*genai.Content
	for _, turn := range r.Turns() {
		role := genai.Role(genai.RoleUser)
		if turn.FromModel {
			role = genai.RoleModel
		}
		contents = append(contents, genai.NewContentFromText(turn.Text(), role))
	}
	response, err := m.models.GenerateContent(ctx, m.target.Model, contents, config)
	if err != nil {
		return judge.Reply{}, endpoint.Unwrap(err)
	}
	return read(response)
}

func read(response *genai.GenerateContentResponse) (reply judge.Reply, err error) {
	reply.Model = response.ModelVersion
	if used := response.UsageMetadata; used != nil {
		reply.InputTokens, reply.OutputTokens = int64(used.PromptTokenCount), int64(used.CandidatesTokenCount)+int64(used.ThoughtsTokenCount)
		reply.CachedTokens = int64(used.CachedContentTokenCount)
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
