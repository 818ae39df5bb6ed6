package rules

import (
	"errors"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/textform"
)

// Some texts have several spellings, and a literal has one. A comparison of the two is rewritten to
// see through that. The text itself stays as it is, since trusted, a key or another rule may need it so.

// These functions take an operand and the Scope.
const (
	inAnyCase     = "inAnyCase"
	asComposedToo = "asComposedToo"
)

var errAccent = errors.New("a text has an accent saved apart from its letter, and the result depends on that")

// respell has an address compared in any letter case, and a text with accents both as written and composed.
func (f *frame) respell(c comparison) {
	if c.subject.shape == addressShape && c.function != "matches" {
		f.wrapOperand(c, c.side, inAnyCase)
		// A constant list that is left as it is can be searched as a set.
		if !isFoldedConstant(c.operands[1-c.side]) {
			f.wrapOperand(c, 1-c.side, inAnyCase)
		}
	}
	// A literal that is not composed was written with an escape, so the difference is meant.
	if texts := c.literals.texts; slices.ContainsFunc(texts, hasAccent) && !slices.ContainsFunc(texts, isUncomposed) {
		f.wrapOperand(c, c.side, asComposedToo)
	}
}

func hasAccent(text string) bool { return !norm.NFD.IsNormalString(text) }

func isUncomposed(text string) bool { return !norm.NFC.IsNormalString(text) }

func isFoldedConstant(n ast.Expr) bool {
	if n.Kind() == ast.ListKind {
		return !slices.ContainsFunc(n.AsList().Elements(), func(item ast.Expr) bool { return !isFoldedConstant(item) })
	}
	text, ok := n.AsLiteral().(types.String)
	return ok && textform.Fold(string(text)) == string(text)
}

// A wrapping is a function that is applied to one operand of a call.
type wrapping struct {
	operand  int
	function string
}

// wrapOperand notes a wrapping for Env.plan.
func (f *frame) wrapOperand(c comparison, operand int, function string) {
	id, w := c.call.ID(), wrapping{operand, function}
	if !slices.Contains(f.expr.wrappings[id], w) {
		f.expr.wrappings[id] = append(f.expr.wrappings[id], w)
		f.respelt = true
	}
}

// wrapOperands applies wrappings, which are by the ID of their call, to a tree that has been type-checked.
func wrapOperands(tree *ast.AST, wrappings map[int64][]wrapping) {
	next := ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		for _, w := range wrappings[n.ID()] {
			scope, wrapper := next+1, next+2
			next += 2
			tree.SetType(scope, cel.DynType)
			tree.SetReference(scope, ast.NewIdentReference(scopeVariable, nil))
			tree.SetType(wrapper, cel.DynType)
			tree.SetReference(wrapper, ast.NewFunctionReference(own+w.function))

			call, operands := n.AsCall(), OperandsOf(n)
			operands[w.operand] = nodes.NewCall(wrapper, own+w.function, operands[w.operand], nodes.NewIdent(scope, scopeVariable))
			if call.IsMemberFunction() {
				n.SetKindCase(nodes.NewMemberCall(n.ID(), call.FunctionName(), operands[0], operands[1:]...))
			} else {
				n.SetKindCase(nodes.NewCall(n.ID(), call.FunctionName(), operands...))
			}
		}
	}))
}

func respellingFunctions() []cel.EnvOption {
	return []cel.EnvOption{
		runtimeOnly(inAnyCase, anyArity(func(args ...ref.Val) ref.Val {
			folded, _ := mapTexts(args[0], textform.Fold)
			return folded
		})),
		runtimeOnly(asComposedToo, anyArity(func(args ...ref.Val) ref.Val {
			return args[1].(scopeValue).scope.asComposedToo(args[0])
		})),
	}
}

// asComposedToo gives a text that is not in normal form C a second reading, in which it is.
func (s *Scope) asComposedToo(written ref.Val) ref.Val {
	composed, changed := mapTexts(written, norm.NFC.String)
	if !changed {
		return written
	}
	s.disagreement = errAccent
	// Lists cannot be compared, so the readings go by their numbers.
	return []ref.Val{written, composed}[s.either(0, 1).(int)]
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
			items, changed = append(items, item), changed || itemChanged
		}
		if changed {
			return types.NewRefValList(nested{}, items), true
		}
	}
	return value, false
}
