package policy

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// Marshal writes p as a YAML document that [Parse] reads back as p in canonical form. It fails on
// what a document cannot say, such as an unknown enum value or a tool whose name is a glob.
func Marshal(p *v1.Policy) ([]byte, error) {
	for _, tool := range p.GetTools() {
		if IsGlob(tool.GetName()) {
			return nil, fmt.Errorf("write policy: the tool name %s would be read as a glob", quote(tool.GetName()))
		}
	}
	p = proto.CloneOf(p)
	Normalize(p)
	root, err := writeMessage(p.ProtoReflect())
	if err != nil {
		return nil, fmt.Errorf("write policy: %w", err)
	}
	return Dump(root)
}

// Dump writes YAML in the layout of every policy that Interlock writes.
func Dump(root *yaml.Node) ([]byte, error) {
	return yaml.Dump(root, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

func writeMessage(m protoreflect.Message) (*yaml.Node, error) {
	fields := m.Descriptor().Fields()
	switch m.Descriptor().FullName() {
	case toolSetMessage:
		tools := fields.ByName("tools")
		return writeField(tools, m.Get(tools))
	case structMessage, timestampMessage, durationMessage:
		return writeWellKnown(m.Interface())
	}
	out := &yaml.Node{Kind: yaml.MappingNode}
	for i := range fields.Len() {
		field := fields.Get(i)
		if !m.Has(field) {
			continue
		}
		value, err := writeField(field, m.Get(field))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name(), err)
		}
		out.Content = append(out.Content, yamlString(string(field.Name())), value)
	}
	return out, nil
}

func writeField(field protoreflect.FieldDescriptor, v protoreflect.Value) (*yaml.Node, error) {
	switch {
	case field.IsMap():
		return writeMap(field, v.Map())
	case field.IsList():
		out := &yaml.Node{Kind: yaml.SequenceNode}
		for i := range v.List().Len() {
			value, err := writeValue(field, v.List().Get(i))
			if err != nil {
				return nil, err
			}
			out.Content = append(out.Content, value)
		}
		return inlineIfShort(out), nil
	}
	return writeValue(field, v)
}

func writeMap(field protoreflect.FieldDescriptor, m protoreflect.Map) (*yaml.Node, error) {
	var keys []string
	for key := range m.Range {
		keys = append(keys, key.String())
	}
	slices.Sort(keys)
	out := &yaml.Node{Kind: yaml.MappingNode}
	for _, text := range keys {
		key := protoreflect.ValueOfString(text)
		name, nameErr := writeValue(field.MapKey(), key)
		value, valueErr := writeValue(field.MapValue(), m.Get(key.MapKey()))
		if err := errors.Join(nameErr, valueErr); err != nil {
			return nil, err
		}
		out.Content = append(out.Content, name, value)
	}
	return out, nil
}

func writeValue(field protoreflect.FieldDescriptor, v protoreflect.Value) (*yaml.Node, error) {
	switch {
	case field.Message() != nil:
		return writeMessage(v.Message())
	case field.Enum() != nil:
		value := field.Enum().Values().ByNumber(v.Enum())
		if value == nil {
			return nil, fmt.Errorf("unknown value %d", v.Enum())
		}
		return yamlString(phrase.WordOf(field.Enum(), value.Number())), nil
	case field.Kind() != protoreflect.StringKind:
		return yamlPlain(v.String()), nil
	case !utf8.ValidString(v.String()):
		return nil, errors.New("the text is not valid UTF-8")
	case jsonFields[field.FullName()]:
		return writeJSONText(v.String()), nil
	}
	return yamlString(v.String()), nil
}

// writeJSONText writes text as data if reading that data gives the same text, else as a string.
func writeJSONText(text string) *yaml.Node {
	const depthOfField = 8 // more than any JSON text field lies below the root
	n, err := readJSON(start("", text))
	if err != nil || n.kind == kindString || n.kind == kindNull || n.height > maxDepth-depthOfField ||
		string(new(reader).appendJSON(nil, n)) != text {
		return yamlString(text)
	}
	return yamlData(n)
}

func writeWellKnown(m proto.Message) (*yaml.Node, error) {
	if d, ok := m.(*durationpb.Duration); ok {
		return yamlPlain(formatDuration(d.AsDuration())), nil
	}
	text, err := protojson.Marshal(m)
	if err != nil {
		return nil, err
	}
	n, err := readJSON(start("", string(text)))
	if err != nil {
		return nil, err
	}
	return yamlData(n), nil
}
