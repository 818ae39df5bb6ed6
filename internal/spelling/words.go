package spelling

import (
	"regexp"
	"strings"
)

var wordPattern = regexp.MustCompile(`[A-Z]{2,}s?\b|[A-Z]?[a-z]+|[A-Z]+`)

// Words splits a name in snake, kebab or camel case into its words, in lower case.
func Words(name string) []string {
	found := wordPattern.FindAllString(name, -1)
	for i, word := range found {
		found[i] = strings.ToLower(word)
	}
	return found
}
