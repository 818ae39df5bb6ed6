package policy

import "strings"

// maxNameBytes is the longest name that Nearest compares. Nobody mistypes a longer one.
const maxNameBytes = 128

// Nearest returns the candidate that name is most likely a slip for, or "" if none is close.
// Letter case is ignored, and of equally close candidates the first wins.
func Nearest(name string, candidates []string) string {
	if name == "" || len(name) > maxNameBytes {
		return ""
	}
	typed := []rune(strings.ToLower(name))
	best, allowed := "", min(1+len(typed)/6, 3, len(typed)-1)
	for _, candidate := range candidates {
		if len(candidate) > maxNameBytes || allowed < 0 {
			continue
		}
		if d := distance(typed, []rune(strings.ToLower(candidate)), allowed); d <= allowed {
			best, allowed = candidate, d-1
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of neighbours that turn a
// into b, or returns more than limit. With a limit of three, trying each edit beats a table.
func distance(a, b []rune, limit int) int {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a) + len(b)
	}
	if limit == 0 || len(a)-len(b) > limit || len(b)-len(a) > limit {
		return limit + 1
	}
	rest := min(distance(a[1:], b[1:], limit-1), distance(a[1:], b, limit-1), distance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		rest = min(rest, distance(a[2:], b[2:], limit-1))
	}
	return 1 + rest
}
