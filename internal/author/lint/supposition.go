package lint

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/parser"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/rules"
)

// A supposition is a call of which one thing is known: that it leaves an argument out, or that it gives the default.
type supposition struct {
	*defaultsCheck
	argument path
	value    any // the default
	name     string
	args     map[string]any
	other    *supposition
}

// mayFire holds when k can stop the call.
func (s *supposition) mayFire(k *v1.Constraint) *logic.Formula {
	reader := &logic.Reader{Lets: s.source.Let, Suppose: s.formula}
	if k.Require == "" {
		return reader.Read(k.When)
	}
	return logic.And(reader.Read(k.When), logic.Not(reader.Read(k.Require)))
}

// formula works out a condition on the argument alone. It returns nil for one that is the same under both suppositions.
func (s *supposition) formula(condition string) *logic.Formula {
	r := s.read(condition)
	if r.values[s.argument.String()] == nil {
		return nil
	}
	switch value := s.valueOf(condition); {
	case slices.Equal(value, []string{"true"}):
		return logic.True
	case slices.Equal(value, []string{"false"}):
		return logic.Not(logic.True)
	case s.tellsApart(condition):
		return logic.Free(s.name + ": " + condition)
	}
	return nil
}

// tellsApart reports whether an expression may have another value under the other supposition.
func (s *supposition) tellsApart(source string) bool {
	if s.read(source).tested[s.argument.String()] == nil {
		return false
	}
	if value := s.valueOf(source); value != nil {
		return !slices.Equal(value, s.other.valueOf(source))
	}
	// More bears on it, so it is the same only if each of its fallbacks is the default.
	tests := 0
	apart := false
	s.walk(logic.Parse(source).Expr(), nil, func(e ast.Expr, bound locals) {
		if let := s.let(e, bound); let != "" {
			apart = apart || !s.afford(100) || s.tellsApart(let)
		}
		if slices.ContainsFunc(s.testedBy(e, bound), func(p path) bool { return slices.Equal(p, s.argument) }) {
			tests++
		}
		if e.AsCall().FunctionName() == "orValue" && slices.Equal(s.pathOf(e, bound), s.argument) && s.isDefault(rules.OperandsOf(e)[1]) {
			tests--
		}
	})
	return apart || tests > 0
}

func (s *supposition) isDefault(fallback ast.Expr) bool {
	text, err := parser.Unparse(fallback, nil)
	if err != nil {
		return false
	}
	bare := &supposition{defaultsCheck: s.defaultsCheck, argument: path{"args"}, args: map[string]any{"value": s.value}}
	return slices.Equal(bare.valueOf("args.value == ("+text+")"), []string{"true"})
}

// valueOf returns an expression's value as text, or nil if it depends on more than the argument.
func (s *supposition) valueOf(source string) []string {
	if !s.read(source).readsOnly(s.argument) || !s.afford(500) {
		return nil
	}
	x, _ := s.env.Compile(source)
	if x == nil {
		return nil
	}
	scope := s.env.Bind(&rules.Facts{Args: s.args})
	scope.Begin()
	value, _ := scope.Key(x)
	return value
}
