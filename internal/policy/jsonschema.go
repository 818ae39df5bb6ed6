package policy

import (
	_ "embed" // For the schema.
	"regexp"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// JSONSchema describes a policy file to editors. `make generate` writes it with SchemaOf.
//
//go:embed policy.schema.json
var JSONSchema []byte

type object = map[string]any

// SchemaOf takes the descriptor of a Policy that has its comments, which become the descriptions.
func SchemaOf(policy protoreflect.MessageDescriptor) any {
	w := schemaWriter{definitions: object{}}
	root := w.message(policy)
	files := func(description string) object {
		return object{"type": []string{"array", "null"}, "items": object{"type": "string"}, "description": description}
	}
	properties := root["properties"].(object)
	properties[includeKey] = files("Files with more keys of this policy, relative to this one.")
	properties[toolsFromKey] = files("Files of MCP, OpenAI, Anthropic or Gemini declarations, relative to this one.")
	properties[schemaKey] = object{"type": "string"}
	delete(root, "required") // A file that is included has no agent.
	root[schemaKey], root["title"], root["definitions"] = "http://json-schema.org/draft-07/schema#", "Interlock policy", w.definitions
	root["description"] = "Everything that governs one agent."
	return root
}

type schemaWriter struct{ definitions object }

func (w schemaWriter) message(m protoreflect.MessageDescriptor) object {
	properties := object{}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	var required []string
	for i := range m.Fields().Len() {
		field := m.Fields().Get(i)
		property := w.field(field)
		if comment := commentOf(field); comment != "" {
			property["description"] = comment
		}
		if strings.Contains(commentOf(field), "Required") {
			required = append(required, string(field.Name()))
		}
		properties[string(field.Name())] = property
	}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

// enumValue finds the API's name for a value, which a document spells otherwise.
var enumValue = regexp.MustCompile(`\b(?:MODE|EFFECT|ACTION|RETURNS|VERDICT|OTHERWISE)_([A-Z_]+)\b`)

func commentOf(d protoreflect.Descriptor) string {
	comment := strings.Join(strings.Fields(d.ParentFile().SourceLocations().ByDescriptor(d).LeadingComments), " ")
	return enumValue.ReplaceAllStringFunc(comment, func(name string) string {
		return "`" + strings.ToLower(enumValue.FindStringSubmatch(name)[1]) + "`"
	})
}

func (w schemaWriter) field(field protoreflect.FieldDescriptor) (schema object) {
	switch {
	case field.IsMap():
		schema = object{"type": []string{"object"}, "additionalProperties": w.value(field.MapValue())}
	case field.IsList():
		schema = object{"type": []string{"array"}, "items": w.value(field)}
	default:
		schema = w.value(field)
	}
	_, needsValue := neverEmpty[field.FullName()]
	switch types, hasType := schema["type"].([]string); {
	case needsValue && field.IsList():
		schema["minItems"] = 1
	case needsValue && field.IsMap():
		schema["minProperties"] = 1
	case needsValue || !mayBeNull(field):
	case hasType:
		schema["type"] = append(types, "null")
	default:
		schema = object{"anyOf": []any{schema, object{"type": "null"}}}
	}
	return schema
}

func (w schemaWriter) value(field protoreflect.FieldDescriptor) object {
	switch {
	case jsonFields[field.FullName()]:
		return object{}
	case field.Message() != nil:
		return w.nested(field.Message())
	case field.Enum() != nil:
		var words []string
		for i := 1; i < field.Enum().Values().Len(); i++ {
			words = append(words, phrase.WordOf(field.Enum(), field.Enum().Values().Get(i).Number()))
		}
		return object{"enum": words}
	case field.Kind() == protoreflect.BoolKind:
		return object{"type": []string{"boolean"}}
	case field.Kind() == protoreflect.StringKind: // `max: 50` means the text "50".
		return object{"type": []string{"string", "number", "boolean"}}
	}
	return object{"type": []string{"integer"}}
}

func (w schemaWriter) nested(m protoreflect.MessageDescriptor) object {
	switch m.FullName() {
	case toolSetMessage:
		return w.field(m.Fields().ByName("tools"))
	case structMessage:
		return object{"type": []string{"object"}}
	case timestampMessage:
		return object{"type": []string{"string"}, "examples": []string{"2030-01-31T09:00:00Z"}}
	case durationMessage:
		return object{"type": []string{"string", "integer"}, "pattern": `^(forever|([0-9.]+(d|h|m|s|ms|us|µs|ns))+)$`, "maximum": 0, "examples": []string{"30s", "10m", "24h", "7d", "forever"}}
	}
	name := string(m.Name())
	if w.definitions[name] == nil {
		w.definitions[name] = w.message(m)
	}
	return object{"allOf": []any{object{"$ref": "#/definitions/" + name}}} // Draft 7 ignores what stands beside a $ref.
}
