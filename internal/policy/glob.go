package policy

import (
	"strings"

	"github.com/tidwall/match"
)

// IsGlob reports whether pattern can match any name but itself.
func IsGlob(pattern string) bool {
	return strings.ContainsAny(pattern, "*?")
}

// MatchGlob reports whether the whole of name matches pattern, in which * stands for any run of
// characters, slashes and dots included, and ? for one character. Nothing else is special.
func MatchGlob(pattern, name string) bool {
	if name == "" {
		return strings.Trim(pattern, "*") == ""
	}
	// The library gives up after this many steps for each byte of the name. It finds any match within
	// them, which its default of 100 does not promise for a long pattern.
	steps := 2 * len(pattern)
	matched, _ := match.MatchLimit(name, strings.ReplaceAll(pattern, `\`, `\\`), steps)
	return matched
}
