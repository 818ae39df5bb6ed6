// Package rules compiles and runs a policy's CEL expressions.
//
// An expression is compiled once, with dynamic arguments. Env.Check then holds it against the
// schema of each tool that it will meet, so that a rule that could never work does not load.
//
// To add a function for rules, write one file, func_NAME.go, and its test. Nothing else lists functions:
//
//	func init() {
//		declare(function{
//			name: "word_count", params: []*cel.Type{text}, result: number, cost: costOfSizes,
//			run: func(in input) (any, error) { return len(strings.Fields(in.text(0))), nil },
//		})
//	}
//
// function.go explains each field. Users learn of the function from docs/rules.md.
package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
	"github.com/cockroachdb/apd/v3"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/shell"
)

// An Env holds the named expressions of one policy. Compile and Check are not safe for
// concurrent use; running expressions is.
type Env struct {
	cel      *cel.Env
	lets     map[string]*Expr // nil for one that does not compile
	names    Names
	compiled map[string]*Expr // by source, since policies repeat themselves
	reported map[site]bool    // the issues that a let has on its own

	assume   *v1.Assumptions
	programs *shell.Programs

	// These are learnt from the literals of every expression.
	punycode  punycodeLabels
	addresses addressLiterals
}

// Names are those that a policy declares. A rule that looks for any other draws a warning.
// A nil map means that any name may occur.
type Names struct {
	Tools, Labels map[string]bool
	// A rule that reads any but these is an error.
	Data    []string
	Lookups map[string]*v1.Lookup
}

// NewEnv compiles a policy's `let` section and its look-ups' keys, and returns their issues by name.
func NewEnv(lets map[string]string, declared Names) (*Env, map[string][]Issue) {
	e := &Env{lets: map[string]*Expr{}, names: declared, compiled: map[string]*Expr{}, reported: map[site]bool{}, addresses: addressLiterals{}}
	issues := map[string][]Issue{}
	var declarations []cel.EnvOption
	for name := range lets {
		if problem := checkLetName(name); problem != "" {
			issues[name] = []Issue{{Message: problem}}
			continue
		}
		e.lets[name] = nil
		if !slices.Contains(shadowable, name) {
			declarations = append(declarations, cel.Variable(name, cel.DynType))
		}
	}
	sources := map[string]string{}
	maps.Copy(sources, lets)
	for name, lookup := range declared.Lookups {
		e.lets[KeyOf(name)], sources[KeyOf(name)] = nil, lookup.GetKey()
	}
	e.cel = baseEnv()
	if len(declarations) > 0 {
		e.cel = must(e.cel.Extend(declarations...))
	}
	names := slices.Sorted(maps.Keys(e.lets))
	for _, name := range names {
		e.lets[name], issues[name] = e.Compile(sources[name])
	}
	e.checkLets(names, issues)
	return e, issues
}

// A Scope runs the expressions of one Env on one set of facts. Each let runs at most once.
type Scope struct {
	env    *Env
	facts  *Facts
	lets   map[string]letResult
	search provenance.Search
	// doubted is the first value since Begin whose provenance a rule found wanting.
	doubted doubt
	// lenient is set once a rule has read a text that has two readings. It isLenient, and takes the second.
	lenient   *Scope
	isLenient bool
	// readHistory is set once a rule has read calls or tainted.
	readHistory bool
	// guessedCalls, if set, stands in for calls.
	guessedCalls []any
	// advice names an alias for want of which a rule since Begin may have stopped the call.
	advice string
	// disagreement is the error if the readings give different results. It is nil where that is for a path.
	disagreement error
	// missing is the error of an outside fact that the current run lacked, and notFound the last look-up that found nothing.
	missing  error
	notFound string
}

type letResult struct {
	value   ref.Val
	err     error
	doubted doubt
}

// A doubt is a value whose provenance a rule found wanting.
type doubt struct {
	provenance.Answer
	// shown is the value as the call has it, if people may be shown it. That of from_user may be a password.
	shown string
}

// Bind prepares to run this Env's expressions.
func (e *Env) Bind(facts *Facts) *Scope { return &Scope{env: e, facts: facts} }

// Begin starts a new constraint, with a full search limit and no doubt.
func (s *Scope) Begin() {
	s.search = provenance.Search{}
	s.doubted = doubt{}
	s.advice = ""
}

// Doubt describes the first value since Begin whose provenance a rule found wanting.
func (s *Scope) Doubt() provenance.Doubt {
	if s.doubted.Sought == "" {
		return provenance.Doubt{}
	}
	return s.facts.Past.Doubt(s.facts.Args, s.doubted.Answer, s.doubted.shown)
}

// Holds runs a condition.
func (s *Scope) Holds(x *Expr) (bool, error) { return s.condition(x, nil) }

// Permits is Holds for a condition that lets a call through. If it is false by the first reading, it is false.
func (s *Scope) Permits(x *Expr) (bool, error) { return s.condition(x, types.False) }

// Restricts is Holds for a condition that brings a constraint to bear. If it is true by the first reading, it is true.
func (s *Scope) Restricts(x *Expr) (bool, error) { return s.condition(x, types.True) }

func (s *Scope) condition(x *Expr, final ref.Val) (bool, error) {
	value, err := s.result(x, final)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, fmt.Errorf("its result is of type %s, not true or false", inPlainTerms(value.Type().TypeName()))
	}
	return bool(holds), nil
}

// Amount runs an expression whose result must be a number that is not negative.
func (s *Scope) Amount(x *Expr) (*apd.Decimal, error) {
	value, err := s.result(x, nil)
	if err != nil {
		return nil, err
	}
	amount := toDecimal(value)
	switch {
	case amount == nil:
		return nil, errors.New("the amount is not a number")
	case amount.Sign() < 0:
		return nil, errors.New("the amount is negative")
	}
	return amount, nil
}

// Key runs an expression whose result names a counter: a scalar or a list of them. Each is given as
// text, so that 7, 7.0 and "7" share a counter.
func (s *Scope) Key(x *Expr) ([]string, error) {
	value, err := s.result(x, nil)
	if err != nil {
		return nil, err
	}
	return partsOfKey(value)
}

func partsOfKey(value ref.Val) ([]string, error) {
	var parts []string
	for item := range eachOf(value) {
		part, ok := scalarText(item)
		if flag, isBool := item.(types.Bool); isBool {
			part = strconv.FormatBool(bool(flag))
			ok = true
		}
		if !ok {
			return nil, errors.New("the key is not text, a number, true or false, or a list of those")
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func (s *Scope) run(x *Expr) (ref.Val, error) {
	usesBefore := s.facts.wholeSessionUses
	outer := s.missing
	s.missing = nil
	value, _, err := x.program.Eval((*activation)(s))
	missing := s.missing
	s.missing = outer
	if s.facts.wholeSessionUses > usesBefore || errors.Is(err, ErrNoSession) {
		return nil, ErrNoSession
	}
	if err == nil {
		return value, nil
	}
	if _, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return nil, errors.New("it passed the cost limit")
	}
	return nil, cmp.Or(missing, s.explainAbsent(err), errors.New(runtimeMessage(err.Error())))
}

// activation keeps CEL's interface off Scope's.
type activation Scope

func (a *activation) Parent() interpreter.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	if name == "calls" && a.guessedCalls != nil {
		return a.guessedCalls, true
	}
	s := (*Scope)(a)
	if value, isLet := s.let(name); isLet {
		return value, true
	}
	if v, ok := variables[name]; ok {
		a.readHistory = a.readHistory || name == "calls" || name == "tainted"
		return v.value(a.facts), true
	}
	switch name {
	case scopeVariable:
		return scopeValue{scope: s}, true
	case dataVariable, lookupsVariable:
		return outsideFacts{Mapper: noFields, scope: s, variable: name}, true
	}
	return nil, false
}

// let returns the value of a named expression, which may be an error.
func (s *Scope) let(name string) (value ref.Val, exists bool) {
	let := s.env.lets[name]
	if let == nil {
		return nil, false
	}
	earlier := s.doubted
	result, ok := s.lets[name]
	if !ok {
		s.doubted = doubt{}
		value, err := s.run(let)
		if err != nil {
			value = types.WrapErr(err)
		}
		if s.lets == nil {
			s.lets = map[string]letResult{}
		}
		result = letResult{value, err, s.doubted}
		s.lets[name] = result
	}
	s.doubted = cmp.Or(earlier, result.doubted)
	s.noteMissing(result.err)
	return result.value, true
}
