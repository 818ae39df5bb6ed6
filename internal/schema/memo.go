package schema

import (
	"reflect"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/message"
)

// A memo holds what one validation has found of each object and list. Without it, every branch
// of a recursive union would check all that lies below, and each level would double the time.
type memo struct{ found map[memoKey][]Fault }

type memoKey struct {
	schema *jsonschema.Schema
	value  uintptr // the arguments are on the heap, and outlive the validation
}

// A memoized stands in for the schema of a field or an item.
type memoized struct {
	schema *jsonschema.Schema
	memo   *memo
}

func (m *memo) wrap(s *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{Location: s.Location, DraftVersion: s.DraftVersion, Extensions: []jsonschema.SchemaExt{memoized{s, m}}}
}

func withoutMemo(s *jsonschema.Schema) *jsonschema.Schema {
	if s != nil && len(s.Extensions) == 1 {
		if m, ok := s.Extensions[0].(memoized); ok {
			return m.schema
		}
	}
	return s
}

func (m memoized) Validate(ctx *jsonschema.ValidatorContext, value any) {
	if !isContainer(value) || reflect.ValueOf(value).Len() == 0 { // Empty lists share one address.
		ctx.AddErr(ctx.Validate(m.schema, value, nil))
		return
	}
	key := memoKey{m.schema, reflect.ValueOf(value).Pointer()}
	faults, known := m.memo.found[key]
	if !known {
		if err := m.schema.Validate(value); err != nil {
			faults = violations(err)
		}
		m.memo.found[key] = faults
	}
	if len(faults) > 0 {
		ctx.AddError(innerFaults(faults))
	}
}

// innerFaults is an error of the validator's, with paths that start at the error's own value.
type innerFaults []Fault

func (innerFaults) KeywordPath() []string                   { return nil }
func (innerFaults) LocalizedString(*message.Printer) string { return "has faults" }

// isDynamic reports whether the meaning of s depends on the way by which it was reached, which a memo forgets.
func isDynamic(s *jsonschema.Schema) bool {
	return s.RecursiveRef != nil || s.DynamicRef != nil
}
