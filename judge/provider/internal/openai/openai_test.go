package openai_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
	"github.com/interlock-pdp/interlock/judge/provider/internal/openai"
)

const (
	unsortedSchema = `{"properties":{"z":{},"a":{}}}`
	finished       = `{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"yes","refusal":null}}],
		"usage":{"prompt_tokens":90,"completion_tokens":7}}`
)

var request = judge.Request{System: "rules", User: []judge.Part{{Text: "case"}}, Examples: []judge.Example{{User: "q", Answer: "a"}}, Schema: []byte(unsortedSchema), ContextTokens: 8192, AnswerTokens: 1024}

// serve returns a model whose server answers with the status and body that respond returns.
func serve(t *testing.T, name, key string, respond func(r *http.Request, body string) (int, string)) judge.Model {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply := respond(r, string(body))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	base, err := url.Parse(server.URL + "/v1")
	if err != nil {
		t.Fatal(err)
	}
	model, err := openai.New(judge.Target{Model: name, Base: base, Key: key, CacheMarks: name == "marked"})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestRequest(t *testing.T) {
	const wantBody = `{
		"model": "gpt-4.1",
		"messages": [{"role": "system", "content": "rules"}, {"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}, {"role": "user", "content": "case"}],
		"max_completion_tokens": 1024,
		"response_format": {"type": "json_schema", "json_schema": {"name": "judgement", "strict": true, "schema": ` + unsortedSchema + `}}
	}`
	t.Setenv("OPENAI_API_KEY", "from-environment")
	t.Setenv("OPENAI_ORG_ID", "from-environment")
	for key, wantAuthorization := range map[string][]string{"": nil, "k1": {"Bearer k1"}} {
		reply, err := serve(t, "gpt-4.1", key, func(r *http.Request, body string) (int, string) {
			if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" ||
				!slices.Equal(r.Header.Values("Authorization"), wantAuthorization) || r.Header.Get("OpenAI-Organization") != "" {
				t.Errorf("%s %s with headers %v", r.Method, r.URL, r.Header)
			}
			var got, want any
			if json.Unmarshal([]byte(body), &got) != nil || json.Unmarshal([]byte(wantBody), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("body = %s, want %s", body, wantBody)
			}
			if !strings.Contains(body, unsortedSchema) {
				t.Errorf("the schema's keys were reordered: %s", body)
			}
			return http.StatusOK, finished
		}).Complete(t.Context(), request)
		if want := (judge.Reply{Text: "yes", InputTokens: 90, OutputTokens: 7}); err != nil || reply != want {
			t.Errorf("got %+v, %v; want %+v", reply, err, want)
		}
	}
}

func TestWhatAServerRefusesIsLeftOutFromThenOn(t *testing.T) {
	for refused, refusal := range map[string]string{
		"max_completion_tokens":   `{"detail": [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}]}`,
		"prompt_cache_breakpoint": `{"error": {"message": "Unknown parameter."}}`,
	} {
		requests := 0
		model := serve(t, "marked", "", func(_ *http.Request, body string) (int, string) {
			if requests++; strings.Contains(body, refused) {
				return http.StatusUnprocessableEntity, refusal
			}
			if !strings.Contains(body, `tokens":1024`) {
				t.Errorf("the answer has no bound: %s", body)
			}
			return http.StatusOK, finished
		})
		for range 2 {
			if _, err := model.Complete(t.Context(), request); err != nil {
				t.Errorf("%s: %v", refused, err)
			}
		}
		if requests != 3 {
			t.Errorf("%s: %d requests for two answers", refused, requests)
		}
	}
}

func TestAnErrorInTheMiddleOfAnAnswerIsAnOutage(t *testing.T) {
	_, err := serve(t, "m", "", func(*http.Request, string) (int, string) {
		return http.StatusOK, strings.Replace(finished, `"stop"`, `"error"`, 1)
	}).Complete(t.Context(), request)
	if failure, ok := errors.AsType[*judge.Failure](err); !ok || !failure.Transient {
		t.Errorf("got %#v", err)
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"out of tokens":    {200, strings.Replace(finished, `"stop"`, `"length"`, 1), judge.ErrCutOff.Cause},
		"no finish reason": {200, strings.Replace(finished, `"stop"`, "null", 1), judge.ErrCutOff.Cause},
		"filtered":         {200, strings.Replace(finished, `"stop"`, `"content_filter"`, 1), judge.ErrRefused.Cause},
		"refused":          {200, strings.Replace(finished, "null", `"No."`, 1), judge.ErrRefused.Cause},
		"no choices":       {200, `{"choices":[]}`, endpoint.ErrForeignReply.Cause},
		"null":             {200, "null", endpoint.ErrForeignReply.Cause},
		"web page":         {200, "<html>", endpoint.ErrForeignReply.Cause},
		"no key":           {401, "{}", "the provider wants a key, and none is set (HTTP 401)"},
		"answer too large": {400, `{"error": {"message": "max_completion_tokens is too large"}}`, "the provider rejected the request (HTTP 400)"},
		"down":             {503, "{}", "the provider failed (HTTP 503)"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			_, err := serve(t, "m", "", func(*http.Request, string) (int, string) {
				requests.Add(1)
				return c.status, c.body
			}).Complete(t.Context(), request)
			if err == nil || err.Error() != c.want || requests.Load() != 1 {
				t.Errorf("%d requests gave %v, want one and %q", requests.Load(), err, c.want)
			}
		})
	}
}
