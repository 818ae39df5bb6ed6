package policy

import "google.golang.org/protobuf/reflect/protoreflect"

// The proto files define a document's keys. These tables hold the little that they cannot say,
// so a new field needs a line here only if it is one of these exceptions.

const (
	policyMessage    = "interlock.v1.Policy"
	toolSetMessage   = "interlock.v1.ToolSet"
	structMessage    = "google.protobuf.Struct"
	timestampMessage = "google.protobuf.Timestamp"
	durationMessage  = "google.protobuf.Duration"
)

// jsonFields hold JSON text, which a document writes as data.
var jsonFields = map[protoreflect.FullName]bool{
	"interlock.v1.Tool.parameters": true,
	"interlock.v1.PolicyTest.args": true,
	"interlock.v1.TestTurn.args":   true,
	"interlock.v1.TestTurn.result": true,

	"interlock.v1.PolicyTest.DataEntry.value":    true,
	"interlock.v1.PolicyTest.LookupsEntry.value": true,
	"interlock.v1.TestFacts.DataEntry.value":     true,
	"interlock.v1.TestFacts.LookupsEntry.value":  true,
}

// neverEmpty has the fields that a document may leave out but not leave empty, with advice. On
// the wire empty is the same as omitted, which for these is far from what an empty value suggests.
var neverEmpty = map[protoreflect.FullName]string{
	"interlock.v1.Policy.roles":         "list a role, or remove the key to give everyone every tool",
	"interlock.v1.Tool.parameters":      "give a JSON Schema, or remove the key",
	"interlock.v1.Constraint.tools":     "list a tool, or remove the key to cover every tool",
	"interlock.v1.Constraint.when":      "write a condition, or remove the key to apply the constraint always",
	"interlock.v1.Constraint.require":   "write the condition that a call must meet",
	"interlock.v1.SensitiveGuard.tools": "list a tool, or remove the key to cover every tool",
	"interlock.v1.PolicyTest.only":      "list a constraint's ID, or remove the key to test all together",
	"interlock.v1.Constraint.judge":     "write the condition that a call must meet",
}

// defaultValues are the enum values that mean the same as leaving the field out.
var defaultValues = map[protoreflect.FullName]bool{
	"interlock.v1.MODE_ENFORCE":          true,
	"interlock.v1.UNDECLARED_TOOLS_DENY": true,
	"interlock.v1.EFFECT_WRITE":          true,
	"interlock.v1.OTHERWISE_DENY":        true,
	"interlock.v1.RETURNS_TEXT":          true,
}

// mayBeNull reports whether a key with no value is read as empty. That is so for prose, and for
// a collection whose items were all commented out. Anywhere else a value was forgotten.
func mayBeNull(field protoreflect.FieldDescriptor) bool {
	switch field.Name() {
	case "prompt", "description", "message", "assume":
		return true
	case "needs":
		return false
	}
	return field.IsList() || field.IsMap()
}
