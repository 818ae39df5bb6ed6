package rules

import (
	"cmp"
	"fmt"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Servers disagree about a path such as /a%2Fb. To refuse every such link would stop ordinary calls, and to
// pick one reading would let some through. So a rule that meets one runs once for each reading, and must
// give the same result. A relative path in path_within is in no folder by one, and unknown by the other.

// either returns this Scope's reading of a text that has two. The second may be an error.
func (s *Scope) either(strict, lenient any) any {
	if s.isLenient {
		return lenient
	}
	if lenient != strict && s.lenient == nil {
		s.lenient = &Scope{env: s.env, facts: s.facts, isLenient: true, guessedCalls: s.guessedCalls}
	}
	return strict
}

// result runs an expression under each reading of its paths and of the past calls, until one gives
// final, which may be nil.
func (s *Scope) result(x *Expr, final ref.Val) (ref.Val, error) {
	value, err := s.underPaths(x, final)
	if err == nil && (final == nil || value != final) {
		return s.underGuesses(x, value, final)
	}
	advice := s.adviceOn(x)
	if err != nil && advice != "" {
		return nil, fmt.Errorf("%w. %s", err, advice)
	}
	s.advice = cmp.Or(advice, s.advice)
	return value, err
}

// underPaths runs an expression under each reading of its paths, unless the first gives final.
func (s *Scope) underPaths(x *Expr, final ref.Val) (ref.Val, error) {
	value, err := s.run(x)
	if err != nil || s.lenient == nil || final != nil && value == final {
		return value, err
	}
	s.lenient.search = s.search // The two runs share one search limit.
	other, err := s.lenient.run(x)
	s.search, s.readHistory = s.lenient.search, s.readHistory || s.lenient.readHistory
	if err != nil {
		return nil, err
	}
	if value.Equal(other) != types.True {
		return nil, cmp.Or(s.disagreement, errPath)
	}
	return value, nil
}

// An addressReader is a function of texts that needs the Scope too.
type addressReader struct {
	arity  int
	result *cel.Type
	read   func(s *Scope, texts []string) (any, error)
}

var addressReaders = map[string]addressReader{
	"url":         {1, anyObject, func(s *Scope, a []string) (any, error) { return s.parseURL(a[0]) }},
	"email":       {1, anyObject, func(s *Scope, a []string) (any, error) { return s.parseEmail(a[0]) }},
	"path_within": {2, cel.BoolType, func(s *Scope, a []string) (any, error) { return s.pathWithin(a[0], a[1]) }},
}

// addressFunctions declares each as a rule calls it, and as passScope rewrites it.
func addressFunctions() (options []cel.EnvOption) {
	for name, r := range addressReaders {
		options = append(options,
			cel.Function(name, cel.Overload(name+"/only", slices.Repeat([]*cel.Type{text}, r.arity), r.result)),
			runtimeOnly(name, anyArity(func(args ...ref.Val) ref.Val {
				scope := args[r.arity].(scopeValue).scope
				return applyToTexts(name, args[:r.arity], func(texts []string) (any, error) { return r.read(scope, texts) })
			})))
	}
	return options
}

// passScope adds the Scope to each call of those. It follows type checking, whose messages would show it.
func passScope(tree *ast.AST) {
	next := ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		name := n.AsCall().FunctionName()
		if _, needsScope := addressReaders[name]; !needsScope {
			return
		}
		next++
		tree.SetType(next, cel.DynType)
		tree.SetReference(next, ast.NewIdentReference(scopeVariable, nil))
		tree.SetReference(n.ID(), ast.NewFunctionReference(own+name))
		n.SetKindCase(nodes.NewCall(n.ID(), own+name, append(slices.Clip(n.AsCall().Args()), nodes.NewIdent(next, scopeVariable))...))
	}))
}
