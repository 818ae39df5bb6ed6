package personal

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/interlock-pdp/interlock/internal/script"
)

const shortestPhone, longestPhone = 7, 15

// phones finds the phone numbers in groups that are nothing else. A number with a country code, or
// in a form that only phone numbers have, stands by itself. Any other needs a word that says what it is.
func (s *scan) phones(r *run, groups []group) {
	for len(groups) > 0 && s.wants(phone) && len(r.digitsOf(groups)) >= shortestPhone {
		n := s.phoneAt(r, groups)
		if n == 0 {
			n = nextPhone(r, groups)
		}
		groups = groups[n:]
	}
}

// nextPhone returns the next group at which a number may plainly start, as in "2030-01-31 555-010-0199".
func nextPhone(r *run, g []group) (n int) {
	for n = 1; n < len(g); n++ {
		if g[n].joint == ' ' && (g[n].bracketed || isAmerican(g[n:]) && g[n+2].joint != ' ' || n == 3 && isDate(r, g[:n])) {
			break
		}
	}
	return n
}

// phoneAt adds the number that the groups start with, and returns how many it has.
func (s *scan) phoneAt(r *run, groups []group) (n int) {
	start := groups[0].start
	if strings.HasSuffix(s.text[:start], "(+") {
		start -= 2
	} else if groups[0].bracketed {
		start--
	}
	if s.plusBefore(groups[0].start) {
		_, size := script.Before(s.text, groups[0].start)
		start = min(start, groups[0].start-size)
		n = international(r, groups, 0)
	} else if d := r.digitsOf(groups); d[0] == '0' && d[1] == '0' && len(groups) > 1 {
		n = international(r, groups, 2)
	}
	if n == 0 && isAmerican(groups) {
		n = 3
		if groups[0].len() == 1 {
			n = 4
		}
		if !groups[0].bracketed && s.hintBefore(start, 1) == otherHint {
			return 0
		}
	}
	if n == 0 && s.isLocal(r, groups, start) {
		n = len(groups)
	}
	if n == 0 {
		return 0
	}
	end := groups[n-1].end
	if groups[n-1].bracketed {
		end++
	}
	end = s.extension(end)
	if s.wordBefore(start) && !s.plusBefore(groups[0].start) || s.wordAfter(end) {
		return 0
	}
	s.add(phone, start, end)
	return n
}

func (s *scan) plusBefore(i int) bool {
	r, _ := script.Before(s.text, i)
	return r == '+' || r == '＋'
}

// international returns the most groups that make a number of a length that its country has.
// skip is the number of digits that stand for the plus.
func international(r *run, groups []group, skip int) (found int) {
	for n := 1; n <= len(groups) && groups[n-1].to-groups[0].from <= skip+longestPhone+1; n++ {
		digits := r.digitsOf(groups[:n])
		isDecimal := n == 2 && groups[1].joint == '.' && groups[0].len() > 3
		if len(digits) < skip+shortestPhone+1 || isDecimal || n < len(groups) && groups[n].joint != ' ' {
			continue
		}
		var country int32
		for i, d := range digits[skip:][:3] {
			country = country*10 + int32(d-'0')
			if phoneLengths[country] != 0 {
				if isWhole := skip+i < groups[0].len() || groups[0].len() == skip; isWhole && isPossible(country, digits[skip+i+1:]) {
					found = n
				}
				break
			}
		}
	}
	return found
}

// isPossible tries a leading zero both as a trunk prefix, as in +44 (0)20, and as a digit, as in +39 06.
func isPossible(country int32, digits []byte) bool {
	withoutZeros := len(bytes.TrimLeft(digits, "0"))
	return phoneLengths[country]&(1<<withoutZeros|1<<min(withoutZeros+1, len(digits))) != 0
}

// isAmerican reports whether the groups start with the form 555-010-0199, perhaps after a 1.
func isAmerican(g []group) bool {
	if len(g) > 3 && g[0].len() == 1 && g[1].joint != '/' {
		g = g[1:]
	}
	return len(g) >= 3 && g[0].len() == 3 && g[1].len() == 3 && g[2].len() == 4 && g[2].joint != '/' &&
		(g[0].bracketed || g[1].joint == g[2].joint || g[2].joint == '-') && (len(g) == 3 || g[3].joint == ' ')
}

// isLocal reports whether all the groups are one number without a country code.
func (s *scan) isLocal(r *run, groups []group, start int) bool {
	digits := r.digitsOf(groups)
	end := groups[len(groups)-1].end
	if len(digits) < shortestPhone || len(digits) > longestPhone || isDate(r, groups) || s.isAmount(groups, start, end) {
		return false
	}
	trunk := digits[0] == '0' && digits[1] != '0' && len(digits) >= 10 && len(digits) <= 12 && len(groups) >= 3
	areaCode := groups[0].bracketed && groups[0].len() <= 4 && len(digits) >= 8 && !isYear(r.digitsOf(groups[:1]))
	switch s.hintBefore(start, farHint) {
	case phoneHint:
		isRound := len(groups) == 1 && string(digits[len(digits)-4:]) == "0000" // More likely a quantity.
		return !isRound || s.hintBefore(start, 3) == phoneHint
	case otherHint:
		if s.hintBefore(start, 2) == otherHint {
			return false
		}
	default:
	}
	return trunk || areaCode || s.phoneLabelAfter(end)
}

// isDate reports whether the groups start with a date, or are a range of years.
func isDate(r *run, g []group) bool {
	part := func(i int) []byte { return r.digitsOf(g[i : i+1]) }
	if len(g) == 2 {
		return g[1].joint == '-' && isYear(part(0)) && isYear(part(1))
	}
	return len(g) >= 3 && g[1].joint == g[2].joint && g[1].joint != ' ' && g[1].len() <= 2 &&
		(isYear(part(0)) && g[2].len() <= 2 || g[0].len() <= 2 && isYear(part(2)))
}

func isYear(d []byte) bool { return len(d) == 4 && (string(d[:2]) == "19" || string(d[:2]) == "20") }

// isAmount reports whether the groups are a decimal number, a price, or part of a time or of a longer number.
func (s *scan) isAmount(g []group, start, end int) bool {
	before, _ := script.Before(s.text, start)
	after, _ := script.At(strings.TrimLeft(s.text[end:min(len(s.text), end+5)], " \u00a0"), 0)
	goesOn := end+1 < len(s.text) && (s.text[end] == ':' || s.text[end] == ',') && isDigit(s.text[end+1]) && while(s.text, end+1, isDigit) <= end+3
	return len(g) == 2 && g[1].joint == '.' && (g[0].len() != 3 || g[1].len() != 4) || goesOn || after == '%' || unicode.Is(unicode.Sc, before) || unicode.Is(unicode.Sc, after)
}

// extension returns the end of an extension at i, such as "x12" or " ext. 12", or else i.
func (s *scan) extension(i int) int {
	for _, word := range []string{"x", " x", " ext. ", " ext ", " ext.", ", ext. "} {
		if from := i + len(word); from < len(s.text) && isDigit(s.text[from]) && strings.EqualFold(s.text[i:from], word) {
			return while(s.text, from, isDigit)
		}
	}
	return i
}
