package rules

import (
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

func (f *frame) call(n ast.Expr) value {
	call := n.AsCall()
	operands := OperandsOf(n)
	values := make([]value, len(operands))
	for i, operand := range operands {
		values[i] = f.visit(operand)
	}
	isOutside := slices.ContainsFunc(values, func(v value) bool { return v.isOutside })
	if fn := functions[call.FunctionName()]; fn != nil {
		if fn.check != nil {
			fn.check(f, operands, values)
		}
		return value{shape: fn.shape, isOutside: isOutside}
	}
	f.checkLiterals(call.FunctionName(), operands, values)
	f.compareOutsideFacts(n, values)
	if c, ok := comparisonOf(n, operands, values); ok {
		f.checkParts(c)
		f.compareAddressInAnyCase(c)
		f.compareAccentsBothWays(c)
	}

	var v value
	switch call.FunctionName() {
	case operators.OptSelect:
		v = f.field(n, values[0], string(operands[1].AsLiteral().(types.String)), true)
		v.optional = true
	case operators.OptIndex:
		v = f.index(n, values[0], operands[1], true)
		v.optional = true
	case operators.Index:
		v = f.typed(n, f.index(n, values[0], operands[1], false))
	case operators.In:
		if operands[0].Kind() == ast.LiteralKind && values[1].shape != nil && values[1].shape.Fields != nil {
			f.index(operands[0], values[1], operands[0], true)
		}
	case operators.Conditional:
		v = either(values[1], values[2])
	case operators.Add:
		v = added(values[0], values[1])
	case "value", "orValue":
		// A default of another type is the type checker's to find; fields keep being followed.
		v = values[0]
		if v.shape != nil && v.shape.Fields == nil && v.shape.Item == nil && v.shape != nothing {
			v.shape = nil
		}
		v.optional = false
	case "first", "last":
		v = itemOf(values[0])
		v.optional = true
	case "slice", "reverse", "distinct", "sort", "@sortByAssociatedKeys":
		v = value{shape: listOf(itemOf(values[0]).shape), fromArgs: values[0].fromArgs, texts: values[0].texts, joined: values[0].joined}
		if values[0].shape == nil || values[0].shape.Kind != schema.List {
			v.shape = nil
		}
	}
	v.isOutside = isOutside
	return v
}

// OperandsOf returns a call's target, if it has one, and its arguments, in a new slice.
func OperandsOf(n ast.Expr) []ast.Expr {
	call := n.AsCall()
	if call.IsMemberFunction() {
		return append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return slices.Clone(call.Args())
}

// added describes a + b.
func added(a, b value) value {
	if b.shape == hostShape && slices.Equal(a.texts, []string{"."}) {
		return value{shape: dottedShape}
	}
	v := either(a, b)
	if v.shape == nil || v.shape.Kind != schema.List {
		v.shape = nil
		v.joined = true
	}
	return v
}

// checkLiterals finds constant operands with which an operator or a function of CEL's could never work or never match.
func (f *frame) checkLiterals(function string, operands []ast.Expr, values []value) {
	if len(operands) != 2 {
		return
	}
	switch function {
	case operators.Equals, operators.NotEquals:
		f.checkValue(values[0].shape, operands[1])
		f.checkValue(values[1].shape, operands[0])
	case operators.In:
		if label, ok := operands[0].AsLiteral().(types.String); ok && values[1].shape == labelsShape {
			f.checkLabel(string(label), operands[0])
		}
		for _, element := range operands[1].AsList().Elements() {
			f.checkValue(values[0].shape, element)
		}
	case "getFullYear", "getMonth", "getDayOfYear", "getDayOfMonth", "getDate", "getDayOfWeek", "getHours", "getMinutes":
		f.checkZone(operands[1])
	}
}

func (f *frame) checkLabel(label string, at ast.Expr) {
	if known := f.env.names.Labels; known != nil && !known[label] {
		hint := spelling.Hint(label, slices.Sorted(maps.Keys(known)))
		// The `*` policy may set it, so only a near miss is sure to be a mistake.
		f.failAt(at, "this policy has no label %q%s", label, hint).issue.Warning = hint == ""
	}
}

// checkValue reports a text that is compared with something that can never be that text.
func (f *frame) checkValue(shape *schema.Shape, literal ast.Expr) {
	text, ok := literal.AsLiteral().(types.String)
	if !ok || shape == nothing {
		return
	}
	switch value := string(text); {
	case shape == toolNameShape && f.env.names.Tools != nil && !f.env.names.Tools[value]:
		hint := spelling.Hint(value, slices.Sorted(maps.Keys(f.env.names.Tools)))
		f.failAt(literal, "%q is not the declared name of a tool%s", value, hint).issue.Warning = true
	case shape != nil && shape.Values != nil && !slices.Contains(shape.Values, value):
		o := f.failAt(literal, "this is never %q: it is one of %q", value, shape.Values[:min(len(shape.Values), 20)])
		// A rule may well name a value that the schema has ruled out too.
		o.issue.Warning = shape != roleShape && shape != effectShape
		o.inAnyTool = true
	case shape != nil:
		f.pass(literal)
	}
}
