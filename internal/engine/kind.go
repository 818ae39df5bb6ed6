package engine

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A kind is what a constraint checks, once it applies to a call.
//
// To add one, give Constraint a field in policy.proto, and write a kind_*.go file that declares it.
type kind interface {
	// check adds a finding to d if the call does not meet the constraint. An error denies the call.
	check(d *decision) error
	// checkKind is what an explanation calls the check.
	checkKind() v1.CheckKind
}

// A kindCompiler reads one kind's part of a constraint, and reports its faults to e.
type kindCompiler func(e *expressions, path string, k *constraint) kind

// kinds has the compiler of each kind, by its key in a policy.
var kinds = map[protoreflect.Name]kindCompiler{}

func declareKind(key protoreflect.Name, compile kindCompiler) { kinds[key] = compile }

// compileKind reports a constraint that has no kind, or several.
func (e *expressions) compileKind(path string, k *constraint) {
	var all, present []string
	source := k.ProtoReflect()
	for i, fields := 0, source.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		compile := kinds[field.Name()]
		if compile == nil {
			continue
		}
		all = append(all, string(field.Name()))
		if source.Has(field) {
			present = append(present, string(field.Name()))
			k.kind = compile(e, path, k)
		}
	}
	if len(present) == 1 {
		return
	}
	slices.Sort(present)
	last := len(all) - 1
	e.errorf(path, "%s needs exactly one of %s and %s, and has %s", e.owner, strings.Join(all[:last], ", "), all[last], cmp.Or(strings.Join(present, " and "), "none"))
}
