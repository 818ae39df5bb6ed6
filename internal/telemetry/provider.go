package telemetry

import (
	"cmp"
	"strings"
)

// providers gives OpenTelemetry's name for each provider, by the names that frameworks and proxies use, with _ for -.
var providers = map[string]string{
	"openai": "openai", "anthropic": "anthropic", "cohere": "cohere", "deepseek": "deepseek", "groq": "groq", "perplexity": "perplexity",
	"azure": "azure.ai.openai", "azure_openai": "azure.ai.openai", "azure_ai": "azure.ai.inference",
	"bedrock": "aws.bedrock", "amazon_bedrock": "aws.bedrock", "bedrock_converse": "aws.bedrock",
	"gemini": "gcp.gemini", "google": "gcp.gemini", "google_genai": "gcp.gemini",
	"vertex": "gcp.vertex_ai", "vertex_ai": "gcp.vertex_ai", "google_vertexai": "gcp.vertex_ai",
	"mistral": "mistral_ai", "mistralai": "mistral_ai", "xai": "x_ai", "x_ai": "x_ai", "watsonx": "ibm.watsonx.ai",
	"ollama": "ollama", "ollama_chat": "ollama", "openrouter": "openrouter",
}

// makers gives the maker of a model by the first word of its name. Models that many providers serve are left out.
var makers = map[string]string{
	"gpt": "openai", "chatgpt": "openai", "o1": "openai", "o3": "openai", "o4": "openai", "claude": "anthropic", "gemini": "gcp.gemini", "grok": "x_ai",
}

// providerName returns gen_ai.provider.name, which the conventions require. With no provider given it
// reads the model's name, such as "bedrock/claude-x" or "gpt-5".
func providerName(given, model string) string {
	if given != "" {
		return cmp.Or(knownProvider(given), given)
	}
	prefixes := strings.Split(strings.ToLower(model), "/")
	name := prefixes[len(prefixes)-1]
	for _, prefix := range prefixes[:len(prefixes)-1] {
		if known := knownProvider(prefix); known != "" {
			return known
		}
	}
	family, _, _ := strings.Cut(name, "-")
	return cmp.Or(makers[family], "unknown")
}

func knownProvider(name string) string {
	return providers[strings.ReplaceAll(strings.ToLower(name), "-", "_")]
}
