package policy

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchGlobAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringOfN(rapid.SampledFrom([]rune(`a*?é/[\*`)), 0, 6, -1).Draw(t, "pattern")
		expr := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		oracle := regexp.MustCompile("(?s)^" + expr + "$")
		name := rapid.OneOf(rapid.StringOfN(rapid.SampledFrom([]rune(`aé/[\`)), 0, 6, -1), rapid.StringMatching(expr)).Draw(t, "name")
		if got := MatchGlob(pattern, name); got != oracle.MatchString(name) {
			t.Fatalf("got %v", got)
		}
		if !IsGlob(pattern) && MatchGlob(pattern, name) != (pattern == name) {
			t.Fatal("a literal matched another name")
		}
	})
}

// A miss here would let a call past the constraint that names it.
func TestMatchGlobDoesNotGiveUpOnALongPattern(t *testing.T) {
	part := strings.Repeat("a", 250) + "b"
	if !MatchGlob("*"+part+"*", strings.Repeat("a", 5000)+part+"c") {
		t.Error("no match")
	}
}

func TestMatchGlobNeitherBacktracksNorAllocates(t *testing.T) {
	pattern, name := strings.Repeat("*a?", 200)+"b", strings.Repeat("a", 10_000)
	if allocs := testing.AllocsPerRun(1, func() {
		if MatchGlob(pattern, name) {
			t.Error("matched")
		}
	}); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}
