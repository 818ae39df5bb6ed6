package rules

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/cockroachdb/apd/v3"
)

var (
	// exact holds any sum or product of numbers as arguments may spell them, and fails rather than round.
	exact = apd.Context{Precision: 4000, MaxExponent: 8000, MinExponent: -8000, Traps: apd.DefaultTraps | apd.Inexact}
	// rounded is for quotients and roots, which may not end.
	rounded = apd.Context{Precision: 50, MaxExponent: 8000, MinExponent: -8000, Traps: apd.DefaultTraps, Rounding: apd.RoundHalfEven}
)

type (
	binary       = func(a, b ref.Val) ref.Val
	decimalUnary = func(result, x *apd.Decimal) (apd.Condition, error)
)

// decimalOperators run in place of CEL's, which keep integers and floats apart.
var decimalOperators = map[string]binary{
	operators.Add:           add,
	operators.Subtract:      subtract,
	operators.Multiply:      func(a, b ref.Val) ref.Val { return calculate("*", exact.Mul, a, b) },
	operators.Divide:        func(a, b ref.Val) ref.Val { return calculate("/", rounded.Quo, a, b) },
	operators.Modulo:        func(a, b ref.Val) ref.Val { return calculate("%", exact.Rem, a, b) },
	operators.Less:          ordering(func(c int) bool { return c < 0 }),
	operators.LessEquals:    ordering(func(c int) bool { return c <= 0 }),
	operators.Greater:       ordering(func(c int) bool { return c > 0 }),
	operators.GreaterEquals: ordering(func(c int) bool { return c >= 0 }),
}

func isNumber(v ref.Val) bool {
	switch v.(type) {
	case types.Int, types.Uint, types.Double, *decimal:
		return true
	}
	return false
}

func add(a, b ref.Val) ref.Val {
	if adder, ok := a.(traits.Adder); ok && !isNumber(a) {
		return adder.Add(b)
	}
	return calculate("+", exact.Add, a, b)
}

func subtract(a, b ref.Val) ref.Val {
	if subtractor, ok := a.(traits.Subtractor); ok && !isNumber(a) {
		return subtractor.Subtract(b)
	}
	return calculate("-", exact.Sub, a, b)
}

func calculate(symbol string, op func(result, x, y *apd.Decimal) (apd.Condition, error), a, b ref.Val) ref.Val {
	x, y := toDecimal(a), toDecimal(b)
	if x == nil || y == nil {
		return types.WrapErr(mismatch("apply "+symbol+" to", a, b))
	}
	var result apd.Decimal
	if _, err := op(&result, x, y); err != nil {
		return types.NewErr("%s has no exact result: %v", symbol, err)
	}
	return readable(fromDecimal(&result))
}

func ordering(holds func(int) bool) binary {
	return func(a, b ref.Val) ref.Val {
		c, err := compare(a, b)
		if err != nil {
			return types.WrapErr(err)
		}
		return types.Bool(holds(c))
	}
}

func compare(a, b ref.Val) (int, error) {
	if x, ok := a.(types.Int); ok {
		if y, ok := b.(types.Int); ok {
			return cmp.Compare(x, y), nil
		}
	}
	if x, y := asFloat(a), asFloat(b); x < y || x > y { // Rounding to a float can make two numbers equal, and never reverses them.
		return cmp.Compare(x, y), nil
	}
	if x, y := toDecimal(a), toDecimal(b); x != nil && y != nil {
		return x.Cmp(y), nil
	}
	if comparer, ok := a.(traits.Comparer); ok {
		if c, ok := comparer.Compare(b).(types.Int); ok {
			return int(c), nil
		}
	}
	return 0, mismatch("compare", a, b)
}

func mismatch(verb string, values ...ref.Val) error {
	names := make([]string, len(values))
	for i, v := range values {
		if types.IsError(readable(v)) {
			return errTooLarge
		}
		names[i] = inPlainTerms(v.Type().TypeName())
	}
	return errors.New("cannot " + verb + " " + strings.Join(names, " and "))
}

// numeric makes a CEL function of a decimal one.
func numeric(name string, op decimalUnary) func(ref.Val) ref.Val {
	return func(v ref.Val) ref.Val {
		x := toDecimal(v)
		if x == nil {
			return types.WrapErr(mismatch("apply "+name+" to", v))
		}
		var result apd.Decimal
		if _, err := op(&result, x); err != nil {
			return types.NewErr("%s has no result: %v", name, err)
		}
		return readable(fromDecimal(&result))
	}
}

func toWhole(rounding apd.Rounder) decimalUnary {
	c := exact
	c.Rounding = rounding
	c.Traps = apd.DefaultTraps
	return c.RoundToIntegralValue
}

func sign(result, x *apd.Decimal) (apd.Condition, error) {
	result.SetInt64(int64(x.Sign()))
	return 0, nil
}

// extreme finds the least (-1) or greatest (1) of some numbers or of one list of them.
func extreme(direction int) func(...ref.Val) ref.Val {
	return func(values ...ref.Val) ref.Val {
		if _, ok := values[0].(traits.Lister); ok && len(values) == 1 {
			values = items(values[0])
		}
		if len(values) == 0 {
			return types.NewErr("an empty list has no least or greatest item")
		}
		best := values[0]
		for _, v := range values {
			if toDecimal(v) == nil {
				return types.WrapErr(mismatch("find the least or greatest", v))
			}
			if toDecimal(v).Cmp(toDecimal(best)) == direction {
				best = v
			}
		}
		return best
	}
}

// sortBy orders a list by a parallel list of keys, which may mix whole numbers and fractions.
func sortBy(list, keys ref.Val) ref.Val {
	if _, ok := list.(traits.Lister); !ok {
		return types.WrapErr(mismatch("sort", list))
	}
	values := items(list)
	by := items(keys)
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	var failure error
	slices.SortStableFunc(order, func(i, j int) int {
		c, err := compare(by[i], by[j])
		failure = cmp.Or(failure, err)
		return c
	})
	if failure != nil {
		return types.WrapErr(failure)
	}
	sorted := make([]ref.Val, len(order))
	for i, from := range order {
		sorted[i] = values[from]
	}
	return types.NewRefValList(nested{}, sorted)
}

func items(list ref.Val) (values []ref.Val) {
	for it := list.(traits.Iterable).Iterator(); it.HasNext() == types.True; {
		values = append(values, it.Next())
	}
	return values
}
