package rules

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// An Expr is a compiled expression.
type Expr struct {
	source  string
	program cel.Program
	tree    *ast.AST           // as it was type-checked
	result  *cel.Type          // with dynamic arguments
	typings map[string]*typing // by the kinds that a tool's schema gave its nodes
	dead    []Issue
	// The program is planned from runnable, with the wrappings that Check finds.
	runnable  *ast.AST
	wrappings map[int64][]wrapping
}

var nodes = ast.NewExprFactory()

// Compile parses and type-checks an expression on its own. With any issue that is not Dead, the Expr is nil.
func (e *Env) Compile(source string) (*Expr, []Issue) {
	if x, ok := e.compiled[source]; ok {
		return x, slices.Clone(x.dead)
	}
	parsed, faults := e.cel.Parse(source)
	if faults.Err() != nil {
		first := e.issues(source, faults)[0] // later syntax errors follow from the first
		return nil, []Issue{explainSyntax(source, first)}
	}
	literals := unifyNumbers(parsed.NativeRep(), []rune(source))
	x := &Expr{source: source, tree: ast.Copy(parsed.NativeRep()), typings: map[string]*typing{}, wrappings: map[int64][]wrapping{}}
	checked, faults := e.cel.Check(parsed)
	if faults.Err() != nil {
		return nil, e.issues(source, faults)
	}
	x.result = checked.OutputType()
	if issues := bindNumbers(checked.NativeRep(), literals); issues != nil {
		return nil, issues
	}
	passScope(checked.NativeRep())
	e.learnSpellings(x.tree)
	x.runnable = checked.NativeRep()
	if err := e.plan(x); err != nil {
		return nil, []Issue{{Message: inPlainTerms(err.Error())}}
	}
	x.dead = checkUnseen(source)
	e.compiled[source] = x
	return x, slices.Clone(x.dead)
}

// learnSpellings notes how the policy writes hosts and mail addresses.
func (e *Env) learnSpellings(tree *ast.AST) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		if literal, isText := n.AsLiteral().(types.String); isText {
			e.punycode.learn(string(literal))
			e.addresses.learn(string(literal))
		}
	}))
}

func (e *Env) plan(x *Expr) (err error) {
	tree := x.runnable
	if len(x.wrappings) > 0 {
		tree = ast.Copy(tree)
		wrapOperands(tree, x.wrappings)
	}
	x.program, err = e.cel.PlanProgram(tree, cel.EvalOptions(cel.OptOptimize), cel.CostLimit(costLimit), cel.CostTracking(meter{}))
	return err
}

// unifyNumbers makes every number an int for the type checker. It returns the literals' real values.
func unifyNumbers(tree *ast.AST, source []rune) map[int64]ref.Val {
	literals := map[int64]ref.Val{}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		switch n.Kind() {
		case ast.LiteralKind:
			switch v := n.AsLiteral().(type) {
			case types.Double:
				literals[n.ID()] = exactLiteral(float64(v), source[offsetOf(tree, n.ID()):])
			case types.Uint:
				literals[n.ID()] = parseNumber(strconv.FormatUint(uint64(v), 10))
			default:
				return
			}
			n.SetKindCase(nodes.NewLiteral(n.ID(), types.IntZero))
		case ast.CallKind:
			call := n.AsCall()
			name := call.FunctionName()
			if call.IsMemberFunction() {
				name = call.Target().AsIdent() + "." + name
			}
			if numberFunctions[name] != nil {
				n.SetKindCase(nodes.NewCall(n.ID(), own+name, call.Args()...))
			}
		default:
		}
	}))
	return literals
}

var numberText = regexp.MustCompile(`[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?`)

// exactLiteral reads a literal again from its text, as the parser has rounded it.
func exactLiteral(parsed float64, from []rune) ref.Val {
	digits := numberText.FindString(string(from[:min(len(from), 1024)]))
	if math.Signbit(parsed) {
		digits = "-" + digits
	}
	return parseNumber(digits)
}

// bindNumbers puts the literals back after checking, and has calls dispatch on the values
// that they get, since the overloads that the checker chose take only integers.
func bindNumbers(tree *ast.AST, literals map[int64]ref.Val) (issues []Issue) {
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		if value, ok := literals[n.ID()]; ok {
			if fault, ok := readable(value).(*types.Err); ok {
				issues = append(issues, Issue{Offset: offsetOf(tree, n.ID()), Message: fault.Error()})
			}
			n.SetKindCase(nodes.NewLiteral(n.ID(), value))
		}
		if n.Kind() != ast.CallKind {
			return
		}
		call := n.AsCall()
		switch name := call.FunctionName(); {
		case name == operators.In:
		case name == operators.Add && call.Args()[0].AsIdent() == nodes.AccuIdentName():
			// A macro's own sum or list, which CEL extends in place.
		case overridden(name):
			tree.SetReference(n.ID(), ast.NewFunctionReference(own+name))
		default:
			tree.SetReference(n.ID(), ast.NewFunctionReference())
		}
	}))
	return issues
}

func offsetOf(tree *ast.AST, id int64) int {
	span, _ := tree.SourceInfo().GetOffsetRange(id)
	return max(0, int(span.Start))
}

var undeclared = regexp.MustCompile(`^undeclared reference to '([^']*)'`)

func (e *Env) issues(source string, faults *cel.Issues) (issues []Issue) {
	lines := strings.SplitAfter(source, "\n")
	for _, fault := range faults.Errors() {
		offset := max(0, fault.Location.Column())
		for _, line := range lines[:min(len(lines), max(0, fault.Location.Line()-1))] {
			offset += len([]rune(line))
		}
		message := inPlainTerms(fault.Message)
		if match := undeclared.FindStringSubmatch(message); match != nil {
			names := slices.Concat(slices.Sorted(maps.Keys(variables)), shadowable, slices.Sorted(maps.Keys(e.lets)), slices.Sorted(maps.Keys(e.cel.Functions())))
			names = slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, "@") }) // No rule can spell these.
			message = fmt.Sprintf("unknown name %q%s", match[1], spelling.Hint(match[1], names))
		}
		issues = append(issues, Issue{Offset: offset, Message: message})
	}
	return issues
}
