package provider

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/judge"
)

var question = judge.Question{Constraint: &v1.Constraint{Judge: "Be kind."}, Proposal: &v1.ToolCallProposal{Tool: "reply"}}

func TestBadOptions(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Spec: "gpt-5"}, "is not PROVIDER:MODEL"},
		{Options{Spec: "openai:"}, "is not PROVIDER:MODEL"},
		{Options{Spec: "openai: m"}, "is not PROVIDER:MODEL"},
		{Options{Spec: "acme:m"}, "the providers are ollama, openai"},
		{Options{Spec: "openai:m"}, "set OPENAI_API_KEY"},
		{Options{Spec: "ollama:m", URL: "localhost:1"}, "must be http://HOST"},
		{Options{Spec: "ollama:m", URL: "http://u:secret@"}, "must be http://HOST"},
		{Options{Spec: "ollama:m", URL: "http://localhost:1?key=secret"}, "must not have a query"},
		{Options{Spec: "ollama:m", Key: "secret\nx"}, "control character"},
		{Options{Spec: "ollama:m", Timeout: -1}, "timeout is negative"},
		{Options{Spec: "ollama:m", Concurrency: -1}, "concurrency is negative"},
		{Options{Spec: "ollama:m", ContextTokens: 4095}, "at least 4096 tokens"},
	} {
		if _, err := Open(c.options); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Open(%+v) = %v, want %q and no secret", c.options, err, c.want)
		}
	}
}

func TestEnvironmentKeyIsForTheProvidersOwnURL(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "ambient\n")
	for options, want := range map[Options]string{
		{}:                          "ambient",
		{Key: "given"}:              "given",
		{URL: "http://localhost:1"}: "",
	} {
		if got := options.key(providers["openai"]); got != want {
			t.Errorf("%+v: key = %q, want %q", options, got, want)
		}
	}
}

func TestEachProviderRulesAfterAnOutage(t *testing.T) {
	const answer = `{"evidence":[],"needs_permission":false,"rationale":"Rude.","verdict":"violates"}`
	replies := map[string]string{
		"/api/chat":         fmt.Sprintf(`{"message":{"content":%q},"done":true,"done_reason":"stop"}`, answer),
		"/chat/completions": fmt.Sprintf(`{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, answer),
	}
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var body struct{ Model string }
				if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body.Model != "small:2b" || r.Header.Get("Authorization") != "Bearer k1" {
					t.Errorf("model = %q, headers = %v, error = %v", body.Model, r.Header, err)
				}
				if requests.Add(1) == 1 {
					w.WriteHeader(http.StatusServiceUnavailable)
					return
				}
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, replies[r.URL.Path])
			}))
			defer server.Close()
			j, err := Open(Options{Spec: name + ":small:2b", URL: server.URL, Key: "k1"})
			if err != nil {
				t.Fatal(err)
			}
			got := j.Ask(t.Context(), question)
			if got.GetRuling() != v1.Ruling_RULING_VIOLATES || got.GetModel() != name+":small:2b" || requests.Load() != 2 {
				t.Errorf("%d requests gave %v", requests.Load(), got)
			}
		})
	}
}

func TestEachProviderGivesUpOnASilentServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		// The server notices a closed connection only once the body is read.
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer server.Close()
	for _, name := range Names() {
		j, err := Open(Options{Spec: name + ":m", URL: server.URL, Timeout: 50 * time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		if got := j.Ask(t.Context(), question); got.GetRuling() != v1.Ruling_RULING_UNSPECIFIED || !strings.HasPrefix(got.GetError(), "timeout") {
			t.Errorf("%s: got %v, want a timeout", name, got)
		}
	}
}
