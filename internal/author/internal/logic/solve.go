package logic

import (
	"math/big"
	"slices"
)

// A Solver decides formulas within an allowance of steps, which all its questions share.
type Solver struct {
	Steps int

	chosen map[string]Constant
}

// Impossible reports whether no values make all the parts hold. Once the steps are spent, it says no.
func (s *Solver) Impossible(parts ...*Formula) bool {
	f := And(parts...)
	if s.Spent() {
		return false
	}
	tests := f.Tests()
	s.Steps -= 4 * len(tests)
	s.chosen = map[string]Constant{}
	return s.refute(f, candidates(tests)) && !s.Spent()
}

// Spent reports whether some answer may have been no for want of steps.
func (s *Solver) Spent() bool { return s.Steps <= 0 }

// refute tries each candidate for a value on which f still depends.
func (s *Solver) refute(f *Formula, options map[string][]Constant) bool {
	holds, open := s.evaluate(f)
	if open == nil || s.Spent() {
		return !holds
	}
	defer delete(s.chosen, open.Value)
	for _, s.chosen[open.Value] = range options[open.Value] {
		if !s.refute(f, options) {
			return false
		}
	}
	return true
}

// evaluate returns the truth of f, or else a test that is still open.
func (s *Solver) evaluate(f *Formula) (holds bool, open *Test) {
	s.Steps--
	if s.Spent() {
		return false, nil
	}
	if f.Test != nil {
		value, ok := s.chosen[f.Test.Value]
		if !ok {
			return false, f.Test
		}
		return f.Test.of(value), nil
	}
	for _, part := range f.parts {
		holds, partOpen := s.evaluate(part)
		if partOpen == nil && !holds {
			return f.negated, nil
		}
		if open == nil {
			open = partOpen
		}
	}
	return !f.negated, open
}

func (t *Test) of(value Constant) bool {
	if value.Number != nil && t.Constant.Number != nil {
		return t.Holds[1+value.Number.Cmp(t.Constant.Number)]
	}
	if value.Number == nil && t.Constant.Number == nil && value.Text == t.Constant.Text {
		return t.Holds[1]
	}
	return t.Holds[0] && t.Holds[2]
}

// candidates returns, for each value, one stand-in for each class of values that the tests tell apart.
func candidates(tests []*Test) map[string][]Constant {
	options := map[string][]Constant{}
	numbers := map[string][]*big.Rat{}
	for _, t := range tests {
		if t.Constant.Number != nil {
			numbers[t.Value] = append(numbers[t.Value], t.Constant.Number)
		} else {
			options[t.Value] = append(options[t.Value], t.Constant)
		}
	}
	for value := range options {
		options[value] = append(options[value], Constant{Text: "anything else"})
	}
	one := big.NewRat(1, 1)
	half := big.NewRat(1, 2)
	for value, points := range numbers {
		slices.SortFunc(points, (*big.Rat).Cmp)
		options[value] = append(options[value], Constant{Number: new(big.Rat).Sub(points[0], one)})
		for i, point := range points {
			above := new(big.Rat).Add(point, one)
			if i+1 < len(points) {
				above.Mul(above.Add(point, points[i+1]), half)
			}
			options[value] = append(options[value], Constant{Number: point}, Constant{Number: above})
		}
	}
	return options
}
