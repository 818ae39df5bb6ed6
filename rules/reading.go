package rules

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Servers disagree about a path such as /a%2Fb. To refuse every such link would stop ordinary calls, and to
// pick one reading would let some through. So a rule that meets one runs once for each reading, and must
// give the same result.

// either returns this Scope's reading of a text that has two. The second may be an error.
func (s *Scope) either(strict string, lenient any) any {
	if s.isLenient {
		return lenient
	}
	if lenient != strict && s.lenient == nil {
		s.lenient = &Scope{env: s.env, facts: s.facts, isLenient: true}
	}
	return strict
}

// result runs an expression under each reading.
func (s *Scope) result(x *Expr) (ref.Val, error) {
	value, err := s.run(x)
	if err != nil || s.lenient == nil {
		return value, err
	}
	s.lenient.search = s.search // The two runs share one search limit.
	other, err := s.lenient.run(x)
	s.search = s.lenient.search
	if err != nil {
		return nil, err
	}
	if value.Equal(other) != types.True {
		return nil, errPath
	}
	return value, nil
}

// addressReaders are the functions that need the Scope, though a rule gives them one text.
var addressReaders = map[string]func(*Scope, string) (map[string]any, error){
	"url": (*Scope).parseURL, "email": (*Scope).parseEmail,
}

// addressFunctions declares each as a rule calls it, and as passScope rewrites it.
func addressFunctions() (options []cel.EnvOption) {
	for name, read := range addressReaders {
		options = append(options,
			cel.Function(name, cel.Overload(name+"/only", []*cel.Type{text}, anyObject)),
			runtimeOnly(name, anyArity(func(args ...ref.Val) ref.Val {
				scope := args[1].(scopeValue).scope
				return applyToTexts(name, args[:1], func(texts []string) (any, error) { return read(scope, texts[0]) })
			})))
	}
	return options
}

// passScope adds the Scope to each call of those. It follows type checking, whose messages would show it.
func passScope(tree *ast.AST) {
	next := ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		name := n.AsCall().FunctionName()
		if addressReaders[name] == nil {
			return
		}
		next++
		tree.SetType(next, cel.DynType)
		tree.SetReference(next, ast.NewIdentReference(scopeVariable, nil))
		tree.SetReference(n.ID(), ast.NewFunctionReference(own+name))
		n.SetKindCase(nodes.NewCall(n.ID(), own+name, n.AsCall().Args()[0], nodes.NewIdent(next, scopeVariable)))
	}))
}
