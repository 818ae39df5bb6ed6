package rules

import (
	"cmp"
	"errors"
	"iter"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock-pdp/interlock/internal/provenance"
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
				switch name {
				case fromUser:
					return scope.vouch(name, args[1], (*provenance.Index).FromUser)
				case trusted:
					return scope.vouch(name, args[1], (*provenance.Index).Trusted)
				}
				return scope.planted(name, args[1])
			}), cel.DynType, cel.DynType))
	}
	return options
}

// A question is one that provenance answers about a value.
type question func(*provenance.Index, *provenance.Search, string) (provenance.Answer, error)

// vouch reports whether the answer is yes for a value, or for every item of a list.
func (s *Scope) vouch(function string, value ref.Val, q question) ref.Val {
	for item := range eachOf(value) {
		if item == types.NullValue {
			return types.False
		}
		answer, err := s.ask(function, q, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if !answer.Yes {
			s.doubted = cmp.Or(s.doubted, answer.Sought)
			return types.False
		}
	}
	return types.True
}

// planted reports whether a value, or any item of a list, was copied from outsiders' text.
func (s *Scope) planted(function string, value ref.Val) ref.Val {
	for item := range eachOf(value) {
		if item == types.NullValue {
			continue
		}
		answer, err := s.ask(function, (*provenance.Index).Planted, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if answer.Yes {
			s.doubted = cmp.Or(s.doubted, answer.Sought)
			return types.True
		}
	}
	return types.False
}

func (s *Scope) ask(function string, q question, item ref.Val) (provenance.Answer, error) {
	text, ok := scalarText(item)
	if !ok {
		return provenance.Answer{}, mismatch("apply "+function+" to", item)
	}
	answer, err := q(&s.facts.Past.Index, &s.search, text)
	if errors.Is(err, provenance.ErrSearchLimit) {
		return answer, errors.New(function + " would pass the cost limit")
	}
	return answer, err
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
