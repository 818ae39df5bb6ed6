package rules

import (
	"slices"
	"strconv"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// A function is one that Interlock adds to CEL, with all that anything must know of it.
// The first five fields are required.
type function struct {
	name   string
	params []*cel.Type
	result *cel.Type
	// cost is charged after each call. cost.go has the usual ones. A function that could do too
	// much in one call must bound itself.
	cost func(args []ref.Val, result ref.Val) uint64
	// run returns a Go or a CEL value. An error fails the rule, and is shown after the function's name,
	// so it must not repeat an argument. The type checker cannot vouch for arguments that come from
	// JSON: those declared as text are checked before run, and run must check any other.
	run func(in input) (any, error)

	// lastIsOptional lets a rule leave the last parameter out.
	lastIsOptional bool
	// shape describes the result's fields or items, so that a misspelt one is refused at load.
	shape *schema.Shape
	// check reports, at load, a call that could never work. It has each argument, and what is known of it.
	check func(f *frame, args []ast.Expr, values []value)
	// needsScope gives run the Scope, as ReadsHistory does.
	needsScope bool
	Traits
}

// Traits are what those who reason about a rule must know of a function in it.
type Traits struct {
	// ReadsHistory means that the result depends on the conversation.
	ReadsHistory bool
	// ReadsTrustedFields means that it depends on the tools' trusted fields too.
	ReadsTrustedFields bool
	// GathersTexts means that it takes the texts at any depth of its first argument, or those under the
	// field that a second names, and passes over what is absent.
	GathersTexts bool
}

// TraitsOf returns none for a name that is not one of Interlock's functions.
func TraitsOf(name string) Traits {
	if fn := functions[name]; fn != nil {
		return fn.Traits
	}
	return Traits{}
}

// An input is what a function runs on.
type input struct {
	name  string // the function's
	args  []ref.Val
	scope *Scope // nil unless the function asks for it
}

// text returns an argument that is declared as text.
func (in input) text(i int) string { return string(in.args[i].(types.String)) }

// functions has all that are declared, by name.
var functions = map[string]*function{}

// declare adds a function to every policy. Call it from init.
func declare(fn function) {
	if fn.result == nil || fn.cost == nil || fn.run == nil {
		panic("the function " + fn.name + " needs a result, a cost and run")
	}
	if functions[fn.name] != nil {
		panic("the function " + fn.name + " is declared twice")
	}
	functions[fn.name] = &fn
}

func (fn *function) takesScope() bool { return fn.needsScope || fn.ReadsHistory }

// celOptions declares the function to CEL as a rule calls it, and as passScope rewrites it.
func (fn *function) celOptions() []cel.EnvOption {
	overloads := []cel.FunctionOpt{fn.overload(fn.params)}
	if fn.lastIsOptional {
		overloads = append(overloads, fn.overload(fn.params[:len(fn.params)-1]))
	}
	if !fn.takesScope() {
		binding := anyArity(func(args ...ref.Val) ref.Val { return fn.call(args, nil) })
		return []cel.EnvOption{cel.Function(fn.name, append(overloads, binding)...)}
	}
	binding := anyArity(func(args ...ref.Val) ref.Val {
		last := len(args) - 1
		return fn.call(args[:last], args[last].(scopeValue).scope)
	})
	return []cel.EnvOption{cel.Function(fn.name, overloads...), runtimeOnly(fn.name, binding)}
}

func (fn *function) overload(params []*cel.Type) cel.FunctionOpt {
	return cel.Overload(fn.name+"/"+strconv.Itoa(len(params)), params, fn.result)
}

func (fn *function) call(args []ref.Val, scope *Scope) ref.Val {
	for i, arg := range args {
		if _, isText := arg.(types.String); fn.params[i] == text && !isText {
			return types.WrapErr(mismatch("apply "+fn.name+" to", args...))
		}
	}
	result, err := fn.run(input{name: fn.name, args: args, scope: scope})
	if err != nil {
		return types.NewErr("%s: %v", fn.name, err)
	}
	return nested{}.NativeToValue(result)
}

// scopeVariable is how a function gets at the Scope.
const scopeVariable = own + "scope"

// scopeValue carries a Scope through CEL, which only hands it on.
type scopeValue struct {
	types.Null
	scope *Scope
}

// passScope adds the Scope to each call of a function that takes it. It follows type checking,
// whose messages would show it.
func passScope(tree *ast.AST) {
	next := ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(n ast.Expr) {
		fn := functions[n.AsCall().FunctionName()]
		if fn == nil || !fn.takesScope() {
			return
		}
		next++
		tree.SetType(next, cel.DynType)
		tree.SetReference(next, ast.NewIdentReference(scopeVariable, nil))
		tree.SetReference(n.ID(), ast.NewFunctionReference(own+fn.name))
		args := append(slices.Clip(n.AsCall().Args()), nodes.NewIdent(next, scopeVariable))
		n.SetKindCase(nodes.NewCall(n.ID(), own+fn.name, args...))
	}))
}
