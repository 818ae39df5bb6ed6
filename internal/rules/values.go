package rules

import (
	"encoding/json"
	"iter"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"google.golang.org/protobuf/types/known/structpb"
)

// A lazy value is worked out when a rule first reads it.
type lazy struct {
	compute func() any
	value   any
}

func (l *lazy) get() any {
	if l.compute != nil {
		l.value = l.compute()
		l.compute = nil
	}
	return l.value
}

// reader adapts a value that a rule reads.
type reader struct{}

func (reader) NativeToValue(value any) ref.Val { return readable(nested{}.NativeToValue(value)) }

// nested adapts the items of lists and maps. It never returns an error, because CEL's
// comparison of two lists takes an error in one of them for a match.
type nested struct{}

func (n nested) NativeToValue(value any) ref.Val {
	switch v := value.(type) {
	case ref.Val:
		return v
	case string:
		return types.String(v)
	case json.Number:
		return parseNumber(string(v))
	case float64:
		return fromFloat(v)
	case map[string]any:
		return types.NewMap(n, v)
	case []any:
		return types.NewList(n, v)
	case *structpb.Struct:
		return types.NewMap(n, v.AsMap())
	case *pastMessage:
		return types.NewMap(n, v.get())
	case *lazy:
		return n.NativeToValue(v.get())
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// eachOf yields the items of a list, or else the value itself.
func eachOf(value ref.Val) iter.Seq[ref.Val] {
	return func(yield func(ref.Val) bool) {
		list, ok := value.(traits.Lister)
		if !ok {
			yield(value)
			return
		}
		for it := list.Iterator(); it.HasNext() == types.True; {
			if !yield(it.Next()) {
				return
			}
		}
	}
}

// scalarText returns a text as it is, and a number in plain decimal.
func scalarText(value ref.Val) (string, bool) {
	if d := toDecimal(value); d != nil {
		return d.Text('f'), true
	}
	text, ok := value.(types.String)
	return string(text), ok
}
