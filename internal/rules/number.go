package rules

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"github.com/cockroachdb/apd/v3"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// Every number has exactly one representation, so that CEL's own ==, `in`, sets and indexing
// compare by value:
//
//	types.Int     a whole number that fits
//	types.Uint    a larger whole number that fits
//	types.Double  a fraction that is the shortest decimal form of that float
//	*decimal      any other
//
// The type checker knows them all as `int`.

var errTooLarge = errors.New("a whole number does not fit in 64 bits")

// parseNumber reads a decimal number exactly.
func parseNumber(text string) ref.Val {
	if !strings.Contains(text, ".") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return types.Int(n)
		}
	} else if len(text) <= exactDigits && strings.Trim(text, "-.0123456789") == "" {
		if f, err := strconv.ParseFloat(text, 64); err == nil && f != math.Trunc(f) {
			return types.Double(f)
		}
	}
	return parseDecimal(text)
}

// A fraction of up to exactDigits is the shortest form of its float.
const exactDigits = 15

func parseDecimal(text string) ref.Val {
	var d apd.Decimal
	if !schema.Tractable(text) {
		return &decimal{value: apd.Decimal{Form: apd.Infinite, Negative: text[0] == '-'}, tooLarge: true}
	}
	if _, _, err := d.SetString(text); err != nil || d.Form != apd.Finite {
		return types.NewErr("a text is not a number")
	}
	return fromDecimal(&d)
}

func fromFloat(f float64) ref.Val {
	return parseNumber(strconv.FormatFloat(f, 'g', -1, 64))
}

func fromDecimal(d *apd.Decimal) ref.Val {
	var v decimal
	v.value.Reduce(d)
	if v.value.Exponent >= 0 {
		if n, err := v.value.Int64(); err == nil {
			return types.Int(n)
		}
		if n, err := strconv.ParseUint(v.value.Text('f'), 10, 64); err == nil {
			return types.Uint(n)
		}
		v.tooLarge = true
		return &v
	}
	if f, err := v.value.Float64(); err == nil {
		var back apd.Decimal
		if _, err := back.SetFloat64(f); err == nil && back.Cmp(&v.value) == 0 {
			return types.Double(f)
		}
	}
	return &v
}

// readable turns a number that rules may not read into an error.
func readable(v ref.Val) ref.Val {
	if d, ok := v.(*decimal); ok && d.tooLarge {
		return types.WrapErr(errTooLarge)
	}
	return v
}

// toDecimal returns nil for anything but a readable number.
func toDecimal(v ref.Val) *apd.Decimal {
	switch v := v.(type) {
	case types.Int:
		return apd.New(int64(v), 0)
	case types.Uint:
		return apd.NewWithBigInt(new(apd.BigInt).SetUint64(uint64(v)), 0)
	case types.Double:
		if d, err := new(apd.Decimal).SetFloat64(float64(v)); err == nil && d.Form == apd.Finite {
			return d
		}
	case *decimal:
		if !v.tooLarge {
			return &v.value
		}
	}
	return nil
}

// asFloat returns NaN for anything but an Int or a finite Double.
func asFloat(v ref.Val) float64 {
	switch v := v.(type) {
	case types.Int:
		return float64(v)
	case types.Double:
		if !math.IsInf(float64(v), 0) {
			return float64(v)
		}
	}
	return math.NaN()
}

// A decimal is a number that neither an integer nor a float can stand for.
type decimal struct {
	value    apd.Decimal
	tooLarge bool // it can sit in a list or a map, but reading it is an error
}

func (d *decimal) Type() ref.Type { return types.DoubleType }

func (d *decimal) Value() any {
	f, err := d.value.Float64()
	if err != nil {
		return math.NaN()
	}
	return f
}

func (d *decimal) Equal(other ref.Val) ref.Val {
	o, ok := other.(*decimal)
	return types.Bool(ok && d.value.Cmp(&o.value) == 0)
}

func (d *decimal) Negate() ref.Val { return fromDecimal(new(apd.Decimal).Neg(&d.value)) }

func (d *decimal) ConvertToType(t ref.Type) ref.Val {
	if t == types.TypeType {
		return types.DoubleType
	}
	return types.NewErr("a number cannot become a %s", t.TypeName())
}

func (d *decimal) ConvertToNative(t reflect.Type) (any, error) {
	return nil, fmt.Errorf("a number cannot become a %v", t)
}
