package rules

import (
	"cmp"
	"errors"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/provenance"
)

func init() {
	declare(function{
		name: "from_user", params: []*cel.Type{cel.DynType}, result: cel.BoolType, cost: costOfSizes,
		run:    func(in input) (any, error) { return allVouchedFor(in, (*provenance.Index).FromUser), nil },
		Traits: Traits{ReadsHistory: true},
	})
	declare(function{
		name: "trusted", params: []*cel.Type{cel.DynType}, result: cel.BoolType, cost: costOfSizes,
		run:    func(in input) (any, error) { return allVouchedFor(in, (*provenance.Index).Trusted), nil },
		Traits: Traits{ReadsHistory: true, ReadsTrustedFields: true},
	})
	declare(function{
		name: "planted", params: []*cel.Type{cel.DynType}, result: cel.BoolType, cost: costOfSizes,
		run:    func(in input) (any, error) { return anyPlanted(in), nil },
		Traits: Traits{ReadsHistory: true, ReadsTrustedFields: true},
	})
}

// A question is one that provenance answers about a value.
type question func(*provenance.Index, *provenance.Search, string) (provenance.Answer, error)

// allVouchedFor reports whether the answer is yes for a value, or for every item of a list.
func allVouchedFor(in input, q question) ref.Val {
	for item := range eachOf(in.args[0]) {
		if item == types.NullValue {
			return types.False
		}
		answer, err := ask(in, q, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if !answer.Yes {
			in.scope.doubted = cmp.Or(in.scope.doubted, answer.Sought)
			return types.False
		}
	}
	return types.True
}

// anyPlanted reports whether a value, or any item of a list, was copied from outsiders' text.
func anyPlanted(in input) ref.Val {
	for item := range eachOf(in.args[0]) {
		if item == types.NullValue {
			continue
		}
		answer, err := ask(in, (*provenance.Index).Planted, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if answer.Yes {
			in.scope.doubted = cmp.Or(in.scope.doubted, answer.Sought)
			return types.True
		}
	}
	return types.False
}

func ask(in input, q question, item ref.Val) (provenance.Answer, error) {
	text, ok := scalarText(item)
	if !ok {
		return provenance.Answer{}, mismatch("apply "+in.name+" to", item)
	}
	answer, err := q(in.scope.facts.Past.Index, &in.scope.search, text)
	if errors.Is(err, provenance.ErrSearchLimit) {
		return answer, errors.New(in.name + " would pass the cost limit")
	}
	return answer, err
}
