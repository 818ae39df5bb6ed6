package compile

import (
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/interlock-pdp/interlock/internal/author/internal/logic"
)

var (
	figurePattern = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)
	spanUnit      = regexp.MustCompile(`(?i)^[ -]?(sec|min|hour|h\b|day|d\b|week)`)
	spans         = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}
	// A figure before one of these words may be restated in another unit.
	scales = map[*regexp.Regexp][]*big.Rat{
		regexp.MustCompile(`(?i)^ ?(%|per ?cent|cent)`):                {big.NewRat(1, 100)},
		regexp.MustCompile(`(?i)^ ?(k|thousand|m|g|t)(i?b|illion)?\b`): {big.NewRat(1e3, 1), big.NewRat(1<<10, 1), big.NewRat(1e6, 1), big.NewRat(1<<20, 1), big.NewRat(1e9, 1), big.NewRat(1<<30, 1)},
	}
	afternoon = regexp.MustCompile(`(?i)^(:\d\d)? ?p\.?m\b`)
)

// A figure is a number in the text.
type figure struct {
	written string
	end     int
	// readings are the numbers by which a rule could state it, and seconds is its length if it is a span of time.
	readings []*big.Rat
	seconds  *big.Rat
	// foreign means that the text names no unit of time in English, so any figure may be a span.
	foreign bool
}

func figuresOf(text string) (all []figure) {
	for _, at := range figurePattern.FindAllStringIndex(text, -1) {
		f := figure{written: text[at[0]:at[1]], end: at[1]}
		after := text[at[1]:]
		digits := strings.ReplaceAll(f.written, ",", "")
		n := decimal(digits)
		f.readings = []*big.Rat{n}
		// In much of the world 1.000 is a thousand.
		if whole, fraction, _ := strings.Cut(digits, "."); len(fraction) == 3 {
			f.readings = append(f.readings, decimal(whole+fraction))
		}
		if afternoon.MatchString(after) {
			f.readings = append(f.readings, new(big.Rat).Add(n, big.NewRat(12, 1)))
		}
		if unit := spanUnit.FindStringSubmatch(after); unit != nil {
			f.seconds = new(big.Rat).Mul(n, inSeconds(spans[strings.ToLower(unit[1][:1])]))
			for _, span := range spans {
				f.readings = append(f.readings, new(big.Rat).Quo(f.seconds, inSeconds(span)))
			}
		}
		for unit, factors := range scales {
			for _, factor := range factors {
				if unit.MatchString(after) {
					f.readings = append(f.readings, new(big.Rat).Mul(n, factor))
				}
			}
		}
		all = append(all, f)
	}
	foreign := !slices.ContainsFunc(all, func(f figure) bool { return f.seconds != nil })
	for i := range all {
		all[i].foreign = foreign
	}
	return all
}

// decimal takes digits with an optional fraction.
func decimal(digits string) *big.Rat {
	n, _ := new(big.Rat).SetString(digits)
	return n
}

func inSeconds(d time.Duration) *big.Rat { return big.NewRat(int64(d), int64(time.Second)) }

func (f figure) is(n *big.Rat) bool {
	return slices.ContainsFunc(f.readings, func(reading *big.Rat) bool { return reading.Cmp(n) == 0 })
}

func (f figure) lasts(d time.Duration) bool {
	if f.seconds != nil {
		return f.seconds.Cmp(inSeconds(d)) == 0
	}
	return f.foreign && slices.ContainsFunc(slices.Collect(maps.Values(spans)), func(unit time.Duration) bool { return d%unit == 0 && f.is(big.NewRat(int64(d/unit), 1)) })
}

// checkFigures catches a rule that quotes more than it does: each number among the compiled words
// must stand in the rule or limit that quotes it. If one does not, that word is not accounted for.
func (p *plan) checkFigures() {
	for _, f := range figuresOf(p.Source.Judge) {
		w := &p.words[slices.IndexFunc(p.words, func(w word) bool { return w.end >= f.end })]
		// A zero is as often "none", or the minutes of an hour, as a number.
		if !w.compiled || w.judged || f.readings[0].Sign() == 0 {
			continue
		}
		if !slices.ContainsFunc(p.parts, func(x part) bool { return x.Judge == "" && x.start <= w.start && w.start < x.end && x.states(f) }) {
			w.compiled = false
			p.faults = append(p.faults, fmt.Sprintf("the text says %s, and the rule or total for that clause does not have this number", f.written))
		}
	}
}

func (x part) states(f figure) bool {
	if window := x.Limit.GetWindow(); window != nil && f.lasts(window.AsDuration()) {
		return true
	}
	for _, source := range []string{x.When, x.Require, x.Limit.GetSum(), x.Limit.GetMax(), x.Limit.GetPer()} {
		for _, c := range logic.Constants(source) {
			span, notSpan := time.ParseDuration(strings.Trim(c.Text, `"`))
			switch {
			case c.Number != nil && f.is(new(big.Rat).Abs(c.Number)), notSpan == nil && f.lasts(span):
				return true
			case notSpan != nil && slices.ContainsFunc(figuresOf(c.Text), func(inner figure) bool { return f.is(inner.readings[0]) }):
				return true
			}
		}
	}
	return false
}

// strayNumber returns a number of a CEL expression that the text does not have, or "".
func strayNumber(source, text string) string {
	figures := figuresOf(text)
	for _, c := range logic.Constants(source) {
		if c.Number != nil && !slices.ContainsFunc(figures, func(f figure) bool { return f.is(c.Number) }) {
			return string(number(c.Number))
		}
	}
	return ""
}
