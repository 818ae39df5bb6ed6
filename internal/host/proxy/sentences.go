package proxy

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// contextBytes is how much of what was shown is checked again with each sentence, since a word such as "password" tells what follows.
const contextBytes = 96

// sentences releases streamed text in stretches that guards can check apart. A stretch never ends within code, a
// quotation, a key or a record, in which a later name may tell what an earlier value is.
type sentences struct {
	pending []byte
	// settled is where the last stretch in pending ends, or 0.
	settled int
	shown   strings.Builder

	// previous has the last two characters, the latest first.
	previous          [2]rune
	line              []byte
	depth             int
	inQuotes, inFence bool
	// isRecord means that the line so far has a name and a value.
	isRecord bool
}

// add returns what may now be shown, as check leaves it.
func (s *sentences) add(text string, isLast bool, check func(string) (string, error)) (string, error) {
	for _, r := range text {
		s.take(r)
	}
	if isLast {
		s.settled = len(s.pending)
	}
	if s.settled == 0 {
		return "", nil
	}
	before := s.context()
	checked, err := check(before + string(s.pending[:s.settled]))
	if err != nil {
		return "", err
	}
	s.pending, s.settled = s.pending[s.settled:], 0
	same := 0
	for same < min(len(before), len(checked)) && before[same] == checked[same] {
		same++
	}
	for same < len(checked) && !utf8.RuneStart(checked[same]) {
		same--
	}
	s.shown.WriteString(checked[same:])
	return checked[same:], nil
}

// context starts at a word.
func (s *sentences) context() string {
	shown := s.shown.String()
	if len(shown) <= contextBytes {
		return shown
	}
	tail := shown[len(shown)-contextBytes:]
	if space := strings.IndexAny(tail, " \n"); space >= 0 {
		return tail[space:]
	}
	return strings.ToValidUTF8(tail, "")
}

func isStop(r rune) bool { return r == '.' || r == '!' || r == '?' }

func (s *sentences) take(r rune) {
	isOpen := s.depth > 0 || s.inQuotes || s.inFence
	last := s.previous
	// After a digit, a stop may be within a number until a word follows.
	if !isOpen && !s.isRecord && unicode.IsLetter(r) && last[0] == ' ' && isStop(last[1]) {
		s.settled = len(s.pending)
	}
	s.pending = utf8.AppendRune(s.pending, r)
	endsSentence := strings.ContainsRune("。！？", r) || unicode.IsSpace(r) && isStop(last[0]) && unicode.IsLetter(last[1])
	if !isOpen && !s.isRecord && endsSentence {
		s.settled = len(s.pending)
	}
	s.previous = [2]rune{r, last[0]}

	switch r {
	case '\n':
		s.endLine()
		return
	case '{', '[':
		s.depth++
	case '}', ']':
		s.depth = max(0, s.depth-1)
	case '"':
		s.inQuotes = !s.inQuotes
	case ':', '=', '|', '<', '：':
		s.isRecord = true
	}
	s.line = utf8.AppendRune(s.line, r)
}

func (s *sentences) endLine() {
	switch line := strings.TrimSpace(string(s.line)); {
	case strings.Contains(line, "-----END "):
		s.inFence = false
	case strings.Contains(line, "-----BEGIN "):
		s.inFence = true
	case strings.HasPrefix(line, "```"):
		s.inFence = !s.inFence
	case line == "" && !s.inFence && s.depth == 0:
		s.settled, s.inQuotes = len(s.pending), false
	}
	s.line, s.isRecord = s.line[:0], false
}
