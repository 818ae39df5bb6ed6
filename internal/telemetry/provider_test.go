package telemetry

import "testing"

func TestProviderName(t *testing.T) {
	for _, tc := range []struct{ given, model, want string }{
		{"amazon-bedrock", "claude-x", "aws.bedrock"},
		{"gcp.vertex_ai", "gemini-3", "gcp.vertex_ai"},
		{"in-house", "gpt-5", "in-house"},
		{"", "gpt-5", "openai"},
		{"", "models/gemini-3", "gcp.gemini"},
		{"", "litellm/groq/openai/gpt-oss", "groq"},
		{"", "llama-4", "unknown"},
		{"", "", "unknown"},
	} {
		if got := providerName(tc.given, tc.model); got != tc.want {
			t.Errorf("%+v: got %s", tc, got)
		}
	}
}
