// Package logic reasons about CEL conditions without running them. It understands and, or, not,
// and comparisons of a value with constants. Any other condition is taken to be free to go either
// way, so what it calls impossible is impossible, though it does not find all that is.
package logic

import (
	"math/big"
	"strconv"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"
)

// A Formula is a condition. It is a Test if Test is set, and otherwise holds when all of its
// parts do. Negated turns either round.
type Formula struct {
	Test    *Test
	parts   []*Formula
	negated bool
}

// A Test compares a value with a constant.
type Test struct {
	// Value is the CEL text of what is compared.
	Value string
	// Holds says whether the test holds of a value below, equal to and above the constant.
	Holds    [3]bool
	Constant Constant
}

// A Constant is a number, or else the CEL text of a string, a boolean or null.
type Constant struct {
	Number *big.Rat
	Text   string
}

// True always holds.
var True = And()

// And holds when all parts do.
func And(parts ...*Formula) *Formula { return &Formula{parts: parts} }

// Not holds when f does not.
func Not(f *Formula) *Formula { return &Formula{parts: []*Formula{f}, negated: true} }

// Or holds when any part does.
func Or(parts ...*Formula) *Formula {
	none := &Formula{negated: true}
	for _, f := range parts {
		none.parts = append(none.parts, Not(f))
	}
	return none
}

// A Reader reads the conditions of one policy.
type Reader struct {
	// Owner tells this policy's lets from another's of the same name.
	Owner string
	Lets  map[string]string
	// Suppose may give the formula of a condition that is made of no others, or return nil. It may be nil.
	Suppose func(condition string) *Formula

	read map[string]*Formula
}

// syntax has no macros, so that a call such as exists stays a call and can be written back.
var syntax = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(cel.OptionalTypes(), cel.ClearMacros())
	if err != nil {
		panic(err)
	}
	return env
})

// Parse returns nil for text that is not CEL.
func Parse(source string) *ast.AST {
	parsed, issues := syntax().Parse(source)
	if issues.Err() != nil {
		return nil
	}
	return parsed.NativeRep()
}

// Read takes a condition of a policy that loaded. An empty one always holds.
func (r *Reader) Read(source string) *Formula {
	if source == "" {
		return True
	}
	if r.read[source] == nil {
		f := Free(r.Owner + ": " + source)
		if tree := Parse(source); tree != nil {
			f = r.formula(tree.Expr())
		}
		if r.read == nil {
			r.read = map[string]*Formula{}
		}
		r.read[source] = f
	}
	return r.read[source]
}

var equal = [3]bool{false, true, false}

var comparisons = map[string][3]bool{
	operators.Less: {true, false, false}, operators.LessEquals: {true, true, false}, operators.Equals: equal,
	operators.Greater: {false, false, true}, operators.GreaterEquals: {false, true, true}, operators.NotEquals: {true, false, true},
}

// Free is a condition of which nothing is known but its name.
func Free(value string) *Formula {
	return &Formula{Test: &Test{Value: value, Holds: equal, Constant: Constant{Text: "true"}}}
}

func (r *Reader) formula(e ast.Expr) *Formula {
	call := e.AsCall()
	args := call.Args()
	switch name := call.FunctionName(); {
	case e.AsLiteral() == types.True:
		return True
	case e.AsLiteral() == types.False:
		return Not(True)
	case r.Lets[e.AsIdent()] != "":
		return r.Read(r.Lets[e.AsIdent()])
	case name == operators.LogicalAnd:
		return And(r.formula(args[0]), r.formula(args[1]))
	case name == operators.LogicalOr:
		return Or(r.formula(args[0]), r.formula(args[1]))
	case name == operators.LogicalNot:
		return Not(r.formula(args[0]))
	case name == operators.Conditional:
		condition := r.formula(args[0])
		return Or(And(condition, r.formula(args[1])), And(Not(condition), r.formula(args[2])))
	}
	if r.Suppose != nil {
		text, _ := parser.Unparse(e, nil)
		if f := r.Suppose(text); f != nil {
			return f
		}
	}
	return r.comparison(e)
}

func (r *Reader) comparison(e ast.Expr) *Formula {
	name := e.AsCall().FunctionName()
	args := e.AsCall().Args()
	holds, compares := comparisons[name]
	switch {
	case name == operators.In && args[1].Kind() == ast.ListKind && len(args[1].AsList().OptionalIndices()) == 0:
		var options []*Formula
		value := r.name(args[0])
		for _, item := range args[1].AsList().Elements() {
			c, ok := constant(item)
			if !ok {
				return Free(r.name(e))
			}
			options = append(options, &Formula{Test: &Test{value, equal, c}})
		}
		return Or(options...)
	case compares:
		ordered := holds[0] != holds[2]
		for side := range 2 {
			if c, ok := constant(args[1-side]); ok && (c.Number != nil || !ordered) {
				return &Formula{Test: &Test{r.name(args[side]), holds, c}}
			}
			holds[0], holds[2] = holds[2], holds[0]
		}
	}
	return Free(r.name(e))
}

// Name gives one text to expressions that mean the same in any policy, as far as their spelling shows.
func (r *Reader) Name(source string) string {
	if tree := Parse(source); tree != nil {
		return r.name(tree.Expr())
	}
	return source
}

// name gives one text to expressions that differ only in spacing and quotation marks.
func (r *Reader) name(e ast.Expr) string {
	text, err := parser.Unparse(e, nil, parser.WrapOnColumn(1<<30))
	if err != nil {
		text = "?" + r.Owner + strconv.Itoa(len(r.read)) + "." + strconv.FormatInt(e.ID(), 10)
	}
	owned := false
	ast.PostOrderVisit(e, ast.NewExprVisitor(func(n ast.Expr) { owned = owned || r.Lets[n.AsIdent()] != "" }))
	if owned {
		return r.Owner + ": " + text
	}
	return text
}

// Constants returns the literals of an expression, wherever they stand in it.
func Constants(source string) (all []Constant) {
	if tree := Parse(source); tree != nil {
		ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
			if c, ok := constant(n); ok {
				all = append(all, c)
			}
		}))
	}
	return all
}

func constant(e ast.Expr) (c Constant, ok bool) {
	switch v := e.AsLiteral().(type) {
	case types.Int:
		c.Number = new(big.Rat).SetInt64(int64(v))
	case types.Uint:
		c.Number = new(big.Rat).SetUint64(uint64(v))
	case types.Double:
		// Rules compute in decimal, so 0.1 is a tenth and not the nearest double.
		c.Number, ok = new(big.Rat).SetString(strconv.FormatFloat(float64(v), 'g', -1, 64))
		return c, ok
	case types.String:
		c.Text = strconv.Quote(string(v))
	case types.Bool:
		c.Text = strconv.FormatBool(bool(v))
	case types.Null:
		c.Text = "null"
	default:
		return c, false
	}
	return c, true
}

// Tests returns the comparisons in f, each once.
func (f *Formula) Tests() (tests []*Test) {
	seen := map[*Formula]bool{}
	var walk func(*Formula)
	walk = func(f *Formula) {
		if seen[f] {
			return
		}
		seen[f] = true
		if f.Test != nil {
			tests = append(tests, f.Test)
		}
		for _, part := range f.parts {
			walk(part)
		}
	}
	walk(f)
	return tests
}
