package provider

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/interlock-pdp/interlock/judge"
)

// exchange returns what a provider sent to a server that gave reply, and what it made of that.
func exchange(t *testing.T, name, reply string) (path string, body any, got judge.Reply, err error) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path = r.URL.Path
		_ = json.NewDecoder(r.Body).Decode(&body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, reply)
	}))
	source, err := Choice{Spec: name + ":m-1", URL: server.URL + "/proxy", Key: "k1"}.open()
	if err == nil {
		got, err = source.Model.Complete(t.Context(), judge.Request{
			System: "rules", User: []judge.Part{{Text: "ca", Cache: true}, {Text: "se"}}, Examples: []judge.Example{{User: "q", Answer: "a"}},
			Schema: []byte(`{"properties":{"a":{"type":"array","maxItems":6},"b":{"type":"array","maxItems":6}}}`), AnswerTokens: 8192,
		})
	}
	server.Close()
	return path, body, got, err
}

const plainSchema = `{"$defs":{"each":{"type":"array"}},"properties":{"a":{"$ref":"#/$defs/each"},"b":{"$ref":"#/$defs/each"}}}`

func TestProvidersOnTheWire(t *testing.T) {
	for name, c := range map[string]struct {
		path, request, finished, stop string
		otherEnds                     map[string]error
	}{
		"anthropic": {
			"/proxy/v1/messages",
			`{"model": "m-1", "max_tokens": 8192, "system": [{"type": "text", "text": "rules"}],
			"messages": [{"role": "user", "content": [{"type": "text", "text": "q", "cache_control": {"type": "ephemeral"}}]},
			{"role": "assistant", "content": [{"type": "text", "text": "a"}]},
			{"role": "user", "content": [{"type": "text", "text": "ca", "cache_control": {"type": "ephemeral"}}, {"type": "text", "text": "se"}]}],
			"output_config": {"format": {"type": "json_schema", "schema": ` + plainSchema + `}}}`,
			`{"content": [{"type": "thinking", "thinking": "no"}, {"type": "text", "text": "yes"}], "stop_reason": "end_turn",
			"usage": {"input_tokens": 10, "cache_read_input_tokens": 50, "cache_creation_input_tokens": 30, "output_tokens": 7}}`,
			`"end_turn"`,
			map[string]error{
				`"max_tokens"`: judge.ErrCutOff, `"model_context_window_exceeded"`: judge.ErrCutOff, `"pause_turn"`: judge.ErrCutOff,
				`"refusal"`: judge.ErrRefused, `"schema_enforcement_failed"`: judge.ErrSchema, `"something_new"`: judge.ErrCutOff,
			},
		},
		"azure": {
			"/proxy/openai/v1/chat/completions",
			`{"model": "m-1", "max_completion_tokens": 8192, "prompt_cache_options": {"mode": "explicit"},
			"messages": [{"role": "system", "content": "rules"},
			{"role": "user", "content": [{"type": "text", "text": "q", "prompt_cache_breakpoint": {"mode": "explicit"}}]}, {"role": "assistant", "content": "a"},
			{"role": "user", "content": [{"type": "text", "text": "ca", "prompt_cache_breakpoint": {"mode": "explicit"}}, {"type": "text", "text": "se"}]}],
			"response_format": {"type": "json_schema", "json_schema": {"name": "judgement", "strict": true, "schema": ` + plainSchema + `}}}`,
			`{"choices": [{"message": {"content": "yes"}, "finish_reason": "stop"}],
			"usage": {"prompt_tokens": 90, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 50}}}`,
			`"stop"`,
			map[string]error{`"length"`: judge.ErrCutOff, `"content_filter"`: judge.ErrRefused},
		},
		"bedrock": {
			"/proxy/model/m-1/converse",
			`{"system": [{"text": "rules"}], "inferenceConfig": {"maxTokens": 8192},
			"messages": [{"role": "user", "content": [{"text": "q"}, {"cachePoint": {"type": "default"}}]}, {"role": "assistant", "content": [{"text": "a"}]},
			{"role": "user", "content": [{"text": "ca"}, {"cachePoint": {"type": "default"}}, {"text": "se"}]}],
			"outputConfig": {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"name": "judgement", "schema": ` + strconv.Quote(plainSchema) + `}}}}}`,
			`{"output": {"message": {"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "no"}}}, {"text": "yes"}]}}, "stopReason": "end_turn",
			"usage": {"inputTokens": 10, "cacheReadInputTokens": 50, "cacheWriteInputTokens": 30, "outputTokens": 7}}`,
			`"end_turn"`,
			map[string]error{`"max_tokens"`: judge.ErrCutOff, `"guardrail_intervened"`: judge.ErrRefused, `"malformed_model_output"`: judge.ErrSchema},
		},
		"gemini": {
			"/proxy/v1beta/models/m-1:generateContent",
			`{"systemInstruction": {"role": "user", "parts": [{"text": "rules"}]}, 
			"contents": [{"role": "user", "parts": [{"text": "q"}]}, {"role": "model", "parts": [{"text": "a"}]}, {"role": "user", "parts": [{"text": "case"}]}],
			"generationConfig": {"maxOutputTokens": 8192, "responseMimeType": "application/json",
			"responseJsonSchema": ` + plainSchema + `}}`,
			`{"candidates": [{"content": {"parts": [{"text": "no", "thought": true}, {"text": "y"}, {"text": "es"}]}, "finishReason": "STOP"}],
			"usageMetadata": {"promptTokenCount": 90, "cachedContentTokenCount": 50, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}}`,
			`"STOP"}]`,
			map[string]error{
				`"MAX_TOKENS"}]`: judge.ErrCutOff, `"OTHER"}]`: judge.ErrCutOff, `null}]`: judge.ErrCutOff, `"SAFETY"}]`: judge.ErrRefused,
				`"RECITATION"}]`: judge.ErrRefused, `"STOP"}], "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}`: judge.ErrRefused,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var request any
			path, body, got, err := exchange(t, name, c.finished)
			if json.Unmarshal([]byte(c.request), &request) != nil || path != c.path || !reflect.DeepEqual(body, request) {
				t.Errorf("%s got\n%v, want\n%v", path, body, request)
			}
			if want := (judge.Reply{Text: "yes", InputTokens: 90, CachedTokens: 50, OutputTokens: 7}); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
			for end, want := range c.otherEnds {
				if _, _, got, err := exchange(t, name, strings.Replace(c.finished, c.stop, end, 1)); !errors.Is(err, want) || got.InputTokens != 90 {
					t.Errorf("%s: got %+v, %v; want %v", end, got, err, want)
				}
			}
		})
	}
}
