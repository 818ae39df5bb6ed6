package rules

import (
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// A Tool is one that a constraint covers. Args is nil if it has no schema.
type Tool struct {
	Name string
	Args *schema.Shape
	// IsAnswer means that the rule is an output guard's, and meets no tool.
	IsAnswer bool
}

// A Use is one expression of a constraint, and the kinds of result that it may have.
type Use struct {
	Expr *Expr
	Want schema.Kind
	// Lenient lets it read a field that only some of the tools have.
	Lenient bool
}

// KeyKinds are the kinds of result that Scope.Key accepts.
const KeyKinds = schema.Any &^ schema.Object

// A site is a place in an expression at which one thing is checked.
type site struct {
	expr  *Expr
	node  int64
	topic string
}

// An outcome sums up how a site fared over all tools.
type outcome struct {
	failed, passed bool
	issue          Issue // from the first failure
	origin         origin
	field          string // if set, a presence test of this name excuses the failure
	inAnyTool      bool   // passing for one tool is enough
}

// An origin is the place in a constraint that led into a let.
type origin struct {
	use    int
	offset int
	// title names that let.
	title string
}

type checker struct {
	env    *Env
	sites  map[site]*outcome
	order  []site
	tested map[string]bool // the fields whose presence the constraint tests
}

func newChecker(e *Env) *checker {
	return &checker{env: e, sites: map[site]*outcome{}, tested: map[string]bool{}}
}

// Check holds the expressions of one constraint against each tool that it covers. It returns
// the issues of each use, and whether any reads the arguments.
func (e *Env) Check(uses []Use, tools []Tool) (issues [][]Issue, readsArgs bool) {
	c := newChecker(e)
	seen := map[*schema.Shape]bool{}
	for _, tool := range tools {
		if seen[tool.Args] {
			continue
		}
		seen[tool.Args] = true
		w := c.newWalk(tool)
		for i, use := range uses {
			w.root(use, origin{use: i})
		}
		readsArgs = w.readsArgs
		if !readsArgs {
			break
		}
	}
	issues = make([][]Issue, len(uses))
	for _, site := range c.order {
		o := c.sites[site]
		if !o.failed || e.reported[site] || c.excuses(o, uses[o.origin.use]) {
			continue
		}
		if o.passed && o.field != "" {
			o.issue.Message += fmt.Sprintf("; to cover tools with and without it, test it with has() or .?%s", o.field)
		}
		if o.origin.title != "" {
			o.issue.Offset = o.origin.offset
			o.issue.Message = fmt.Sprintf("in %s: %s", o.origin.title, o.issue.Message)
		}
		issues[o.origin.use] = append(issues[o.origin.use], o.issue)
	}
	return issues, readsArgs
}

// excuses reports whether a site may fail for some tools, since it passed for another.
func (c *checker) excuses(o *outcome, use Use) bool {
	mayBeAbsent := c.tested[o.field] || o.field != "" && use.Lenient
	return o.passed && (o.inAnyTool || mayBeAbsent)
}

func (c *checker) at(s site) *outcome {
	o := c.sites[s]
	if o == nil {
		o = new(outcome)
		c.sites[s] = o
		c.order = append(c.order, s)
	}
	return o
}

var (
	celTypes = map[schema.Kind]*cel.Type{
		schema.String: text, schema.Number: number, schema.Bool: cel.BoolType, schema.List: anyList, schema.Object: anyObject,
	}
	kindNames = map[schema.Kind]string{
		schema.String: "a string", schema.Number: "a number", schema.Bool: "true or false", schema.List: "a list", schema.Object: "an object",
		KeyKinds: "text, a number or a list",
	}
)

// assertion names a function that only tells the type checker the kind of its operand.
func assertion(kind schema.Kind) string { return fmt.Sprint(own, "kind", int(kind)) }

// kindOf returns Any for a dynamic type, and no kind for one that JSON lacks.
func kindOf(t *cel.Type) schema.Kind {
	if t.Kind() == types.DynKind || t.Kind() == types.TypeParamKind {
		return schema.Any
	}
	for kind, known := range celTypes {
		if known.Kind() == t.Kind() {
			return kind
		}
	}
	return 0
}

// A typing is the result of type-checking an expression with the kinds of its fields known.
type typing struct {
	result *cel.Type
	issues []Issue
}

func (e *Env) retype(x *Expr, kinds map[int64]schema.Kind) *typing {
	signature := fmt.Sprint(kinds)
	if t, ok := x.typings[signature]; ok {
		return t
	}
	parsed, _ := e.cel.Parse(x.source) // it has been parsed before, and its nodes get the same IDs
	tree := parsed.NativeRep()
	unifyNumbers(tree, []rune(x.source))
	next := ast.MaxID(tree)
	wrap := func(n ast.Expr, function string) {
		next++
		inner := nodes.NewUnspecifiedExpr(next)
		inner.SetKindCase(n)
		n.SetKindCase(nodes.NewCall(n.ID(), function, inner))
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		if kind, ok := kinds[n.ID()]; ok {
			wrap(n, assertion(kind))
		} else if n.Kind() == ast.LiteralKind && n.AsLiteral() == types.NullValue {
			wrap(n, "dyn")
		}
	}))
	t := &typing{result: cel.DynType}
	if checked, faults := e.cel.Check(parsed); faults.Err() != nil {
		t.issues = e.issues(x.source, faults)
	} else {
		t.result = checked.OutputType()
	}
	x.typings[signature] = t
	return t
}
