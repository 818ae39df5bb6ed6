package guard

import (
	"strings"
	"unicode"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Any finds what any of these finders does.
func Any(finders ...Finder) Finder {
	return func(text, label string) (hits []Hit) {
		for _, find := range finders {
			hits = append(hits, find(text, label)...)
		}
		return hits
	}
}

// Secrets gathers those of one record. A password is often found by the name before it, and is
// as secret where another message repeats it bare.
type Secrets struct{ values []string }

// Noting returns a finder like find that notes each secret.
func (s *Secrets) Noting(find Finder) Finder {
	secret := kindHits[v1.DataKind_DATA_KIND_SECRET]
	return func(text, label string) []Hit {
		hits := find(text, label)
		for _, h := range hits {
			if value := text[h.Start:h.End]; h.What == secret.What && isDistinctive(value) {
				s.values = append(s.values, value)
			}
		}
		return hits
	}
}

// isDistinctive is false of what may as well be an ordinary word, or a small number.
func isDistinctive(value string) bool {
	const shortest, longestWord = 6, 12
	isWord := len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(value) >= shortest && !isWord
}

// Repeats finds the secrets that were noted, wherever they stand. It is nil if there were none.
func (s *Secrets) Repeats() Finder {
	if len(s.values) == 0 {
		return nil
	}
	secret := kindHits[v1.DataKind_DATA_KIND_SECRET]
	return NewPhrases(s.values).Finder(secret.What, secret.With)
}
