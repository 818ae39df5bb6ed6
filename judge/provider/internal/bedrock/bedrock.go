// Package bedrock reaches a judge through the Converse API of Amazon Bedrock.
package bedrock

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	sdk "github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/aws/smithy-go/auth/bearer"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
)

type model struct {
	target  judge.Target
	client  *endpoint.Client
	runtime *sdk.Client
	// credentials is nil if there is a key.
	credentials aws.CredentialsProvider
	// marks are refused by the models that have no cache.
	marks endpoint.Extra
}

// New returns the model or inference profile that t names. With no key it uses the SDK's usual credentials.
func New(t judge.Target) (judge.Model, error) {
	settings, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	if settings.Region == "" {
		return nil, errors.New("judge provider bedrock needs a region: set AWS_REGION")
	}
	m := &model{target: t, client: endpoint.New(t)}
	if t.Key == "" {
		m.credentials = settings.Credentials
		m.client.Signed("the AWS credentials")
	}
	m.runtime = sdk.NewFromConfig(settings, func(o *sdk.Options) {
		o.HTTPClient, o.Retryer = m.client, aws.NopRetryer{}
		if t.Key != "" {
			o.BearerAuthTokenProvider, o.BearerAuthSigner = bearer.StaticTokenProvider{Token: bearer.Token{Value: t.Key}}, keySigner{}
			o.AuthSchemePreference = []string{"httpBearerAuth"}
		}
		if t.Base != nil {
			o.BaseEndpoint = new(t.Base.String())
		}
	})
	return m, nil
}

// A keySigner differs from the SDK's in that it lets a key go to a gateway on loopback, without TLS.
type keySigner struct{}

func (keySigner) SignWithBearerToken(_ context.Context, token bearer.Token, m bearer.Message) (bearer.Message, error) {
	m.(*smithyhttp.Request).Header.Set("Authorization", "Bearer "+token.Value)
	return m, nil
}

// Probe checks only that there are credentials.
func (m *model) Probe(ctx context.Context) error {
	if m.credentials == nil {
		return nil
	}
	if _, err := m.credentials.Retrieve(ctx); err != nil {
		return m.client.NoCredentials(err)
	}
	return nil
}

func (m *model) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	// The SDK keeps the credentials, but its error for having none could not be told from any other.
	if err := m.Probe(ctx); err != nil {
		return judge.Reply{}, err
	}
	schema, err := endpoint.PlainSchema(r.Schema)
	if err != nil {
		return judge.Reply{}, err
	}
	schemaText, _ := json.Marshal(schema) // It was JSON.
	return m.marks.Try(func(withMarks bool) (judge.Reply, error) {
		output, err := m.runtime.Converse(ctx, m.input(r, string(schemaText), withMarks))
		if err != nil {
			return judge.Reply{}, endpoint.Unwrap(err)
		}
		return read(output)
	})
}

func (m *model) input(r judge.Request, schema string, withMarks bool) *sdk.ConverseInput {
	input := &sdk.ConverseInput{
		ModelId:         &m.target.Model,
		System:          []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: r.System}},
		InferenceConfig: &types.InferenceConfiguration{MaxTokens: new(int32(r.AnswerTokens))}, //nolint:gosec // It is less than a context.
		OutputConfig: &types.OutputConfig{TextFormat: &types.OutputFormat{
			Type:      types.OutputFormatTypeJsonSchema,
			Structure: &types.OutputFormatStructureMemberJsonSchema{Value: types.JsonSchemaDefinition{Name: new("judgement"), Schema: &schema}},
		}},
	}
	if m.target.Temperature != nil {
		input.InferenceConfig.Temperature = new(float32(*m.target.Temperature))
	}
	if m.target.Effort != "" {
		input.OutputConfig.Effort = &m.target.Effort
	}
	for _, turn := range r.Turns() {
		input.Messages = append(input.Messages, message(turn, withMarks))
	}
	return input
}

func message(turn judge.Turn, withMarks bool) types.Message {
	m := types.Message{Role: types.ConversationRoleUser}
	if turn.FromModel {
		m.Role = types.ConversationRoleAssistant
	}
	for _, p := range turn.Parts {
		m.Content = append(m.Content, &types.ContentBlockMemberText{Value: p.Text})
		if p.Cache && withMarks {
			m.Content = append(m.Content, &types.ContentBlockMemberCachePoint{Value: types.CachePointBlock{Type: types.CachePointTypeDefault}})
		}
	}
	return m
}

func read(output *sdk.ConverseOutput) (reply judge.Reply, err error) {
	if output.StopReason == "" {
		return reply, endpoint.ErrForeignReply
	}
	if used := output.Usage; used != nil {
		count := func(n *int32) int64 { return int64(aws.ToInt32(n)) }
		reply.CachedTokens, reply.OutputTokens = count(used.CacheReadInputTokens), count(used.OutputTokens)
		reply.InputTokens = count(used.InputTokens) + count(used.CacheWriteInputTokens) + reply.CachedTokens
	}
	if answer, ok := output.Output.(*types.ConverseOutputMemberMessage); ok {
		for _, block := range answer.Value.Content {
			if text, ok := block.(*types.ContentBlockMemberText); ok {
				reply.Text += text.Value
			}
		}
	}
	switch output.StopReason {
	case types.StopReasonEndTurn:
		return reply, nil
	case types.StopReasonGuardrailIntervened, types.StopReasonContentFiltered:
		return reply, judge.ErrRefused
	case types.StopReasonMalformedModelOutput:
		return reply, judge.ErrSchema
	default:
		return reply, judge.ErrCutOff
	}
}
