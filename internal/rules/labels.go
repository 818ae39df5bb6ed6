package rules

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// MayReadLabel reports whether an expression, or a let that it uses, may depend on a label.
func (e *Env) MayReadLabel(x *Expr, label string) bool {
	for name := range e.mentionsIn(x).names {
		if let := e.lets[name]; let != nil && let.mayReadLabel(label) {
			return true
		}
	}
	return x.mayReadLabel(label)
}

// mayReadLabel takes every use of `session` to read the label, unless it plainly reads something else.
func (x *Expr) mayReadLabel(label string) bool {
	var uses, otherUses int
	ast.PostOrderVisit(x.tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		if isSession(n) {
			uses++
		}
		if field, ok := sessionField(n); ok && field != labelsField {
			otherUses++
		}
		if tested, ok := testedLabel(n); ok && tested != label {
			otherUses++
		}
	}))
	return uses > otherUses
}

func isSession(n ast.Expr) bool { return globalName(n.AsIdent()) == "session" }

// sessionField returns the name in session.name, session.?name or session["name"].
func sessionField(n ast.Expr) (name types.String, ok bool) {
	if n.Kind() == ast.SelectKind {
		return types.String(n.AsSelect().FieldName()), isSession(n.AsSelect().Operand())
	}
	switch call := n.AsCall(); call.FunctionName() {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		name, ok = call.Args()[1].AsLiteral().(types.String)
		return name, ok && isSession(call.Args()[0])
	}
	return "", false
}

// testedLabel returns the name in `"name" in session.labels`.
func testedLabel(n ast.Expr) (string, bool) {
	call := n.AsCall()
	if call.FunctionName() != operators.In {
		return "", false
	}
	name, isLiteral := call.Args()[0].AsLiteral().(types.String)
	field, ok := sessionField(call.Args()[1])
	return string(name), isLiteral && ok && field == labelsField
}
