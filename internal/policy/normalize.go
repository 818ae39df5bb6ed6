package policy

import (
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Normalize puts p in canonical form, so that two spellings of one policy are proto.Equal. Enum
// values that are the default are cleared. Valid JSON text loses its spacing and needless
// escapes, and keeps its key order and the text of its numbers.
func Normalize(p *v1.Policy) {
	normalize(p.ProtoReflect())
}

func normalize(m protoreflect.Message) {
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case field.IsMap():
			normalizeMap(v.Map(), field.MapValue())
		case field.IsList():
			for i := 0; field.Message() != nil && i < v.List().Len(); i++ {
				normalize(v.List().Get(i).Message())
			}
		case field.Message() != nil:
			normalize(v.Message())
		case field.Enum() != nil:
			if value := field.Enum().Values().ByNumber(v.Enum()); value != nil && defaultValues[value.FullName()] {
				m.Clear(field)
			}
		case jsonFields[field.FullName()]:
			m.Set(field, normalJSON(v))
		}
		return true
	})
}

func normalizeMap(m protoreflect.Map, values protoreflect.FieldDescriptor) {
	m.Range(func(key protoreflect.MapKey, v protoreflect.Value) bool {
		if values.Message() != nil {
			normalize(v.Message())
		} else if jsonFields[values.FullName()] {
			m.Set(key, normalJSON(v))
		}
		return true
	})
}

func normalJSON(v protoreflect.Value) protoreflect.Value {
	if text := jsontext.Value(v.String()); text.Format() == nil {
		return protoreflect.ValueOfString(string(text))
	}
	return v
}
