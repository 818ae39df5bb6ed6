package guard

import (
	"encoding/json"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard/personal"
)

// identifiers are the text fields that a view leaves whole, since records are found by them.
// Every other is redacted, so a new field is too.
var identifiers = map[protoreflect.Name]bool{
	"audit_id": true, "agent": true, "session_id": true, "task_id": true, "key_id": true, "approval_id": true, "constraint_id": true, "amount": true,
	"constraint_ids": true, "allowed_calls": true, "skipped_constraints": true, "repeats": true,
}

// actors are the fields that say who acted, often by a mail address. They lose only secrets and card numbers.
var actors = map[protoreflect.FullName]bool{
	"interlock.v1.Principal.id": true, "interlock.v1.Resolution.approver": true, "interlock.v1.Mark.reviewer": true,
}

var (
	// PersonalData finds every kind that Interlock knows.
	PersonalData = Personal(personal.All)
	// SecretsAndCards finds what nobody needs to see in order to judge a call.
	SecretsAndCards = Personal(personal.KindsOf(v1.DataKind_DATA_KIND_SECRET, v1.DataKind_DATA_KIND_CARD))
)

// RedactRecord takes what find finds out of every text in a record, in place.
func RedactRecord(find Finder, record proto.Message) {
	var secrets Secrets
	redactMessage(secrets.Noting(find), record.ProtoReflect())
	if repeats := secrets.Repeats(); repeats != nil {
		redactMessage(repeats, record.ProtoReflect())
	}
}

func redactText(find Finder, text string) string {
	return Remove(text, find.In(text, ""))
}

func redactMessage(find Finder, m protoreflect.Message) {
	if attributes, ok := m.Interface().(*structpb.Struct); ok {
		redactAttributes(find, attributes)
		return
	}
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		one := func(v protoreflect.Value) protoreflect.Value {
			if field.Message() != nil {
				redactMessage(find, v.Message())
				return v
			}
			return protoreflect.ValueOfString(redactText(find, v.String()))
		}
		switch {
		case field.Message() == nil && field.Kind() != protoreflect.StringKind, identifiers[field.Name()]:
		case actors[field.FullName()]:
			m.Set(field, protoreflect.ValueOfString(redactText(SecretsAndCards, v.String())))
		case field.IsList():
			for i := range v.List().Len() {
				v.List().Set(i, one(v.List().Get(i)))
			}
		default:
			m.Set(field, one(v))
		}
		return true
	})
}

// redactAttributes reads them as JSON, where a secret's name may stand beside it.
func redactAttributes(find Finder, attributes *structpb.Struct) {
	whole, _ := json.Marshal(attributes.AsMap()) // What is stored has passed engine.CheckAttributes.
	shown := redactText(find, string(whole))
	if shown == string(whole) {
		return
	}
	var fields map[string]any
	_ = json.Unmarshal([]byte(shown), &fields) // JSON stays JSON. Otherwise none is shown.
	redacted, _ := structpb.NewStruct(fields)
	attributes.Fields = redacted.GetFields()
}
