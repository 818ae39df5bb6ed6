// Package spelling finds the name that a misspelt one was meant to be.
package spelling

import (
	"fmt"
	"strings"
)

// maxName keeps the comparison cheap; nobody mistypes a longer name by hand.
const maxName = 128

// Hint returns `; did you mean "x"?`, or "" if no candidate is near.
func Hint(name string, candidates []string) string {
	if meant := Nearest(name, candidates); meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	return ""
}

// Nearest returns the first of the closest candidates, or "" if none is within a slip of name.
// Letter case and the difference between `-` and `_` cost nothing.
func Nearest(name string, candidates []string) string {
	if len(name) > maxName {
		return ""
	}
	typed := plain(name)
	best, allowed := "", min(2, len(typed)/3)
	for _, candidate := range candidates {
		if candidate == name || len(candidate) > maxName {
			continue
		}
		known := plain(candidate)
		if max(len(typed)-len(known), len(known)-len(typed)) > allowed {
			continue
		}
		if d := distance(typed, known); d <= allowed {
			best, allowed = candidate, d-1
		}
	}
	return best
}

func plain(name string) []rune { return []rune(strings.ReplaceAll(strings.ToLower(name), "-", "_")) }

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
