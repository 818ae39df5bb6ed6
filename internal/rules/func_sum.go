package rules

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

func init() {
	declare(function{
		name: "sum", params: []*cel.Type{cel.ListType(number)}, result: number, cost: costOfSizes,
		run: func(in input) (any, error) { return sum(in.args[0]), nil },
	})
}

func sum(list ref.Val) ref.Val {
	if list.Type() != types.ListType {
		return types.WrapErr(mismatch("sum", list))
	}
	var total ref.Val = types.IntZero
	for _, item := range items(list) {
		total = calculate("sum", exact.Add, total, item)
		if types.IsError(total) {
			break
		}
	}
	return total
}
