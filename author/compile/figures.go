package compile

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	figure    = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)
	celNumber = regexp.MustCompile(`\d+(?:\.\d+)?`)
	// A figure before one of these words may be restated in another unit, by one of its factors.
	units = map[*regexp.Regexp][]int64{
		regexp.MustCompile(`(?i)^[ -]?(sec|min|hour|h\b|day|d\b|week|month|year)`): {7, 24, 30, 60, 168, 365, 720, 1440, 3600, 8760, 86400},
		regexp.MustCompile(`(?i)^ ?(%|per ?cent|cent)`):                            {100},
		regexp.MustCompile(`(?i)^ ?(k|thousand|m|g|t)(i?b|illion)?\b`):             {1000, 1024, 1000000, 1 << 20, 1000000000, 1 << 30},
	}
	afternoon = regexp.MustCompile(`(?i)^(:\d\d)? ?p\.?m\b`)
)

// checkFigures catches a rule that quotes more than it does: each number among the compiled words
// must stand in a rule or limit. If one does not, that word is not accounted for.
func (p *plan) checkFigures() {
	text := p.Source.Judge
	for _, span := range figure.FindAllStringIndex(text, -1) {
		w := &p.words[slices.IndexFunc(p.words, func(w word) bool { return w.end > span[0] })]
		wanted := readings(text[span[0]:span[1]], text[span[1]:])
		// A zero is as often "none", or the minutes of an hour, as a number.
		if !w.compiled || w.judged || wanted[0].Sign() == 0 {
			continue
		}
		if !slices.ContainsFunc(p.parts, func(x part) bool { return x.Judge == "" && x.start <= w.start && w.start < x.end && x.states(wanted) }) {
			w.compiled = false
			p.faults = append(p.faults, fmt.Sprintf("the text says %s, and the rule or total for that clause does not have this number", text[span[0]:span[1]]))
		}
	}
}

// readings returns the numbers by which a rule could state a figure, the figure itself first.
func readings(written, after string) []*big.Rat {
	n := decimal(strings.ReplaceAll(written, ",", ""))
	// In much of the world 1.000 is a thousand.
	all := []*big.Rat{n, decimal(strings.ReplaceAll(strings.ReplaceAll(written, ",", ""), ".", ""))}
	if _, fraction, _ := strings.Cut(written, "."); len(fraction) != 3 {
		all = all[:1]
	}
	if afternoon.MatchString(after) {
		all = append(all, new(big.Rat).Add(n, big.NewRat(12, 1)))
	}
	for unit, factors := range units {
		if unit.MatchString(after) {
			for _, factor := range factors {
				all = append(all, new(big.Rat).Mul(n, big.NewRat(factor, 1)), new(big.Rat).Mul(n, big.NewRat(1, factor)))
			}
		}
	}
	return all
}

// decimal takes digits with an optional fraction.
func decimal(digits string) *big.Rat {
	n, _ := new(big.Rat).SetString(digits)
	return n
}

func (x part) states(wanted []*big.Rat) bool {
	source := strings.Join([]string{x.When, x.Require, x.Limit.GetSum(), x.Limit.GetMax(), x.Limit.GetPer()}, " ")
	if window := x.Limit.GetWindow(); window != nil {
		source += fmt.Sprint(" ", int64(window.AsDuration()/time.Minute), " ", int64(window.AsDuration()/time.Hour))
	}
	return slices.ContainsFunc(celNumber.FindAllString(source, -1), func(stated string) bool {
		return slices.ContainsFunc(wanted, func(n *big.Rat) bool { return n.Cmp(decimal(stated)) == 0 })
	})
}
