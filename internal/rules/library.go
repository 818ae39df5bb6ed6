package rules

import (
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"github.com/cockroachdb/apd/v3"

	"github.com/interlock-pdp/interlock/internal/shell"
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
	functions := map[string]cel.EnvOption{}
	replace := func(name string, from, to *cel.Type, f func(ref.Val) ref.Val) {
		functions[name] = function(own+name, to, anyArity(func(args ...ref.Val) ref.Val { return f(args[0]) }), from)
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
		functions[name] = cel.Function(own+name, anyArity(extreme(direction)),
			cel.Overload(own+name+"/1", []*cel.Type{cel.DynType}, number),
			cel.Overload(own+name+"/2", []*cel.Type{number, number}, number))
	}
	return functions
}()

func anyArity(f func(...ref.Val) ref.Val) cel.FunctionOpt { return cel.SingletonFunctionBinding(f) }

func function(name string, result *cel.Type, binding cel.FunctionOpt, params ...*cel.Type) cel.EnvOption {
	return cel.Function(name, cel.Overload(name+"/only", params, result), binding)
}

// onText declares a function of strings alone.
func onText(name string, arity int, result *cel.Type, f func(args []string) (any, error)) cel.EnvOption {
	params := []*cel.Type{text, text}[:arity]
	return function(name, result, anyArity(func(args ...ref.Val) ref.Val { return applyToTexts(name, args, f) }), params...)
}

func applyToTexts(name string, args []ref.Val, f func(args []string) (any, error)) ref.Val {
	texts := make([]string, len(args))
	for i, arg := range args {
		s, ok := arg.(types.String)
		if !ok {
			return types.WrapErr(mismatch("apply "+name+" to", args...))
		}
		texts[i] = string(s)
	}
	value, err := f(texts)
	if err != nil {
		return types.NewErr("%s: %v", name, err)
	}
	return nested{}.NativeToValue(value)
}

var baseEnv = sync.OnceValue(func() *cel.Env {
	standard := must(cel.NewEnv(
		ext.Strings(), ext.Lists(ext.ListsMaxRangeSize(costLimit)), ext.Sets(), ext.Math(), ext.Bindings(), cel.OptionalTypes(),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		cel.CustomTypeAdapter(reader{}),
	))
	options := []cel.EnvOption{
		onText("urls", 1, cel.ListType(text), func(a []string) (any, error) { return findLinks(a[0]) }),
		onText("emails", 1, cel.ListType(text), func(a []string) (any, error) { return findAddresses(a[0]) }),
		onText("commands", 1, cel.ListType(cel.ListType(text)), func(a []string) (any, error) { return shell.Commands(a[0]) }),
		onText("time", 2, cel.TimestampType, func(a []string) (any, error) { return parseTime(a[0], a[1]) }),
		textsFunction(),
		cel.Function("sum", cel.Overload("sum/list", []*cel.Type{cel.ListType(number)}, number), cel.SingletonUnaryBinding(func(v ref.Val) ref.Val {
			if v.Type() != types.ListType {
				return types.WrapErr(mismatch("sum", v))
			}
			return sum(v)
		})),
	}
	options = append(options, provenanceFunctions()...)
	options = append(options, addressFunctions()...)
	options = append(options, respellingFunctions()...)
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
	options = append(options,
		runtimeOnly("sort", cel.SingletonUnaryBinding(func(list ref.Val) ref.Val { return sortBy(list, list) })),
		runtimeOnly("@sortByAssociatedKeys", cel.SingletonBinaryBinding(sortBy)))
	for name := range quadratic {
		options = append(options, runtimeOnly(name, anyArity(bounded(standard, name))))
	}
	return must(standard.Extend(options...))
})

// overridden reports whether a function is type-checked as CEL declares it, and run as ours.
func overridden(name string) bool {
	return decimalOperators[name] != nil || quadratic[name] != nil || name == "sort" || name == "@sortByAssociatedKeys"
}

func runtimeOnly(name string, binding cel.FunctionOpt) cel.EnvOption {
	return function(own+name, cel.DynType, binding)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
