package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// nothing is the shape of a value that is not there: the items of [], or a field that a tool lacks.
var nothing = &schema.Shape{Kind: schema.Any}

// A walk follows the shapes of values through a constraint's expressions, for one tool.
type walk struct {
	*checker
	tool      Tool
	lets      map[string]*value // nil while a let is being walked
	readsArgs bool
	// alone means that lets are walked by themselves, so they may be for a call or for an answer.
	alone bool
}

// A value is what is known of a subexpression.
type value struct {
	shape    *schema.Shape
	optional bool
	fromArgs bool
	// isOutside means that it is made from data or a look-up's answer.
	isOutside bool
	// texts are the literals that it, or its items, may be. If joined, each may be only a piece of it.
	texts  []string
	joined bool
}

// A frame is a walk through one expression.
type frame struct {
	*walk
	expr   *Expr
	origin origin
	kinds  map[int64]schema.Kind
	locals map[string]value
	// rewritten means that an operand was wrapped, so the program is out of date.
	rewritten bool
}

func (c *checker) newWalk(tool Tool) *walk {
	return &walk{checker: c, tool: tool, lets: map[string]*value{}}
}

func (w *walk) root(use Use, from origin) {
	f, v := w.enter(use.Expr, from)
	if v.shape.Kind&use.Want == 0 || v.optional {
		got, ok := kindNames[v.shape.Kind]
		if !ok || v.optional {
			got = "of another type"
		}
		f.fail(site{use.Expr, 0, "result"}, Issue{Message: fmt.Sprintf("the result must be %s, but is %s", kindNames[use.Want], got)})
	}
}

// enter walks an expression and type-checks it with what was learnt. The value always has a shape.
func (w *walk) enter(x *Expr, from origin) (*frame, value) {
	f := &frame{walk: w, expr: x, origin: from, kinds: map[int64]schema.Kind{}, locals: map[string]value{}}
	v := f.visit(x.tree.Expr())
	if f.rewritten {
		if err := w.env.plan(x); err != nil {
			f.fail(site{x, 0, "plan"}, Issue{Message: inPlainTerms(err.Error())})
		}
	}
	result := x.result
	if len(f.kinds) > 0 {
		t := w.env.retype(x, f.kinds)
		for _, issue := range t.issues {
			s := site{x, int64(issue.Offset), "type"}
			if w.readsArgs && w.tool.Args != nil {
				issue.Message += fmt.Sprintf(" for the tool %q", w.tool.Name)
			}
			f.fail(s, issue)
		}
		result = t.result
	}
	v.optional = result.TypeName() == types.OptionalType.TypeName()
	if v.shape == nil && !v.optional {
		v.shape = &schema.Shape{Kind: kindOf(result)}
	} else if v.shape == nil {
		v.shape = &schema.Shape{Kind: schema.Any}
	}
	return f, v
}

// let reports false if the let is defined in terms of itself.
func (w *walk) let(name string, from origin) (value, bool) {
	known, started := w.lets[name]
	if x := w.env.lets[name]; !started && x != nil {
		w.lets[name] = nil
		_, v := w.enter(x, from)
		known = &v
		w.lets[name] = known
	}
	if known == nil {
		return value{}, !started
	}
	return *known, true
}

func (f *frame) fail(s site, issue Issue) *outcome {
	o := f.at(s)
	if !o.failed {
		o.failed = true
		o.issue = issue
		o.origin = f.origin
	}
	return o
}

func (f *frame) failAt(n ast.Expr, format string, args ...any) *outcome {
	return f.fail(site{f.expr, n.ID(), ""}, Issue{Offset: offsetOf(f.expr.tree, n.ID()), Message: fmt.Sprintf(format, args...)})
}

func (f *frame) pass(n ast.Expr) { f.at(site{f.expr, n.ID(), ""}).passed = true }

func (f *frame) visit(n ast.Expr) value {
	if v, isOutside := f.outside(n); isOutside {
		return v
	}
	switch n.Kind() {
	case ast.LiteralKind:
		if text, ok := n.AsLiteral().(types.String); ok {
			return value{texts: []string{string(text)}}
		}
	case ast.IdentKind:
		return f.ident(n)
	case ast.SelectKind:
		s := n.AsSelect()
		v := f.field(n, f.visit(s.Operand()), s.FieldName(), s.IsTestOnly())
		if s.IsTestOnly() {
			return value{}
		}
		return f.typed(n, v)
	case ast.CallKind:
		return f.call(n)
	case ast.ComprehensionKind:
		return f.comprehension(n.AsComprehension())
	case ast.ListKind:
		return f.list(n.AsList())
	case ast.MapKind:
		for _, entry := range n.AsMap().Entries() {
			f.visit(entry.AsMapEntry().Key())
			f.visit(entry.AsMapEntry().Value())
		}
	default:
	}
	return value{}
}

func (f *frame) list(list ast.ListExpr) value {
	all := value{shape: nothing}
	var texts []string
	for i, element := range list.Elements() {
		v := f.visit(element)
		if v.optional && !list.IsOptional(int32(i)) {
			v.shape = nil // A shape cannot say that a list holds optionals.
		}
		// Merging the texts at each item would take quadratic time.
		texts = append(texts, v.texts...)
		v.texts = nil
		all = either(all, v)
	}
	return value{shape: listOf(all.shape), fromArgs: all.fromArgs, isOutside: all.isOutside, texts: texts, joined: all.joined}
}

// typed notes a node's kind for the type checker.
func (f *frame) typed(n ast.Expr, v value) value {
	if v.shape != nil && !v.optional && celTypes[v.shape.Kind] != nil {
		f.kinds[n.ID()] = v.shape.Kind
	}
	return v
}

func (f *frame) ident(n ast.Expr) value {
	name := n.AsIdent()
	if v, ok := f.locals[name]; ok {
		if name == nodes.AccuIdentName() {
			return v
		}
		return f.typed(n, v)
	}
	if isOfCall := name == "args" || name == "tool" || name == "effect"; isOfCall && f.tool.IsAnswer {
		f.failAt(n, "an output guard has no %s, since it checks an answer and not a call; earlier calls are in calls", name)
	} else if name == "answer" && !f.tool.IsAnswer && !f.alone {
		f.failAt(n, "only the rules under output can read answer")
	}
	if name == "args" {
		f.readsArgs = true
		return value{shape: f.tool.Args, fromArgs: true}
	}
	if f.env.isOutside(name) {
		f.failAt(n, "read one of its names at a time, as in %s.NAME", globalName(name))
		return value{}
	}
	_, isLet := f.env.lets[name]
	if v, ok := variables[name]; ok && !isLet {
		return f.typedVariable(n, v)
	}
	return f.typed(n, f.through(n, name, "let "+name))
}

// typedVariable tells the type checker the kind of one that is dynamic only so that a let may shadow it.
func (f *frame) typedVariable(n ast.Expr, v variable) value {
	if v.celType == cel.DynType {
		return f.typed(n, value{shape: v.shape})
	}
	return value{shape: v.shape}
}

// through walks the let that n names. title is what messages call it.
func (f *frame) through(n ast.Expr, let, title string) value {
	from := f.origin
	if from.title == "" {
		from.title = title
		from.offset = offsetOf(f.expr.tree, n.ID())
	}
	v, ok := f.let(let, from)
	if !ok {
		f.failAt(n, "%q is defined in terms of itself", strings.TrimPrefix(title, "let "))
	}
	return v
}

// field looks a name up in an object. tested says that the rule allows for its absence.
func (f *frame) field(n ast.Expr, of value, name string, tested bool) value {
	if tested || of.optional {
		f.tested[name] = true
	}
	shape := of.shape
	if shape == nothing {
		return of
	}
	if shape == nil {
		f.pass(n)
		return of
	}
	field, declared := shape.Fields[name]
	switch {
	case declared:
		of.shape = field
	case shape.Fields == nil || shape.Open:
		of.shape = shape.Rest
	default:
		owner := "there is no field"
		if of.fromArgs {
			owner = fmt.Sprintf("the tool %q has no parameter", f.tool.Name)
		}
		f.failAt(n, "%s %q%s", owner, name, spelling.Hint(name, slices.Sorted(maps.Keys(shape.Fields)))).field = name
		of.shape = nothing
		return of
	}
	f.pass(n)
	return of
}

// index is field for `x["name"]`, which may also read a name that an open schema does not
// declare, unless that looks like a slip.
func (f *frame) index(n ast.Expr, of value, key ast.Expr, tested bool) value {
	if name, ok := key.AsLiteral().(types.String); ok && of.shape != nil {
		_, declared := of.shape.Fields[string(name)]
		if declared || of.shape.Closed || of.shape.Fields == nil || spelling.Nearest(string(name), slices.Collect(maps.Keys(of.shape.Fields))) != "" {
			return f.field(n, of, string(name), tested)
		}
		if !of.shape.Open {
			o := f.failAt(n, "the tool %q does not declare the parameter %q", f.tool.Name, string(name))
			o.issue.Warning = true
			o.inAnyTool = true
		}
	}
	return itemOf(of)
}

func itemOf(list value) value {
	switch {
	case list.shape == nothing:
	case list.shape != nil && list.shape.Kind == schema.List:
		list.shape = list.shape.Item
	default:
		list.shape = nil
	}
	return list
}

func (f *frame) comprehension(c ast.ComprehensionExpr) value {
	item := itemOf(f.visit(c.IterRange()))
	accumulator := f.visit(c.AccuInit())
	outer := f.locals
	defer func() { f.locals = outer }()
	f.locals = maps.Clone(outer)
	f.locals[c.IterVar()] = item
	f.locals[c.AccuVar()] = accumulator
	f.locals[c.AccuVar()] = either(accumulator, f.visit(c.LoopStep()))
	return f.visit(c.Result())
}

// either describes a value that is one of two.
func either(a, b value) value {
	v := value{optional: a.optional || b.optional, fromArgs: a.fromArgs || b.fromArgs, isOutside: a.isOutside || b.isOutside, joined: a.joined || b.joined}
	v.texts = slices.Concat(a.texts, b.texts)
	slices.Sort(v.texts)
	v.texts = slices.Compact(v.texts)
	if a.shape != nil && b.shape != nil && a.shape.Kind == schema.List && b.shape.Kind == schema.List {
		v.shape = listOf(common(a.shape.Item, b.shape.Item))
	} else {
		v.shape = common(a.shape, b.shape)
	}
	return v
}

func common(a, b *schema.Shape) *schema.Shape {
	switch {
	case a == nothing:
		return b
	case b == nothing || a == b:
		return a
	}
	return nil
}
