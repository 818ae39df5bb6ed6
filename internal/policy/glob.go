package policy

import (
	"strings"
	"unicode/utf8"
)

// IsGlob reports whether pattern can match any name but itself.
func IsGlob(pattern string) bool {
	return strings.ContainsAny(pattern, "*?")
}

// MatchGlob reports whether the whole of name matches pattern, in which * stands for any run of
// characters, slashes and dots included, and ? for one character. Nothing else is special.
func MatchGlob(pattern, name string) bool {
	part, pattern, starred := strings.Cut(pattern, "*")
	name, ok := cutPrefix(name, part)
	if !ok || !starred {
		return ok && name == ""
	}
	// Between two stars the earliest match is never worse than a later one, so none is undone.
	for {
		part, pattern, starred = strings.Cut(pattern, "*")
		if !starred {
			return hasSuffix(name, part)
		}
		name, ok = cutThrough(name, part)
		if !ok {
			return false
		}
	}
}

// cutPrefix returns what follows part at the start of name. Here and below, part has no star.
func cutPrefix(name, part string) (string, bool) {
	for {
		literal, after, wild := strings.Cut(part, "?")
		rest, ok := strings.CutPrefix(name, literal)
		if !ok || !wild {
			return rest, ok
		}
		if rest == "" {
			return "", false
		}
		_, size := utf8.DecodeRuneInString(rest)
		name, part = rest[size:], after
	}
}

// cutThrough returns what follows the first match of part in name.
func cutThrough(name, part string) (string, bool) {
	if !strings.Contains(part, "?") {
		_, rest, ok := strings.Cut(name, part)
		return rest, ok
	}
	for i := range name {
		if rest, ok := cutPrefix(name[i:], part); ok {
			return rest, true
		}
	}
	return "", false
}

func hasSuffix(name, part string) bool {
	from := len(name)
	for range part {
		_, size := utf8.DecodeLastRuneInString(name[:from])
		from -= size
	}
	rest, ok := cutPrefix(name[from:], part)
	return ok && rest == ""
}
