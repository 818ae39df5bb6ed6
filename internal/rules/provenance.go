package rules

import (
	"cmp"
	"iter"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

const (
	fromUser = "from_user"
	trusted  = "trusted"
	planted  = "planted"
	// scopeVariable is how those three get at the decision's history. A macro adds it to each call.
	scopeVariable = own + "scope"
)

// scopeValue carries a Scope through CEL, which only hands it on.
type scopeValue struct {
	types.Null
	scope *Scope
}

func provenanceFunctions() []cel.EnvOption {
	options := []cel.EnvOption{cel.Variable(scopeVariable, cel.DynType)}
	for _, name := range []string{fromUser, trusted, planted} {
		options = append(options,
			cel.Macros(cel.GlobalMacro(name, 1, func(f cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
				return f.NewCall(own+name, f.NewIdent(scopeVariable), args[0]), nil
			})),
			function(own+name, cel.BoolType, anyArity(func(args ...ref.Val) ref.Val {
				scope := args[0].(scopeValue).scope
				if name == planted {
					return scope.planted(args[1])
				}
				return scope.vouch(name, args[1])
			}), cel.DynType, cel.DynType))
	}
	return options
}

// vouch is from_user or trusted.
func (s *Scope) vouch(function string, value ref.Val) ref.Val {
	for item := range eachOf(value) {
		if item == types.NullValue {
			return types.False
		}
		text, ok := scalarText(item)
		if !ok {
			return types.WrapErr(mismatch("apply "+function+" to", item))
		}
		text = fold(text)
		past := s.facts.Past
		found := strings.TrimSpace(text) != "" && (past.fromUser(&s.search, text) || function == trusted && past.fromTrustedField(&s.search, text))
		if s.search.exhausted() {
			return types.NewErr("%s would pass the cost limit", function)
		}
		if !found {
			s.doubted = cmp.Or(s.doubted, text)
			return types.False
		}
	}
	return types.True
}

// eachOf yields the items of a list, or else the value itself.
func eachOf(value ref.Val) iter.Seq[ref.Val] {
	return func(yield func(ref.Val) bool) {
		list, ok := value.(traits.Lister)
		if !ok {
			yield(value)
			return
		}
		for it := list.Iterator(); it.HasNext() == types.True; {
			if !yield(it.Next()) {
				return
			}
		}
	}
}

// scalarText returns a text as it is, and a number in plain decimal.
func scalarText(value ref.Val) (string, bool) {
	if d := toDecimal(value); d != nil {
		return d.Text('f'), true
	}
	text, ok := value.(types.String)
	return string(text), ok
}
