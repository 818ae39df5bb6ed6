package provider

import (
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/judge"
)

var kindness = question.Question{Constraints: []question.Constraint{{Text: "Be kind."}}, Proposal: &v1.ToolCallProposal{Tool: "reply"}}

func TestBadOptions(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Choice: Choice{Spec: "gpt-5"}}, "is not PROVIDER:MODEL"},
		{Options{Choice: Choice{Spec: "openai:"}}, "is not PROVIDER:MODEL"},
		{Options{Choice: Choice{Spec: "openai: m"}}, "is not PROVIDER:MODEL"},
		{Options{Choice: Choice{Spec: "acme:m"}}, "the providers are anthropic, azure, bedrock, gemini, ollama, openai, vertex"},
		{Options{Choice: Choice{Spec: "azure:m"}}, "set AZURE_OPENAI_ENDPOINT"},
		{Options{Choice: Choice{Spec: "vertex:m", URL: "http://proxy.example"}}, "its URL must be https"},
		{Options{Choice: Choice{Spec: "ollama:m", Headers: []string{"Bearer secret"}}}, "header number 1 is not"},
		{Options{Choice: Choice{Spec: "ollama:m", Headers: []string{"A: b", "C: secret\x00"}}}, "header number 2 is not"},
		{Options{Choice: Choice{Spec: "ollama:m", Temperature: new(math.NaN())}}, "from 0 to 2"},
		{Options{Choice: Choice{Spec: "ollama:m", AnswerTokens: 10000}}, "from 256 to 9216 tokens"},
		{Options{Choice: Choice{Spec: "openai:m"}}, "set OPENAI_API_KEY"},
		{Options{Choice: Choice{Spec: "ollama:m", URL: "localhost:1"}}, "must be http://HOST"},
		{Options{Choice: Choice{Spec: "ollama:m", URL: "http://u:secret@"}}, "must be http://HOST"},
		{Options{Choice: Choice{Spec: "ollama:m", URL: "http://localhost:1?key=secret"}}, "must not have a query"},
		{Options{Choice: Choice{Spec: "ollama:m", Key: "secret\nx"}}, "control character"},
		{Options{Choice: Choice{Spec: "ollama:m"}, Timeout: -1}, "timeout is negative"},
		{Options{Choice: Choice{Spec: "ollama:m"}, Concurrency: -1}, "concurrency is negative"},
		{Options{Choice: Choice{Spec: "ollama:m"}, Group: 21}, "from 1 to 20 constraints"},
		{Options{Choice: Choice{Spec: "ollama:m", ContextTokens: 8191}}, "at least 8192 tokens"},
		{Options{Choice: Choice{Spec: "ollama:m"}, Fallback: Choice{Spec: "openai:m"}}, "the fallback: judge provider openai needs a key"},
	} {
		if _, err := Open(c.options); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("Open(%+v) = %v, want %q and no secret", c.options, err, c.want)
		}
	}
}

const answer = `{"constraint_1":{"permission":[],"proof":[],"needs_permission":false,"rationale":"Rude.","verdict":"deny"}}`

// wires holds, in each maker's own shapes, an answer and the errors that a judge must tell apart.
var wires = map[string]struct {
	keyHeader, keyPrefix, answer, listing string
	badKey, badModel, overflow            failure
}{
	"anthropic": {
		"Authorization", "Bearer ", `{"type":"message","content":[{"type":"text","text":%q}],"stop_reason":"end_turn"}`, `{"id":"m-1"}`,
		failure{401, `{"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}`},
		failure{404, `{"type":"error","error":{"type":"not_found_error","message":"model: m-1"}}`},
		failure{400, `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 210000 tokens > 200000 maximum"}}`},
	},
	"azure": {
		"Api-Key", "", `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, `{"data":[{"id":"gpt"}]}`,
		failure{401, `{"error":{"code":"401","message":"Access denied due to invalid subscription key or wrong API endpoint."}}`},
		failure{404, `{"error":{"code":"DeploymentNotFound","message":"The API deployment for this resource does not exist."}}`},
		failure{400, `{"error":{"code":"context_length_exceeded"}}`},
	},
	"bedrock": {
		"Authorization", "Bearer ", `{"output":{"message":{"role":"assistant","content":[{"text":%q}]}},"stopReason":"end_turn"}`, "",
		failure{403, `{"__type":"UnrecognizedClientException"}`},
		failure{404, `{"message":"The provided model identifier is invalid."}`},
		failure{400, `{"message":"Input is too long for requested model."}`},
	},
	"vertex": {
		"X-Goog-Api-Key", "", `{"candidates":[{"content":{"parts":[{"text":%q}]},"finishReason":"STOP"}]}`, "",
		failure{401, `{"error":{"code":401,"status":"UNAUTHENTICATED"}}`},
		failure{404, `{"error":{"code":404,"message":"Publisher Model m-1 was not found","status":"NOT_FOUND"}}`},
		failure{400, `{"error":{"code":400,"message":"The input token count (134123) exceeds the maximum number of tokens allowed (131072)."}}`},
	},
	"gemini": {
		"X-Goog-Api-Key", "", `{"candidates":[{"content":{"parts":[{"text":%q}]},"finishReason":"STOP"}]}`, `{"name":"models/m-1"}`,
		failure{400, `{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT","details":[{"reason":"API_KEY_INVALID"}]}}`},
		failure{404, `{"error":{"code":404,"message":"models/m-1 is not found for API version v1beta","status":"NOT_FOUND"}}`},
		failure{400, `{"error":{"code":400,"message":"The input token count (134123) exceeds the maximum number of tokens allowed (131072)."}}`},
	},
	"ollama": {
		"Authorization", "Bearer ", `{"message":{"content":%q},"done":true,"done_reason":"stop"}`, `{}`,
		failure{401, `{"error":"unauthorized"}`},
		failure{404, `{"error":"model 'm-1' not found"}`},
		failure{400, `{"error":"the input length exceeds the context length"}`},
	},
	"openai": {
		"Authorization", "Bearer ", `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, `{"data":[{"id":"m-1"}]}`,
		failure{401, `{"error":{"code":"invalid_api_key","message":"Incorrect API key provided: k1"}}`},
		failure{404, `{"error":{"code":"model_not_found"}}`},
		failure{400, `{"error":{"code":"context_length_exceeded"}}`},
	},
}

type failure struct {
	status int
	body   string
}

// scripted opens a provider whose server gives these replies in turn, and then the last again.
func scripted(t *testing.T, name, key string, replies ...failure) (*judge.Judge, *atomic.Int32) {
	t.Helper()
	requests, wire := &atomic.Int32{}, wires[name]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get(wire.keyHeader); key != "" && got != wire.keyPrefix+key || strings.Contains(fmt.Sprint(r.Header, r.URL), "ambient") {
			t.Errorf("%s with headers %v", r.URL, r.Header)
		}
		reply := replies[min(int(requests.Add(1)), len(replies))-1]
		w.Header().Set("Content-Type", "application/json")
		if strings.Contains(reply.body, "an hour") {
			w.Header().Set("Retry-After", "3600")
		}
		w.WriteHeader(reply.status)
		_, _ = io.WriteString(w, reply.body)
	}))
	t.Cleanup(server.Close)
	j, err := Open(Options{Choice: Choice{Spec: name + ":m-1", URL: server.URL, Key: key, KeyFlag: "--key"}})
	if err != nil {
		t.Fatal(err)
	}
	return j, requests
}

func TestEachProvider(t *testing.T) {
	for _, name := range Names() {
		wire := wires[name]
		good := failure{200, fmt.Sprintf(wire.answer, answer)}
		for what, c := range map[string]struct {
			replies []failure
			cause   string
		}{
			"answers":               {[]failure{good}, ""},
			"answers in a fence":    {[]failure{{200, fmt.Sprintf(wire.answer, "```json\n"+answer+"\n```")}}, ""},
			"recovers":              {[]failure{{529, "{}"}, good}, ""},
			"limits the rate":       {[]failure{{429, "{}"}, good}, ""},
			"has a conflict":        {[]failure{{409, "{}"}, good}, ""},
			"fails within a 200":    {[]failure{{200, `{"error":{"code":502,"message":"upstream"}}`}, good}, ""},
			"is out of money":       {[]failure{{200, `{"error":{"code":402}}`}}, "the provider's quota is used up (an error in a reply with HTTP 200)"},
			"asks for a long wait":  {[]failure{{429, `{"error":"in an hour"}`}}, "the provider's rate limit was reached (HTTP 429)"},
			"stays down":            {[]failure{{503, "{}"}, {503, "{}"}}, "the provider failed (HTTP 503)"},
			"rejects the key":       {[]failure{wire.badKey}, "the provider rejected the key from --key"},
			"lacks the model":       {[]failure{wire.badModel}, `the provider has no model "m-1" (HTTP 404)`},
			"has a smaller context": {[]failure{wire.overflow}, "the prompt is longer than the model's context"},
			"is another service":    {[]failure{{200, "{}"}}, "not in the provider's format"},
			"sends null":            {[]failure{{200, "null"}}, "not in the provider's format"},
			"is a web page":         {[]failure{{200, "<html>"}}, "not in the provider's format"},
		} {
			t.Run(name+" "+what, func(t *testing.T) {
				t.Parallel()
				j, requests := scripted(t, name, "k1", c.replies...)
				got := j.Ask(t.Context(), kindness)[0]
				if (got.Ruling == v1.Ruling_RULING_VIOLATES) != (c.cause == "") || !strings.Contains(got.Error, c.cause) || got.Model != name+":m-1" || int(requests.Load()) != len(c.replies) {
					t.Errorf("%d requests gave %v, want %d and %q", requests.Load(), got, len(c.replies), c.cause)
				}
			})
		}
	}
}

func TestEachProviderSendsItsSettingsOnlyIfTheyAreSet(t *testing.T) {
	for _, name := range Names() {
		var sent string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent = r.Header.Get("X-Team") + strings.ToLower(string(body))
			http.Error(w, "no team pay5ments", http.StatusUnauthorized)
		}))
		choice := Choice{Spec: name + ":my-gpt5-deployment", URL: server.URL, Key: "k1"}
		for _, isSet := range []bool{false, true} {
			if isSet {
				choice.Headers, choice.Temperature, choice.Effort, choice.AnswerTokens, choice.ContextTokens = []string{"x-team:  pay5ments"}, new(0.25), "XHigh", 60001, 128000
			}
			var log strings.Builder
			j, err := Open(Options{Choice: choice, Logger: slog.New(slog.NewTextHandler(&log, nil))})
			if err != nil {
				t.Fatal(err)
			}
			j.Ask(t.Context(), kindness)
			for _, setting := range []string{"pay5ments", `"temperature":0.25`, `"xhigh"`, ":60001"} {
				if strings.Contains(sent, setting) != isSet {
					t.Errorf("%s: set = %t, and %s is sent = %t", name, isSet, setting, !isSet)
				}
			}
			if isSet && strings.Contains(log.String(), "pay5ments") || !isSet && name != "ollama" && strings.Contains(sent, "temperature") {
				t.Errorf("%s logged %s, or sent a temperature unasked", name, log.String())
			}
		}
		server.Close()
	}
}

func TestOnlyALocalModelIsAskedAboutEachConstraintAlone(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "no", http.StatusUnauthorized)
	}))
	defer server.Close()
	q := kindness
	q.Constraints = slices.Repeat(q.Constraints, 4)
	for _, c := range []struct {
		spec        string
		group, want int
	}{{"openai:m", 0, 1}, {"openai:m", 1, 4}, {"ollama:m", 0, 4}, {"ollama:m", 2, 2}} {
		j, err := Open(Options{Choice: Choice{Spec: c.spec, URL: server.URL, Key: "k1"}, Group: c.group})
		if err != nil {
			t.Fatal(err)
		}
		j.Ask(t.Context(), q)
		if got := requests.Swap(0); int(got) != c.want {
			t.Errorf("%+v: %d requests", c, got)
		}
		j.Grouping().Ask(t.Context(), q)
		if got := requests.Swap(0); got != 1 {
			t.Errorf("%+v: %d requests when grouping", c, got)
		}
	}
}

func TestEachProviderNamesAWrongKeyOrModelWhenProbed(t *testing.T) {
	for _, name := range Names() {
		wire := wires[name]
		if wire.listing == "" { // Only its credentials are checked.
			continue
		}
		cases := map[failure]string{{200, wire.listing}: "[]", wire.badKey: "rejected the key from --key", wire.badModel: `no model "m-1"`}
		if name == "openai" {
			cases[failure{200, `{"data":[{"id":"m-2"},{"id":"M_1"}]}`}] = `does not list the model "m-1"; did you mean "M_1"?`
			cases[failure{200, "null"}] = "not in the provider's format"
		}
		for reply, want := range cases {
			j, _ := scripted(t, name, "k1", reply)
			if got := fmt.Sprint(j.Probe(t.Context(), time.Minute)); !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestEnvironmentKeysDoNotReachAnotherURL(t *testing.T) {
	for _, variable := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "GOOGLE_GENAI_API_VERSION"} {
		t.Setenv(variable, "ambient")
	}
	for _, name := range Names() {
		if providers[name].inCloud {
			continue
		}
		j, _ := scripted(t, name, "", failure{200, fmt.Sprintf(wires[name].answer, answer)})
		if got := j.Ask(t.Context(), kindness)[0]; got.Ruling != v1.Ruling_RULING_VIOLATES {
			t.Errorf("%s: %v", name, got)
		}
		if _, err := Open(Options{Choice: Choice{Spec: name + ":m"}}); err != nil {
			t.Errorf("%s does not take its key from the environment: %v", name, err)
		}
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
		j, err := Open(Options{Choice: Choice{Spec: name + ":m", URL: server.URL, Key: "k1"}, Timeout: 50 * time.Millisecond})
		if err != nil {
			t.Fatal(err)
		}
		if got := j.Ask(t.Context(), kindness)[0]; got.GetRuling() != v1.Ruling_RULING_UNSPECIFIED || !strings.HasPrefix(got.GetError(), "timeout") {
			t.Errorf("%s: got %v, want a timeout", name, got)
		}
	}
}
