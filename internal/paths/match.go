package paths

import (
	"slices"
	"strings"
	"unicode"
)

// Globs name the files that a rule guards, with all that is in them. One that is relative may start at any folder, and one
// that starts with ! takes back what another has matched from the same folder.
type Globs struct{ guarded, excepted []glob }

type glob struct {
	names      []string
	isAbsolute bool
}

// NewGlobs takes patterns with / between folders.
func NewGlobs(patterns []string) (g Globs) {
	for _, pattern := range patterns {
		pattern, isException := strings.CutPrefix(pattern, "!")
		one := glob{namesOf(pattern), IsAbsolute(pattern)}
		if isException {
			g.excepted = append(g.excepted, one)
		} else if len(one.names) > 0 {
			g.guarded = append(g.guarded, one)
		}
	}
	return g
}

func namesOf(pattern string) []string {
	return strings.FieldsFunc(strings.ToLower(pattern), func(r rune) bool { return r == '/' || r == '\\' })
}

// MayMatch reports whether a resolved pattern singles out a guarded file, in any letter case. So .en? matches .env,
// but a wildcard alone, as in src/* or test_*, does not.
func (g Globs) MayMatch(pattern string) bool {
	names := namesOf(pattern)
	for _, guarded := range g.guarded {
		if guarded.isAbsolute && !IsAbsolute(pattern) {
			return true // Nobody knows where it is.
		}
		for start := range names {
			if guarded.isAbsolute && start > 0 {
				break
			}
			isExcepted := func(e glob) bool { return e.isAbsolute == guarded.isAbsolute && e.covers(names[start:]) }
			if guarded.isSingledOut(names[start:]) && !slices.ContainsFunc(g.excepted, isExcepted) {
				return true
			}
		}
	}
	return false
}

// isSingledOut reports whether some names may begin with the glob's, and tell its last from others.
func (g glob) isSingledOut(names []string) bool {
	// reached has the numbers of the glob's names that those so far may have matched.
	reached := []int{0}
	for _, name := range names {
		var next []int
		for i := 0; i < len(reached); i++ {
			at := reached[i]
			isLast := at == len(g.names)-1
			switch {
			case g.names[at] == "**" && isLast:
				return true
			case g.names[at] == "**", name == "**":
				if next = append(next, at); !isLast && !slices.Contains(reached, at+1) {
					reached = append(reached, at+1)
				}
			case isLast && meet(name, g.names[at]) == singled:
				return true
			case !isLast && meet(name, g.names[at]) != apart:
				next = append(next, at+1)
			}
		}
		slices.Sort(next)
		if reached = slices.Compact(next); len(reached) == 0 {
			break
		}
	}
	return false
}

// covers reports whether some names surely begin with the glob's.
func (g glob) covers(names []string) bool {
	if len(names) < len(g.names) {
		return false
	}
	for i, wanted := range g.names {
		if _, isName := Name(names[i]); !isName || meet(names[i], wanted) == apart {
			return false
		}
	}
	return true
}

// A meeting is how two patterns of one name stand.
type meeting uint8

const (
	// apart means that no name matches both.
	apart meeting = iota
	// byWildcard means that one does, but only through a wildcard of the first.
	byWildcard
	singled
)

// A token matches one character, or with isStar any run of them.
type token struct {
	isStar, isAny bool
	// class is what stood in brackets, if not one character.
	class string
	char  rune
}

func tokensOf(pattern string) (tokens []token) {
	chars, lastBracket := []rune(pattern), -1
	for i, c := range chars {
		if c == ']' {
			lastBracket = i
		}
	}
	for i := 0; i < len(chars); i++ {
		t := token{char: chars[i], isStar: chars[i] == '*', isAny: chars[i] == '?'}
		if chars[i] == '[' && i+2 <= lastBracket {
			end := i + 2 + slices.Index(chars[i+2:], ']')
			if chars[end-1] == ':' && end+1 < len(chars) && chars[end+1] == ']' {
				end++
			}
			if t.class, t.char = string(chars[i+1:end]), chars[i+1]; end == i+2 {
				t.class = ""
			}
			i = end
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (t token) isWildcard() bool { return t.isStar || t.isAny }

// takes is true whenever it is not sure, as for a class that is negated or named.
func (t token) takes(c rune) bool {
	switch {
	case t.isWildcard(), strings.HasPrefix(t.class, "!"), strings.HasPrefix(t.class, "^"), strings.Contains(t.class, "[:"):
		return true
	case t.class == "":
		return t.char == c
	}
	class := []rune(t.class)
	for i, member := range class {
		if member == c || member == '-' && 0 < i && i+1 < len(class) && class[i-1] <= c && c <= class[i+1] {
			return true
		}
	}
	return false
}

func (t token) meets(other token) bool {
	if other.isWildcard() || other.class != "" {
		return t.isWildcard() || t.class != "" || other.takes(t.char)
	}
	return t.takes(other.char)
}

// telling marks the characters by which a guarded name is known: those before its ending, or else those of the ending.
func telling(guarded []token) []bool {
	marks, hasStem := make([]bool, len(guarded)), false
	for i, t := range guarded {
		isDot := t.char == '.' && i > 0
		if isDot && hasStem {
			break
		}
		marks[i] = !t.isWildcard() && !isDot
		hasStem = hasStem || marks[i] && (unicode.IsLetter(t.char) || unicode.IsDigit(t.char))
	}
	return marks
}

// meet takes the pattern of a call's name, and that of a guarded one.
func meet(name, guarded string) meeting {
	if !strings.ContainsAny(name, "*?[") {
		if prefix, suffix, hasStar := strings.Cut(guarded, "*"); !strings.ContainsAny(prefix+suffix, "*?[") { // Most are so.
			if name == guarded || hasStar && len(name) >= len(guarded)-1 && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) {
				return singled
			}
			return apart
		}
	}
	a, b := tokensOf(name), tokensOf(guarded)
	tells := telling(b)
	// row has, for each start of b, the best meeting with the start of a so far.
	row, next := make([]meeting, len(b)+1), make([]meeting, len(b)+1)
	row[0] = byWildcard
	if !slices.Contains(tells, true) {
		row[0] = singled
	}
	for i := 0; ; i++ {
		for j := range b {
			if b[j].isStar || i < len(a) && a[i].isStar {
				row[j+1] = max(row[j+1], row[j])
			}
		}
		if i == len(a) {
			return row[len(b)]
		}
		clear(next)
		for j, so := range row {
			switch {
			case so == apart:
			case a[i].isStar, j < len(b) && b[j].isStar:
				next[j] = max(next[j], so)
			case j < len(b) && a[i].meets(b[j]) && tells[j] && !a[i].isAny:
				next[j+1] = singled
			case j < len(b) && a[i].meets(b[j]):
				next[j+1] = max(next[j+1], so)
			}
		}
		row, next = next, row
	}
}
