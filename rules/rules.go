// Package rules compiles and runs a policy's CEL expressions.
//
// An expression is compiled once, with dynamic arguments. Env.Check then holds it against the
// schema of each tool that it will meet, so that a rule that could never work does not load.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// An Env holds the named expressions of one policy. Compile and Check are not safe for
// concurrent use; running expressions is.
type Env struct {
	cel       *cel.Env
	lets      map[string]*Expr // nil for one that does not compile
	toolNames map[string]bool  // nil if any name may occur
	compiled  map[string]*Expr // by source, since policies repeat themselves
	reported  map[site]bool    // the issues that a let has on its own
}

// NewEnv compiles a policy's `let` section and returns its issues by name. With toolNames, it
// warns of rules that compare a tool's name with any other.
func NewEnv(lets map[string]string, toolNames map[string]bool) (*Env, map[string][]Issue) {
	e := &Env{lets: map[string]*Expr{}, toolNames: toolNames, compiled: map[string]*Expr{}, reported: map[site]bool{}}
	issues := map[string][]Issue{}
	var declarations []cel.EnvOption
	for name := range lets {
		if problem := checkLetName(name); problem != "" {
			issues[name] = []Issue{{Message: problem}}
			continue
		}
		e.lets[name] = nil
		declarations = append(declarations, cel.Variable(name, cel.DynType))
	}
	e.cel = baseEnv()
	if len(declarations) > 0 {
		e.cel = must(e.cel.Extend(declarations...))
	}
	names := slices.Sorted(maps.Keys(e.lets))
	for _, name := range names {
		e.lets[name], issues[name] = e.Compile(lets[name])
	}
	e.checkLets(names, issues)
	return e, issues
}

// A Scope runs the expressions of one Env on one set of facts. Each let runs at most once.
type Scope struct {
	env   *Env
	facts *Facts
	lets  map[string]ref.Val
}

// Bind prepares to run this Env's expressions.
func (e *Env) Bind(facts *Facts) *Scope { return &Scope{env: e, facts: facts} }

// Holds runs a condition.
func (s *Scope) Holds(x *Expr) (bool, error) {
	value, err := s.run(x)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, fmt.Errorf("its result is of type %s, not true or false", inPlainTerms(value.Type().TypeName()))
	}
	return bool(holds), nil
}

func (s *Scope) run(x *Expr) (ref.Val, error) {
	value, _, err := x.program.Eval((*activation)(s))
	if err == nil {
		return value, nil
	}
	if _, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return nil, errors.New("it passed the cost limit")
	}
	return nil, errors.New(runtimeMessage(err.Error()))
}

// activation keeps CEL's interface off Scope's.
type activation Scope

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	if v, ok := variables[name]; ok {
		return v.value(a.facts), true
	}
	let := a.env.lets[name]
	if let == nil {
		return nil, false
	}
	value, ok := a.lets[name]
	if !ok {
		var err error
		if value, err = (*Scope)(a).run(let); err != nil {
			value = types.WrapErr(err)
		}
		if a.lets == nil {
			a.lets = map[string]ref.Val{}
		}
		a.lets[name] = value
	}
	return value, true
}
