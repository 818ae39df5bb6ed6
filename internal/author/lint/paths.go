package lint

import (
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// A path names a value by its variable and fields, such as args, opts, force. It is nil for what is computed.
type path []string

func (p path) then(step string) path {
	if p == nil {
		return nil
	}
	return append(slices.Clip(p), step)
}

func (p path) String() string {
	return strings.ReplaceAll(strings.Join(p, "."), "."+schema.EachItem, schema.EachItem)
}

func (p path) startsWith(start path) bool {
	return len(p) >= len(start) && slices.Equal(p[:len(start)], start)
}

// locals has the path of each name that a macro has bound.
type locals map[string]path

// A tracer tells which values the expressions of one policy read, through its lets and its macros' variables.
type tracer struct {
	lets     map[string]string
	letPaths map[string]path
}

func newTracer(lets map[string]string) *tracer {
	return &tracer{lets: lets, letPaths: map[string]path{}}
}

// let returns the source of the let that e names, or "".
func (t *tracer) let(e ast.Expr, bound locals) string {
	if _, isLocal := bound[e.AsIdent()]; isLocal {
		return ""
	}
	return t.lets[e.AsIdent()]
}

func (t *tracer) pathOf(e ast.Expr, bound locals) path {
	switch e.Kind() {
	case ast.IdentKind:
		return t.pathOfName(e.AsIdent(), bound)
	case ast.SelectKind:
		return t.pathOf(e.AsSelect().Operand(), bound).then(e.AsSelect().FieldName())
	default:
	}
	operands := rules.OperandsOf(e)
	if len(operands) == 0 {
		return nil
	}
	switch e.AsCall().FunctionName() {
	case operators.OptSelect, operators.OptIndex, operators.Index:
		if name, ok := textOf(operands[1]); ok {
			return t.pathOf(operands[0], bound).then(name)
		}
		return t.pathOf(operands[0], bound).then(schema.EachItem)
	case "first", "last":
		return t.pathOf(operands[0], bound).then(schema.EachItem)
	case "dyn", "value", "orValue", "filter", "slice", "reverse":
		return t.pathOf(operands[0], bound)
	}
	return nil
}

func (t *tracer) pathOfName(name string, bound locals) path {
	if p, isLocal := bound[name]; isLocal {
		return p
	}
	if t.lets[name] == "" {
		return path{name}
	}
	if _, known := t.letPaths[name]; !known {
		t.letPaths[name] = nil
		if tree := logic.Parse(t.lets[name]); tree != nil {
			t.letPaths[name] = t.pathOf(tree.Expr(), nil)
		}
	}
	return t.letPaths[name]
}

// walk visits e and every expression in it. It does not enter lets.
func (t *tracer) walk(e ast.Expr, bound locals, visit func(ast.Expr, locals)) {
	visit(e, bound)
	inner := rules.OperandsOf(e)
	switch e.Kind() {
	case ast.SelectKind:
		inner = []ast.Expr{e.AsSelect().Operand()}
	case ast.ListKind:
		inner = e.AsList().Elements()
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			inner = append(inner, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	default:
	}
	if len(inner) >= 3 && inner[1].Kind() == ast.IdentKind {
		switch name := inner[1].AsIdent(); e.AsCall().FunctionName() {
		case "bind":
			t.walk(inner[2], bound, visit)
			bound = bound.with(name, t.pathOf(inner[2], bound))
			inner = inner[3:]
		case "optMap", "optFlatMap":
			t.walk(inner[0], bound, visit)
			bound = bound.with(name, t.pathOf(inner[0], bound))
			inner = inner[2:]
		case "all", "exists", "exists_one", "existsOne", "filter", "map", "sortBy":
			t.walk(inner[0], bound, visit)
			bound = bound.with(name, t.pathOf(inner[0], bound).then(schema.EachItem))
			inner = inner[2:]
		}
	}
	for _, operand := range inner {
		t.walk(operand, bound, visit)
	}
}

func (bound locals) with(name string, p path) locals {
	inner := locals{}
	maps.Copy(inner, bound)
	inner[name] = p
	return inner
}

func textOf(e ast.Expr) (string, bool) {
	text, ok := e.AsLiteral().(types.String)
	return string(text), ok
}
