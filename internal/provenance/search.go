package provenance

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/script"
)

// searchLimit bounds the bytes that one Search may compare in looking for values in a history.
const searchLimit = 1 << 30

// ErrSearchLimit means that a Search has compared too much to give an answer.
var ErrSearchLimit = errors.New("the search passed its limit")

// searchOverhead is what any look at a text counts as, in bytes.
const searchOverhead = 16

// A Search counts the work of the questions that share one limit. The zero value has done none.
type Search struct {
	spent int
	// err is why the latest question has no answer.
	err error
}

func (s *Search) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *Search) failure() error {
	if s.exhausted() {
		return ErrSearchLimit
	}
	return s.err
}

func (s *Search) answer(yes bool, sought string) (Answer, error) {
	err := s.failure()
	if s.err = nil; err != nil {
		return Answer{}, err
	}
	return Answer{Yes: yes, Sought: sought}, nil
}

func (s *Search) exhausted() bool { return s.spent > searchLimit }

// stands reports whether value stands in text as a whole token, or as several.
func (s *Search) stands(value, text string) bool { return s.next(value, text, 0, len(text)) >= 0 }

// next returns the first place in a stretch of text at which value stands, or -1.
func (s *Search) next(value, text string, from, to int) int {
	end := min(to+len(value)-1, len(text))
	for value != "" && from < end && !s.exhausted() {
		i := strings.Index(text[from:end], value)
		if i < 0 {
			s.spent += end - from + searchOverhead
			break
		}
		s.spent += i + len(value) + searchOverhead
		if start := from + i; !withinToken(text, start) && !withinToken(text, start+len(value)) {
			return start
		}
		from += i + 1
	}
	return -1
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
