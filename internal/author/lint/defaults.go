package lint

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/schema"
)

// checkDefaults finds a constraint that lets a call leave an argument out, though it would not let
// the call give the default that the tool then uses.
func (l *linter) checkDefaults() {
	for _, p := range []*v1.Policy{l.Source, l.sharedSource()} {
		c := &defaultsCheck{linter: l, source: p, tracer: newTracer(p.GetLet()), known: map[string]*reading{}, gathered: map[string][]path{}}
		for i, k := range p.GetConstraints() {
			c.checkConstraint(i, k)
		}
	}
}

type defaultsCheck struct {
	*linter
	*tracer
	source *v1.Policy
	env    *rules.Env          // made when it is first needed
	known  map[string]*reading // by the expression's text
	// gathered has the result of defaultsBelow, by the path's text.
	gathered map[string][]path
}

func (c *defaultsCheck) checkConstraint(index int, k *v1.Constraint) {
	tested := map[string]path{}
	for _, source := range []string{k.When, k.Require, k.Limit.GetSum(), k.Limit.GetPer()} {
		maps.Copy(tested, c.read(source).tested)
	}
	for _, name := range slices.Sorted(maps.Keys(tested)) {
		for _, t := range c.covered[k] {
			if !c.afford(10) {
				return
			}
			value := c.DefaultAt(t.Name, tested[name][1:])
			if value == nil || !c.afford(2000) || !c.overlooks(k, tested[name], value) {
				continue
			}
			owner := fmt.Sprintf("constraint %q", k.Id)
			place := fmt.Sprintf("constraints[%d].id", index)
			if c.source != c.Source {
				owner = owner + ` of the "*" policy`
				place = t.path + ".name"
			}
			text, _ := json.Marshal(value)
			c.remark(overlookedDefault, at{path: place},
				fmt.Sprintf("%s passes over a call that leaves %s out, though the tool %q then uses its default, %.100s", owner, name, t.Name, text),
				"make the argument `required`, so that rules see the default, or read it with .? and orValue of that default")
			break
		}
	}
}

// A reading is what an expression reads, with the lets that it uses.
type reading struct {
	// values has the paths that it reads, and tested the arguments whose absence it allows for. Both are by their text.
	values, tested map[string]path
}

// read returns nothing for an empty source.
func (c *defaultsCheck) read(source string) *reading {
	if c.known[source] != nil {
		return c.known[source]
	}
	r := &reading{values: map[string]path{}, tested: map[string]path{}}
	c.known[source] = r
	if source == "" {
		return r
	}
	tree := logic.Parse(source)
	if tree == nil {
		return r
	}
	c.walk(tree.Expr(), nil, func(e ast.Expr, bound locals) {
		let := c.read(c.let(e, bound))
		if c.afford(1 + len(let.values)) {
			maps.Copy(r.values, let.values)
			maps.Copy(r.tested, let.tested)
		}
		if p := c.pathOf(e, bound); p != nil {
			r.values[p.String()] = p
		}
		for _, p := range c.testedBy(e, bound) {
			if p.startsWith(path{"args"}) {
				r.values[p.String()] = p
				r.tested[p.String()] = p
			}
		}
		if rules.TraitsOf(e.AsCall().FunctionName()).ReadsHistory {
			r.values["messages"] = path{"messages"}
		}
	})
	return r
}

// testedBy returns the paths whose absence e allows for.
func (c *defaultsCheck) testedBy(e ast.Expr, bound locals) []path {
	operands := rules.OperandsOf(e)
	switch e.AsCall().FunctionName() {
	case operators.Has:
		return []path{c.pathOf(operands[0], bound)}
	case operators.OptSelect, operators.OptIndex:
		return []path{c.pathOf(e, bound)}
	case operators.In:
		if name, ok := textOf(operands[0]); ok {
			return []path{c.pathOf(operands[1], bound).then(name)}
		}
	}
	if rules.TraitsOf(e.AsCall().FunctionName()).GathersTexts {
		return c.gatheredBy(operands, bound)
	}
	return nil
}

// gatheredBy returns the arguments that a call of texts takes if they are there.
func (c *defaultsCheck) gatheredBy(operands []ast.Expr, bound locals) (taken []path) {
	for _, value := range append(operands[:1:1], operands[0].AsList().Elements()...) {
		root := c.pathOf(value, bound)
		if !root.startsWith(path{"args"}) {
			continue
		}
		for _, p := range c.defaultsBelow(root) {
			if field, _ := textOf(operands[len(operands)-1]); len(operands) == 1 || slices.Contains(p[len(root):], field) {
				taken = append(taken, p)
			}
		}
	}
	return taken
}

// defaultsBelow returns the arguments inside root that have a default with text in it, in any tool.
func (c *defaultsCheck) defaultsBelow(root path) []path {
	found, known := c.gathered[root.String()]
	if known {
		return found
	}
	byText := map[string]path{}
	for _, t := range c.tools {
		for _, steps := range c.ArgumentPaths(t.Name) {
			p := append(path{"args"}, steps...)
			if c.afford(10) && len(p) > len(root) && p.startsWith(root) && hasText(c.DefaultAt(t.Name, steps)) {
				byText[p.String()] = p
			}
		}
	}
	found = slices.Collect(maps.Values(byText))
	c.gathered[root.String()] = found
	return found
}

// hasText reports whether texts would find anything in a value.
func hasText(value any) bool {
	switch value := value.(type) {
	case nil, bool:
		return false
	case string:
		return strings.TrimSpace(value) != ""
	case []any:
		return slices.ContainsFunc(value, hasText)
	case map[string]any:
		return hasText(slices.Collect(maps.Values(value)))
	}
	return true
}

// readsOnly reports whether nothing but one argument bears on the expression.
func (r *reading) readsOnly(argument path) bool {
	for _, p := range r.values {
		if !p.startsWith(argument) && !argument.startsWith(p) && p[0] != "math" && p[0] != "optional" {
			return false
		}
	}
	return true
}

// overlooks reports whether k can treat a call that gives the default more strictly than one that leaves the argument out.
func (c *defaultsCheck) overlooks(k *v1.Constraint, argument path, value any) bool {
	if c.env == nil {
		c.env, _ = rules.NewEnv(c.source.Let, rules.Names{})
	}
	left := supposition{defaultsCheck: c, argument: argument, value: value, name: "left out", args: argumentsWith(argument[1:], nil)}
	given := supposition{defaultsCheck: c, argument: argument, value: value, name: "given", args: argumentsWith(argument[1:], value)}
	left.other, given.other = &given, &left

	for _, counted := range []string{k.Limit.GetSum(), k.Limit.GetPer()} {
		if left.tellsApart(counted) {
			return true
		}
	}
	solver := logic.Solver{Steps: c.steps}
	same := solver.Impossible(given.mayFire(k), logic.Not(left.mayFire(k)))
	c.steps = solver.Steps
	return !same && c.steps > 0
}

// argumentsWith returns arguments that hold only value, at the end of steps. With no value they hold only the way there.
func argumentsWith(steps path, value any) map[string]any {
	for _, step := range slices.Backward(steps) {
		switch {
		case step == schema.EachItem:
			value = []any{value}
		case value == nil:
			value = map[string]any{}
		default:
			value = map[string]any{step: value}
		}
	}
	args, _ := value.(map[string]any)
	return args
}
