package rules

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// Some texts have several spellings, and a literal has one. A comparison of the two is rewritten to
// see through that. The text itself stays as it is, since trusted, a key or another rule may need it so.

// A wrapping is a function that is applied to one operand of a call. It takes the operand and the Scope.
type wrapping struct {
	operand  int
	function string
}

// wholeCall, as a wrapping's operand, puts its function in place of the call's own.
const wholeCall = -1

// wrapOperand notes a wrapping for Env.plan.
func (f *frame) wrapOperand(c comparison, operand int, function string) {
	id := c.call.ID()
	w := wrapping{operand, function}
	if !slices.Contains(f.expr.wrappings[id], w) {
		f.expr.wrappings[id] = append(f.expr.wrappings[id], w)
		f.rewritten = true
	}
}

// wrapOperands applies wrappings, which are by the ID of their call, to a tree that has been type-checked.
func wrapOperands(tree *ast.AST, wrappings map[int64][]wrapping) {
	next := ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		for _, w := range wrappings[n.ID()] {
			if w.operand == wholeCall {
				tree.SetReference(n.ID(), ast.NewFunctionReference(own+w.function))
				n.SetKindCase(nodes.NewCall(n.ID(), own+w.function, OperandsOf(n)...))
				continue
			}
			scope := next + 1
			wrapper := next + 2
			next += 2
			tree.SetType(scope, cel.DynType)
			tree.SetReference(scope, ast.NewIdentReference(scopeVariable, nil))
			tree.SetType(wrapper, cel.DynType)
			tree.SetReference(wrapper, ast.NewFunctionReference(own+w.function))

			call := n.AsCall()
			operands := OperandsOf(n)
			operands[w.operand] = nodes.NewCall(wrapper, own+w.function, operands[w.operand], nodes.NewIdent(scope, scopeVariable))
			if call.IsMemberFunction() {
				n.SetKindCase(nodes.NewMemberCall(n.ID(), call.FunctionName(), operands[0], operands[1:]...))
			} else {
				n.SetKindCase(nodes.NewCall(n.ID(), call.FunctionName(), operands...))
			}
		}
	}))
}

// mapTexts changes a text, or those of a list.
func mapTexts(value ref.Val, change func(string) string) (result ref.Val, changed bool) {
	switch v := value.(type) {
	case types.String:
		if text := change(string(v)); text != string(v) {
			return types.String(text), true
		}
	case traits.Lister:
		var items []ref.Val
		for item := range eachOf(v) {
			item, itemChanged := mapTexts(item, change)
			items = append(items, item)
			changed = changed || itemChanged
		}
		if changed {
			return types.NewRefValList(nested{}, items), true
		}
	}
	return value, false
}
