package rules

import (
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"github.com/cockroachdb/apd/v3"
)

// own marks the functions that rewriting brings in. No rule can spell it.
const own = "@@"

var (
	number     = cel.IntType
	text       = cel.StringType
	anyList    = cel.ListType(cel.DynType)
	anyObject  = cel.MapType(cel.StringType, cel.DynType)
	constTrue  = func(ref.Val) ref.Val { return types.True }
	constFalse = func(ref.Val) ref.Val { return types.False }
)

// numberFunctions stand in for those of CEL and its math extension that tell integers from floats.
var numberFunctions = func() map[string]cel.EnvOption {
	options := map[string]cel.EnvOption{}
	replace := func(name string, from, to *cel.Type, f func(ref.Val) ref.Val) {
		options[name] = celFunction(own+name, to, anyArity(func(args ...ref.Val) ref.Val { return f(args[0]) }), from)
	}
	for name, op := range map[string]decimalUnary{
		"math.ceil": exact.Ceil, "math.floor": exact.Floor, "math.round": toWhole(apd.RoundHalfUp),
		"math.trunc": toWhole(apd.RoundDown), "math.abs": exact.Abs, "math.sign": sign, "math.sqrt": rounded.Sqrt,
	} {
		replace(name, number, number, numeric(name, op))
	}
	replace("math.isFinite", number, cel.BoolType, constTrue)
	replace("math.isInf", number, cel.BoolType, constFalse)
	replace("math.isNaN", number, cel.BoolType, constFalse)
	replace("double", cel.DynType, number, toNumber)
	replace("int", cel.DynType, number, toInteger)
	replace("uint", cel.DynType, number, toUnsigned)
	replace("string", cel.DynType, text, toText)
	for name, direction := range map[string]int{"math.@min": -1, "math.@max": 1} {
		options[name] = cel.Function(own+name, anyArity(extreme(direction)),
			cel.Overload(own+name+"/1", []*cel.Type{cel.DynType}, number),
			cel.Overload(own+name+"/2", []*cel.Type{number, number}, number))
	}
	return options
}()

// sorts run in place of CEL's, which cannot mix whole numbers and fractions.
var sorts = map[string]cel.FunctionOpt{
	"sort":                  cel.SingletonUnaryBinding(func(list ref.Val) ref.Val { return sortBy(list, list) }),
	"@sortByAssociatedKeys": cel.SingletonBinaryBinding(sortBy),
}

func anyArity(f func(...ref.Val) ref.Val) cel.FunctionOpt { return cel.SingletonFunctionBinding(f) }

func celFunction(name string, result *cel.Type, binding cel.FunctionOpt, params ...*cel.Type) cel.EnvOption {
	return cel.Function(name, cel.Overload(name+"/only", params, result), binding)
}

// baseEnv is CEL with its extensions, and with our variables, functions and numbers.
var baseEnv = sync.OnceValue(func() *cel.Env {
	standard := must(cel.NewEnv(
		ext.Strings(), ext.Lists(ext.ListsMaxRangeSize(costLimit)), ext.Sets(), ext.Math(), ext.Bindings(), cel.OptionalTypes(),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		cel.CustomTypeAdapter(reader{}),
	))
	options := []cel.EnvOption{
		cel.Variable(scopeVariable, cel.DynType),
		cel.Variable(dataVariable, cel.DynType),
		cel.Variable(lookupsVariable, cel.DynType),
		runtimeOnly(inAnyCase, anyArity(foldOperand)),
		runtimeOnly(asComposedToo, anyArity(composeOperand)),
	}
	options = append(options, dataFunctions()...)
	for name, fn := range functions {
		if standard.HasFunction(name) {
			panic("CEL already has a function " + name)
		}
		options = append(options, fn.celOptions()...)
	}
	for name, v := range variables {
		options = append(options, cel.Variable(name, v.celType))
	}
	for _, f := range numberFunctions {
		options = append(options, f)
	}
	for kind, t := range celTypes {
		options = append(options, cel.Function(assertion(kind), cel.Overload(assertion(kind), []*cel.Type{cel.DynType}, t)))
	}
	for name, op := range decimalOperators {
		options = append(options, runtimeOnly(name, cel.SingletonBinaryBinding(op)))
	}
	for name, binding := range sorts {
		options = append(options, runtimeOnly(name, binding))
	}
	for name := range quadratic {
		options = append(options, runtimeOnly(name, anyArity(bounded(standard, name))))
	}
	return must(standard.Extend(options...))
})

// overridden reports whether a function is type-checked as CEL declares it, and run as ours.
func overridden(name string) bool {
	return decimalOperators[name] != nil || quadratic[name] != nil || sorts[name] != nil
}

// runtimeOnly declares a function that calls are pointed at after type checking.
func runtimeOnly(name string, binding cel.FunctionOpt) cel.EnvOption {
	return celFunction(own+name, cel.DynType, binding)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
