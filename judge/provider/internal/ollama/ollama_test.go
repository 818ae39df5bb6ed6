package ollama_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider/internal/endpoint"
	"github.com/interlock-pdp/interlock/judge/provider/internal/ollama"
)

const (
	unsortedSchema = `{"properties":{"z":{},"a":{}}}`
	finished       = `{"message":{"role":"assistant","content":"yes"},"done":true,"done_reason":"stop","prompt_eval_count":90,"eval_count":7}`
)

func complete(t *testing.T, key string, handler http.HandlerFunc) (judge.Reply, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	base, err := url.Parse(server.URL + "/prefix/")
	if err != nil {
		t.Fatal(err)
	}
	model, err := ollama.New(judge.Target{Model: "small:2b", Base: base, Key: key})
	if err != nil {
		t.Fatal(err)
	}
	return model.Complete(t.Context(), judge.Request{
		System: "rules", User: []judge.Part{{Text: "case"}}, Examples: []judge.Example{{User: "q", Answer: "a"}}, Schema: []byte(unsortedSchema), ContextTokens: 8192, AnswerTokens: 1024,
	})
}

func TestRequest(t *testing.T) {
	const wantBody = `{
		"model": "small:2b",
		"messages": [{"role": "system", "content": "rules"}, {"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}, {"role": "user", "content": "case"}],
		"format": ` + unsortedSchema + `,
		"options": {"num_ctx": 8192, "num_predict": 1024, "temperature": 0},
		"stream": false, "truncate": false, "shift": false, "think": false
	}`
	for key, wantAuthorization := range map[string]string{"": "", "k1": "Bearer k1"} {
		reply, err := complete(t, key, func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodPost || r.URL.Path != "/prefix/api/chat" || r.Header.Get("Authorization") != wantAuthorization {
				t.Errorf("%s %s with headers %v", r.Method, r.URL, r.Header)
			}
			body, _ := io.ReadAll(r.Body)
			var got, want any
			if json.Unmarshal(body, &got) != nil || json.Unmarshal([]byte(wantBody), &want) != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("body = %s, want %s", body, wantBody)
			}
			if !strings.Contains(string(body), unsortedSchema) {
				t.Errorf("the schema's keys were reordered: %s", body)
			}
			_, _ = io.WriteString(w, finished)
		})
		if want := (judge.Reply{Text: "yes", InputTokens: 90, OutputTokens: 7}); err != nil || reply != want {
			t.Errorf("got %+v, %v; want %+v", reply, err, want)
		}
	}
}

func TestFailures(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		body, want string
	}{
		"out of tokens":  {200, strings.Replace(finished, `"stop"`, `"length"`, 1), judge.ErrCutOff.Cause},
		"not done":       {200, strings.Replace(finished, "true", "false", 1), judge.ErrCutOff.Cause},
		"web page":       {200, "<html>", endpoint.ErrForeignReply.Cause},
		"no message":     {200, `{"done":true,"done_reason":"stop"}`, endpoint.ErrForeignReply.Cause},
		"missing model":  {404, `{"error":"model 'small:2b' not found"}`, `the provider has no model "small:2b" (HTTP 404)`},
		"prompt too big": {400, `{"error":"the input length exceeds the context length"}`, "the prompt is longer than the model's context (HTTP 400)"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := complete(t, "", func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			if err == nil || err.Error() != c.want {
				t.Errorf("error = %v, want %q", err, c.want)
			}
		})
	}
}
