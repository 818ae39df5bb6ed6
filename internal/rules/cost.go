package rules

import (
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// costLimit bounds one expression. A step or a list item costs 1, as do bytesPerUnit bytes of
// text, so a rule can pass over the largest history several times but not once per message.
const (
	costLimit    = 2_000_000
	bytesPerUnit = 64
)

// meter charges by function name and real sizes. CEL's own table goes by overload, which is not
// known when operands are dynamic.
type meter struct{}

func (meter) CallCost(name, _ string, args []ref.Val, result ref.Val) *uint64 {
	var cost uint64
	switch name {
	case operators.Add:
		if _, isList := result.(traits.Lister); !isList { // lists are joined without copying
			cost = weight(result)
		}
	case operators.Equals, operators.NotEquals, "startsWith", "endsWith":
		cost = min(weight(args[0]), weight(args[1]))
	case operators.In:
		cost = costOfSearch(args[1])
	case "size":
		if s, ok := args[0].(types.String); ok {
			cost = weight(s)
		}
	case own + asData, own + asData + ofNames: // The search that follows is charged.
	case own + meetsData, own + meetsData + ofNames:
		cost = min(costOfIntersecting(args[0], args[1]), costOfIntersecting(args[1], args[0]))
	case "matches":
		cost = costOfParsing(args, result)
	default:
		cost = costOfFunction(name, args, result)
	}
	if cost <= 1 {
		return &unit
	}
	return new(cost)
}

var unit uint64 = 1

func costOfSearch(among ref.Val) uint64 {
	if _, isMap := among.(traits.Mapper); isMap || isIndexed(among) {
		return 0
	}
	return weight(among)
}

func costOfFunction(name string, args []ref.Val, result ref.Val) uint64 {
	if fn := functions[strings.TrimPrefix(name, own)]; fn != nil {
		return fn.cost(args, result)
	}
	return costOfSizes(args, result)
}

// costOfSizes suits a function that passes once over its arguments and its result.
func costOfSizes(args []ref.Val, result ref.Val) uint64 {
	cost := weight(result)
	for _, arg := range args {
		cost += weight(arg)
	}
	return cost
}

// costOfParsing suits a function that parses its first argument, or runs a pattern on it.
func costOfParsing(args []ref.Val, _ ref.Val) uint64 {
	const parsedBytesPerUnit = 16
	s, _ := args[0].(types.String)
	return uint64(len(s)) / parsedBytesPerUnit
}

func weight(v ref.Val) uint64 {
	if s, ok := v.(types.String); ok {
		return uint64(len(s)) / bytesPerUnit
	}
	return length(v)
}

func length(v ref.Val) uint64 {
	switch v := v.(type) {
	case types.String:
		return uint64(len(v))
	case traits.Sizer:
		if size, ok := v.Size().(types.Int); ok && size > 0 {
			return uint64(size)
		}
	}
	return 0
}

// quadratic gives the cost of the functions that can do too much in a single call. The meter
// charges only afterwards, so these are refused beforehand.
var quadratic = map[string]func(args []ref.Val) uint64{
	"sets.contains": pairs, "sets.equivalent": pairs, "sets.intersects": pairs,
	"distinct": func(args []ref.Val) uint64 { return length(args[0]) * length(args[0]) / 2 },
	"replace":  func(args []ref.Val) uint64 { return length(args[0]) * weight(args[2]) / max(1, length(args[1])) },
}

func pairs(args []ref.Val) uint64 { return length(args[0]) * length(args[1]) }

func bounded(env *cel.Env, name string) func(...ref.Val) ref.Val {
	for _, binding := range must(env.Functions()[name].Bindings()) {
		if binding.Operator != name {
			continue
		}
		return func(args ...ref.Val) ref.Val {
			switch {
			case quadratic[name](args) > costLimit:
				return types.NewErr("%s would pass the cost limit", name)
			case len(args) == 1 && binding.Unary != nil:
				return binding.Unary(args[0])
			case len(args) == 2 && binding.Binary != nil:
				return binding.Binary(args[0], args[1])
			}
			return binding.Function(args...)
		}
	}
	panic("CEL has no function " + name)
}
