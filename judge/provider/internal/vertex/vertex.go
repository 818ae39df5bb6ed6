// Package vertex reaches Google's and Anthropic's models on Vertex AI.
package vertex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"cloud.google.com/go/auth/credentials"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"google.golang.org/genai"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/anthropic"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
	"github.com/interlock-pdp/interlock/judge/provider/internal/gemini"
)

type model struct {
	judge.Model
	client *endpoint.Client
}

var locationName = regexp.MustCompile(`^[a-z0-9-]+$`)

// New returns the model that t names, which is Google's unless it starts with the publisher "anthropic/".
// With no key it uses the Application Default Credentials.
func New(t judge.Target) (judge.Model, error) {
	project, location := os.Getenv("GOOGLE_CLOUD_PROJECT"), cmp.Or(os.Getenv("GOOGLE_CLOUD_LOCATION"), "global")
	name, isAnthropics := strings.CutPrefix(t.Model, "anthropic/")
	switch {
	case project == "" && t.Key == "":
		return nil, errors.New("judge provider vertex needs a project: set GOOGLE_CLOUD_PROJECT")
	case !locationName.MatchString(location):
		return nil, errors.New("GOOGLE_CLOUD_LOCATION must be a location, such as us-central1 or global")
	case isAnthropics && t.Key != "":
		return nil, errors.New("judge provider vertex takes no key for Anthropic's models")
	}
	t.Base = cmp.Or(t.Base, &url.URL{Scheme: "https", Host: hostOf(location)})
	m := &model{client: endpoint.New(t)}
	if t.Key == "" {
		m.client.SignIn("the Google credentials", defaultToken)
	}
	if isAnthropics {
		at := t.Base.JoinPath("v1/projects", url.PathEscape(project), "locations", location, "publishers/anthropic/models", url.PathEscape(name)+":rawPredict")
		m.Model = anthropic.Through(m.client, t, rawPredict(at)...)
		return m, nil
	}
	var err error
	m.Model, err = gemini.Through(m.client, t, &genai.ClientConfig{
		Backend: genai.BackendVertexAI, APIKey: t.Key, Project: project, Location: location, HTTPOptions: genai.HTTPOptions{APIVersion: "v1"},
	})
	return m, err
}

func hostOf(location string) string {
	switch location {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return fmt.Sprintf("aiplatform.%s.rep.googleapis.com", location)
	default:
		return location + "-aiplatform.googleapis.com"
	}
}

func defaultToken(ctx context.Context) (string, time.Time, error) {
	found, err := credentials.DetectDefault(&credentials.DetectOptions{Scopes: []string{"https://www.googleapis.com/auth/cloud-platform"}})
	if err != nil {
		return "", time.Time{}, err
	}
	token, err := found.Token(ctx)
	if err != nil {
		return "", time.Time{}, err
	}
	return token.Value, token.Expiry, nil
}

// rawPredict sends the Messages API's request as Vertex takes it: the model is in the URL, and the version in the body.
func rawPredict(at *url.URL) []option.RequestOption {
	return []option.RequestOption{
		option.WithJSONDel("model"),
		option.WithJSONSet("anthropic_version", "vertex-2023-10-16"),
		option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			r.URL.Path, r.URL.RawPath = "/"+strings.TrimPrefix(at.Path, "/"), ""
			r.Header.Del("Anthropic-Version")
			return next(r)
		}),
	}
}

// Probe checks only that there are credentials.
func (m *model) Probe(ctx context.Context) error {
	_, err := m.client.Token(ctx)
	return err
}
