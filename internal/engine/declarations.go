package engine

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A declaration has the fields of every vendor's. Each format sets its own.
type declaration struct {
	Type        string       `json:"type,omitzero"`
	Function    *declaration `json:"function,omitzero"`
	Name        string       `json:"name,omitzero"`
	Description string       `json:"description,omitzero"`

	OpenAISchema    jsontext.Value `json:"parameters,omitzero"`
	AnthropicSchema jsontext.Value `json:"input_schema,omitzero"`
	GeminiSchema    jsontext.Value `json:"parametersJsonSchema,omitzero"`
	MCPSchema       jsontext.Value `json:"inputSchema,omitzero"`

	Strict      *bool           `json:"strict,omitzero"`
	Annotations map[string]bool `json:"annotations,omitzero"`
}

// Declarations returns the value of `tools` in a vendor's request, or "" if no format is asked for.
// A tool whose name the vendor would refuse is declared under another, which becomes its one alias.
func (p *Policy) Declarations(format v1.ToolFormat, tools []*v1.Tool) (string, error) {
	if format == v1.ToolFormat_TOOL_FORMAT_UNSPECIFIED {
		return "", nil
	}
	list := make([]declaration, len(tools))
	for i, t := range tools {
		name, parameters := p.Declare(t.Name, format)
		if name != t.Name {
			t.Aliases = []string{name}
		}
		d, schema := declaration{Name: name, Description: t.Description}, jsontext.Value(parameters)
		switch format {
		case v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT:
			d = declaration{Type: "function", Function: &declaration{Name: name, Description: t.Description, OpenAISchema: schema}}
		case v1.ToolFormat_TOOL_FORMAT_OPENAI_RESPONSES:
			// This API is strict by default, which makes every parameter required.
			d.Type, d.OpenAISchema, d.Strict = "function", schema, new(false)
		case v1.ToolFormat_TOOL_FORMAT_ANTHROPIC:
			d.AnthropicSchema = schema
		case v1.ToolFormat_TOOL_FORMAT_GEMINI:
			d.GeminiSchema = schema
		default:
			d.MCPSchema = schema
			d.Annotations = map[string]bool{"readOnlyHint": t.Effect == v1.Effect_EFFECT_READ, "destructiveHint": t.Effect == v1.Effect_EFFECT_DESTRUCTIVE}
		}
		list[i] = d
	}
	var value any = list
	switch {
	case format == v1.ToolFormat_TOOL_FORMAT_GEMINI && len(list) > 0:
		value = []map[string]any{{"functionDeclarations": list}}
	case format == v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT && len(list) == 0:
		value = nil // Servers of this API refuse an empty list.
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	return string(text), err
}
