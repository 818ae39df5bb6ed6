package author

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/policy"
)

// A selector names sets of a policy's tools in few words.
type selector struct {
	tools   []*tool
	matches map[string][]*tool
}

// cover returns names and globs that match these tools and no others. A glob is built on the word
// of a name that put the tool in the set, so that a later tool which it matches is likely to belong too.
func (s *selector) cover(tools []*tool, wordOf func(*tool) string) (patterns []string) {
	isWanted, isCovered := setOf(tools), map[*tool]bool{}
	for _, t := range tools {
		if isCovered[t] {
			continue
		}
		best, covered := t.Name, []*tool{t}
		for _, glob := range globsOf(t.Name, wordOf(t)) {
			matched := s.match(glob)
			if len(matched) > len(covered) && !slices.ContainsFunc(matched, func(m *tool) bool { return !isWanted[m] }) {
				best, covered = glob, matched
			}
		}
		patterns = append(patterns, best)
		for _, m := range covered {
			isCovered[m] = true
		}
	}
	return patterns
}

// globsOf returns those that keep a word of a name and the marks around it, the narrowest first.
func globsOf(name, word string) []string {
	at := strings.Index(strings.ToLower(name), word)
	if word == "" || at < 0 || len(strings.ToLower(name)) != len(name) {
		return nil
	}
	start, end := at, at+len(word)
	if start > 0 && strings.ContainsRune("_-./", rune(name[start-1])) {
		start--
	}
	if end < len(name) && strings.ContainsRune("_-./", rune(name[end])) {
		end++
	}
	switch {
	case start == 0:
		return []string{name[:end] + "*"}
	case end == len(name):
		return []string{"*" + name[start:]}
	}
	return []string{name[:end] + "*", "*" + name[start:end] + "*"}
}

func (s *selector) match(glob string) []*tool {
	matched, isKnown := s.matches[glob]
	if !isKnown {
		core := strings.Trim(glob, "*")
		for _, t := range s.tools {
			if strings.Contains(t.Name, core) && policy.MatchGlob(glob, t.Name) {
				matched = append(matched, t)
			}
		}
		s.matches[glob] = matched
	}
	return matched
}
