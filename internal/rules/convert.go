package rules

import (
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/cockroachdb/apd/v3"
)

func toNumber(v ref.Val) ref.Val {
	if s, ok := v.(types.String); ok {
		return readable(parseNumber(string(s)))
	}
	if !isNumber(v) {
		return types.WrapErr(mismatch("make a number of", v))
	}
	return readable(v)
}

var truncate = numeric("int", toWhole(apd.RoundDown))

func toInteger(v ref.Val) ref.Val {
	if isNumber(v) {
		return truncate(v)
	}
	return v.ConvertToType(types.IntType)
}

func toUnsigned(v ref.Val) ref.Val {
	v = toNumber(v)
	if types.IsError(v) {
		return v
	}
	if toDecimal(v).Sign() < 0 {
		return types.NewErr("uint: the number is negative")
	}
	return truncate(v)
}

// toText writes a number in plain decimal, where CEL would use an exponent.
func toText(v ref.Val) ref.Val {
	if d := toDecimal(v); d != nil {
		return types.String(d.Text('f'))
	}
	return v.ConvertToType(types.StringType)
}
