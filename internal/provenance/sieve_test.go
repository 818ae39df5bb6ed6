package provenance

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheSieveHidesNoPlaceWhereAValueStands(t *testing.T) {
	parts := rapid.SampledFrom([]string{"a", "b", "ab", "7", "é", ".", "@", "-", " ", " ", ",", "\u200b", "\ufe0f", "数", "量", "ー"})
	text := rapid.Map(rapid.SliceOfN(parts, 1, 12), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		var c corpus
		var texts []string
		for n := range 8 { // Each text stands across the end of a block, or near it.
			padding := blockBytes - c.text.Len()%blockBytes - rapid.IntRange(0, 12).Draw(t, "overlap") + blockBytes
			texts = append(texts, strings.Repeat("!", padding)+text.Draw(t, "text"))
			c.text.WriteString(texts[n] + separator)
			c.owners, c.ends = append(c.owners, n), append(c.ends, c.text.Len())

			runes := []rune(strings.TrimLeft(rapid.SampledFrom(texts).Draw(t, "source"), "!"))
			from := rapid.IntRange(0, len(runes)-1).Draw(t, "from")
			value := string(runes[from:rapid.IntRange(from+1, len(runes)).Draw(t, "to")])
			var want []int
			for owner, text := range texts {
				if new(Search).stands(value, text) {
					want = append(want, owner)
				}
			}
			if got := c.holders(&Search{}, value); !slices.Equal(got, want) {
				t.Fatalf("%q stands in %v, and was found in %v", value, want, got)
			}
		}
		if c.sieve.covered == 0 {
			t.Fatal("no sieve was made")
		}
	})
}
