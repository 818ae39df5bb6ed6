package rules

import (
	"cmp"
	"errors"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/provenance"
)

func init() {
	for name, run := range map[string]func(input) ref.Val{
		"from_user":  func(in input) ref.Val { return holdsOfAll(in, (*provenance.Index).FromUser, unquoted) },
		"trusted":    func(in input) ref.Val { return holdsOfAll(in, (*provenance.Index).Trusted, unquoted) },
		"planted":    func(in input) ref.Val { return holdsOfAny(in, (*provenance.Index).Planted, unquoted) },
		"known":      func(in input) ref.Val { return holdsOfAll(in, assuming(in, (*provenance.Index).Known), quoted) },
		"dictated":   func(in input) ref.Val { return holdsOfAny(in, assuming(in, (*provenance.Index).Dictated), quoted) },
		"listed":     func(in input) ref.Val { return holdsOfAll(in, assuming(in, (*provenance.Index).Listed), untold) },
		"user_asked": func(in input) ref.Val { return holdsOfAny(in, (*provenance.Index).UserAsked, untold) },
	} {
		declare(function{
			name: name, params: []*cel.Type{cel.DynType}, result: cel.BoolType, cost: costOfSizes,
			run:    func(in input) (any, error) { return run(in), nil },
			Traits: Traits{ReadsHistory: true, ReadsTrustedFields: name != "from_user" && name != "user_asked"},
		})
	}
}

// A question is one that provenance answers about a value.
type question func(*provenance.Index, *provenance.Search, string) (provenance.Answer, error)

// assuming gives a question the policy's assumptions.
func assuming(in input, q func(*provenance.Index, *provenance.Search, *v1.Assumptions, provenance.Value) (provenance.Answer, error)) question {
	return func(x *provenance.Index, s *provenance.Search, text string) (provenance.Answer, error) {
		return q(x, s, in.scope.env.assume, valueOf(text))
	}
}

// A telling is what a finding says of the value that decided a function.
type telling int

const (
	untold   telling = iota
	unquoted         // where it came from
	quoted           // the value too, to people
)

func (s *Scope) note(t telling, item ref.Val, answer provenance.Answer) {
	d := doubt{Answer: answer}
	if t == quoted {
		d.shown, _ = scalarText(item)
	}
	if t != untold {
		s.doubted = cmp.Or(s.doubted, d)
	}
}

// holdsOfAll reports whether the answer is yes for a value, or for every item of a list.
func holdsOfAll(in input, q question, t telling) ref.Val {
	for item := range eachOf(in.args[0]) {
		if item == types.NullValue {
			return types.False
		}
		answer, err := ask(in, q, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if !answer.Yes {
			in.scope.note(t, item, answer)
			return types.False
		}
	}
	return types.True
}

// holdsOfAny reports whether the answer is yes for a value, or for any item of a list.
func holdsOfAny(in input, q question, t telling) ref.Val {
	for item := range eachOf(in.args[0]) {
		if item == types.NullValue {
			continue
		}
		answer, err := ask(in, q, item)
		if err != nil {
			return types.WrapErr(err)
		}
		if answer.Yes {
			in.scope.note(t, item, answer)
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
