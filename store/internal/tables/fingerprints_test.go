package tables

import (
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestEachFieldOfAMessageIsInItsFingerprint(t *testing.T) {
	sum := func(m *v1.Message) string {
		_, all := Fingerprints([]*v1.Message{m})
		return string(all)
	}
	fields := new(v1.Message).ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		if fields.Get(i).Name() == "earlier" { // Such a message stands for others, and is not stored.
			continue
		}
		m := new(v1.Message).ProtoReflect()
		switch field := fields.Get(i); field.Kind() {
		case protoreflect.BoolKind:
			m.Set(field, protoreflect.ValueOfBool(true))
		case protoreflect.StringKind:
			m.Set(field, protoreflect.ValueOfString("x"))
		case protoreflect.EnumKind:
			m.Set(field, protoreflect.ValueOfEnum(1))
		default:
			m.Mutable(field).List().AppendMutable()
		}
		if sum(m.Interface().(*v1.Message)) == sum(&v1.Message{}) {
			t.Errorf("%s is left out", fields.Get(i).Name())
		}
	}
}
