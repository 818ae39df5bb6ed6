package session

import (
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

func TestEachFieldTellsOneActingFromAnother(t *testing.T) {
	plain := &storagev1.Acting{Principal: &v1.Principal{}}
	for _, part := range []func(*storagev1.Acting) proto.Message{
		func(a *storagev1.Acting) proto.Message { return a },
		func(a *storagev1.Acting) proto.Message { return a.Principal },
	} {
		fields := part(plain).ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			changed, field := proto.CloneOf(plain), fields.Get(i)
			switch m := part(changed).ProtoReflect(); {
			case m.Has(field):
				m.Clear(field)
			case field.IsList():
				m.Mutable(field).List().Append(protoreflect.ValueOfString("x"))
			case field.Kind() == protoreflect.BoolKind:
				m.Set(field, protoreflect.ValueOfBool(true))
			case field.Kind() == protoreflect.StringKind:
				m.Set(field, protoreflect.ValueOfString("x"))
			default:
				m.Mutable(field)
			}
			if isSameActing(plain, changed) || isSameActing(changed, plain) || !isSameActing(changed, proto.CloneOf(changed)) {
				t.Errorf("%s is not compared", field.Name())
			}
		}
	}
}
