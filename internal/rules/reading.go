package rules

import (
	"cmp"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// Servers disagree about a path such as /a%2Fb. To refuse every such link would stop ordinary calls, and to
// pick one reading would let some through. So a rule that meets one runs once for each reading, and must
// give the same result. A relative path in path_within is in no folder by one, and unknown by the other.

// either returns this Scope's reading of a text that has two. The second may be an error.
func (s *Scope) either(strict, lenient any) any {
	if s.isLenient {
		return lenient
	}
	if lenient != strict && s.lenient == nil {
		s.lenient = &Scope{env: s.env, facts: s.facts, isLenient: true, guessedCalls: s.guessedCalls}
	}
	return strict
}

// result runs an expression under each reading of its paths and of the past calls, until one gives
// final, which may be nil.
func (s *Scope) result(x *Expr, final ref.Val) (ref.Val, error) {
	value, err := s.underPaths(x, final)
	if err == nil && (final == nil || value != final) {
		return s.underGuesses(x, value, final)
	}
	advice := s.adviceOn(x)
	if err != nil && advice != "" {
		return nil, fmt.Errorf("%w. %s", err, advice)
	}
	s.advice = cmp.Or(advice, s.advice)
	return value, err
}

// underPaths runs an expression under each reading of its paths, unless the first gives final.
func (s *Scope) underPaths(x *Expr, final ref.Val) (ref.Val, error) {
	value, err := s.run(x)
	if err != nil || s.lenient == nil || final != nil && value == final {
		return value, err
	}
	s.lenient.search = s.search // The two runs share one search limit.
	other, err := s.lenient.run(x)
	s.search = s.lenient.search
	s.readHistory = s.readHistory || s.lenient.readHistory
	if err != nil {
		return nil, err
	}
	if value.Equal(other) != types.True {
		return nil, cmp.Or(s.disagreement, errPath)
	}
	return value, nil
}
