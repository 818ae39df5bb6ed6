// Package azure reaches a deployment of Azure OpenAI through its v1 API.
package azure

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/openai/openai-go/v3/option"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
	"github.com/interlock-pdp/interlock/judge/provider/internal/openai"
)

const scope = "https://cognitiveservices.azure.com/.default"

type deployment struct{ *openai.Model }

// New returns the deployment that t names. With no key it signs in to Microsoft Entra ID.
func New(t judge.Target) (judge.Model, error) {
	if !strings.HasSuffix(strings.TrimSuffix(t.Base.Path, "/"), "/v1") {
		t.Base = t.Base.JoinPath("openai", "v1")
	}
	client := endpoint.New(t)
	if t.Key != "" {
		return deployment{openai.Through(client, t, option.WithHeader("Api-Key", t.Key))}, nil
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, fmt.Errorf("set up the Azure credentials: %w", err)
	}
	client.SignIn("the Azure credentials", func(ctx context.Context) (string, time.Time, error) {
		token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
		return token.Token, token.ExpiresOn, err
	})
	return deployment{openai.Through(client, t)}, nil
}

// Probe checks only the key, since the list has the models that can be deployed, and not the deployments.
func (d deployment) Probe(ctx context.Context) error {
	_, err := d.Listed(ctx)
	return err
}

func (d deployment) Complete(ctx context.Context, r judge.Request) (judge.Reply, error) {
	schema, err := endpoint.PlainSchema(r.Schema)
	if err != nil {
		return judge.Reply{}, err
	}
	r.Schema, _ = json.Marshal(schema) // It was JSON.
	return d.Model.Complete(ctx, r)
}
