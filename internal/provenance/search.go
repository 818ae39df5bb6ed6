package provenance

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/script"
)

// searchLimit bounds the bytes that one Search may compare in looking for values in a history.
const searchLimit = 1 << 30

// ErrSearchLimit means that a Search has compared too much to give an answer.
var ErrSearchLimit = errors.New("the search passed its limit")

// A Search counts the work of the questions that share one limit. The zero value has done none.
type Search struct{ spent int }

func (s *Search) answer(yes bool, sought string) (Answer, error) {
	if s.exhausted() {
		return Answer{}, ErrSearchLimit
	}
	return Answer{Yes: yes, Sought: sought}, nil
}

func (s *Search) exhausted() bool { return s.spent > searchLimit }

// stands reports whether value stands in text as a whole token, or as several.
func (s *Search) stands(value, text string) bool {
	const overhead = 16
	s.spent += len(text) + overhead
	for from := 0; value != "" && !s.exhausted(); {
		i := strings.Index(text[from:], value)
		if i < 0 {
			break
		}
		if start := from + i; !withinToken(text, start) && !withinToken(text, start+len(value)) {
			return true
		}
		from += i + 1
		s.spent += len(value) + overhead
	}
	return false
}

// withinToken reports whether a cut at this byte would split a token.
func withinToken(text string, at int) bool {
	before, size := utf8.DecodeLastRuneInString(text[:at])
	if isJoiner(before) {
		before, _ = utf8.DecodeLastRuneInString(text[:at-size])
		after, _ := utf8.DecodeRuneInString(text[at:])
		return script.Joins(before) && script.Joins(after)
	}
	after, size := utf8.DecodeRuneInString(text[at:])
	if isJoiner(after) {
		after, _ = utf8.DecodeRuneInString(text[at+size:])
	}
	return script.Joins(before) && script.Joins(after)
}

func isJoiner(r rune) bool {
	return r == '.' || r == '@' || r == '-' || r == '_' || r == '+' || script.IsHidden(r)
}
