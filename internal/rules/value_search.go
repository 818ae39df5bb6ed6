package rules

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/interlock-pdp/interlock/internal/schema"
)

// A comparison that has an outside fact on either side is rewritten, so that it goes through members.find or
// compareWithData however the rule has reshaped that fact. Each wrapping has a twin for mail addresses and hosts.
const (
	asData, equalsData, differsFromData, meetsData = "asData", "equalsData", "differsFromData", "meetsData"
	ofNames                                        = "OfNames"
)

func (f *frame) compareOutsideFacts(call ast.Expr, values []value) {
	c := comparison{call: call, function: call.AsCall().FunctionName()}
	if isOfSets := len(values) == 3 && call.AsCall().Target().AsIdent() == "sets"; isOfSets {
		c.function, values = "sets."+c.function, []value{itemOf(values[1]), itemOf(values[2])}
	}
	if len(values) != 2 || !values[0].isOutside && !values[1].isOutside {
		return
	}
	var twin string
	if slices.ContainsFunc(values, func(v value) bool { return v.shape == addressShape || v.shape == hostShape }) {
		twin = ofNames
	}
	switch c.function {
	case operators.In:
		f.wrapOperand(c, 1, asData+twin)
	case operators.Index, operators.OptIndex:
		if twin != "" {
			f.wrapOperand(c, 0, asData+twin)
		}
	case "sets.contains":
		f.wrapOperand(c, 0, asData+twin)
	case "sets.intersects":
		f.wrapOperand(c, wholeCall, meetsData+twin)
	case operators.Equals:
		f.wrapOperand(c, wholeCall, equalsData+twin)
	case operators.NotEquals:
		f.wrapOperand(c, wholeCall, differsFromData+twin)
	}
}

func dataFunctions() (options []cel.EnvOption) {
	for twin, areNames := range map[string]bool{"": false, ofNames: true} {
		for name, run := range map[string]func(a, b ref.Val) ref.Val{
			asData:          func(among, _ ref.Val) ref.Val { return searchable(among, areNames) },
			equalsData:      func(a, b ref.Val) ref.Val { return compareWithData(a, b, areNames) },
			differsFromData: func(a, b ref.Val) ref.Val { return negated(compareWithData(a, b, areNames)) },
			meetsData:       func(a, b ref.Val) ref.Val { return intersects(a, b, areNames) },
		} {
			options = append(options, runtimeOnly(name+twin, cel.SingletonBinaryBinding(run)))
		}
	}
	return options
}

func negated(v ref.Val) ref.Val {
	if holds, isBool := v.(types.Bool); isBool {
		return !holds
	}
	return v
}

func searchable(among ref.Val, areNames bool) ref.Val {
	switch among := among.(type) {
	case *dataList:
		view := *among
		view.isOfNames = areNames
		return &view
	case *dataObject:
		view := *among
		view.isOfNames = areNames
		return &view
	case traits.Lister:
		list := &dataList{Lister: among, members: unindexed(slices.Collect(eachOf(among)))}
		list.isOfNames = areNames
		return list
	}
	return among
}

func intersects(a, b ref.Val, areNames bool) ref.Val {
	_, isListA := a.(traits.Lister)
	_, isListB := b.(traits.Lister)
	if !isListA || !isListB {
		return types.WrapErr(mismatch("intersect", a, b))
	}
	if costOfIntersecting(b, a) < costOfIntersecting(a, b) {
		a, b = b, a
	}
	if costOfIntersecting(a, b) > costLimit {
		return types.NewErr("sets.intersects would pass the cost limit")
	}
	among := searchable(b, areNames).(*dataList)
	var result ref.Val = types.False
	for item := range eachOf(a) {
		switch has := among.Contains(item); {
		case has == types.True:
			return has
		case has != types.False:
			result = has
		}
	}
	return result
}

// costOfIntersecting is that of seeking each of a in b.
func costOfIntersecting(a, b ref.Val) uint64 {
	if isIndexed(b) {
		return length(a)
	}
	return length(a) * length(b)
}

// isIndexed reports whether any search of a list takes constant time.
func isIndexed(among ref.Val) bool {
	list, isData := among.(*dataList)
	return isData && list.index != nil && list.kinds&^(schema.String|schema.Number) == 0
}
