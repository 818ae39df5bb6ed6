package server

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

// declare returns the value of `tools` in a vendor's request, or "" if no format is asked for.
func declare(format v1.ToolFormat, tools []*v1.Tool) (string, error) {
	if format == v1.ToolFormat_TOOL_FORMAT_UNSPECIFIED {
		return "", nil
	}
	if !isKnown(format) {
		return "", invalid("%d is not a tool format", format)
	}
	list := make([]declaration, len(tools))
	for i, t := range tools {
		d, schema := declaration{Name: t.Name, Description: t.Description}, objectSchema(t.Parameters)
		switch format {
		case v1.ToolFormat_TOOL_FORMAT_OPENAI_CHAT:
			d = declaration{Type: "function", Function: &declaration{Name: t.Name, Description: t.Description, OpenAISchema: schema}}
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
	if format == v1.ToolFormat_TOOL_FORMAT_GEMINI && len(list) > 0 {
		value = []map[string]any{{"functionDeclarations": list}}
	}
	text, err := json.Marshal(value, json.Deterministic(true))
	return string(text), err
}

// objectSchema adds the `type` that every vendor demands, and that arguments always have.
func objectSchema(text string) jsontext.Value {
	var keys map[string]jsontext.Value
	if json.Unmarshal([]byte(text), &keys) == nil && string(keys["type"]) == `"object"` {
		return jsontext.Value(text)
	}
	if keys == nil {
		keys = map[string]jsontext.Value{}
	}
	keys["type"] = jsontext.Value(`"object"`)
	schema, _ := json.Marshal(keys, json.Deterministic(true)) // Each value has just been parsed.
	return schema
}
