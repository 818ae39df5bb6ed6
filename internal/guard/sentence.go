package guard

import (
	"slices"
	"strings"
	"unicode"

	"github.com/interlock-pdp/interlock/internal/script"
)

// A span is bytes of a text.
type span struct{ start, end int }

var abbreviations = strings.Fields("mr mrs ms dr st no vs approx jan feb mar apr jun jul aug sep sept oct nov dec")

// sentences returns those of an answer, each with the citations that trail it. A line ends one,
// and fenced code has none.
func sentences(text string) (found []span) {
	at := 0
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimLeft(line, " \t"), "```") {
			fenced = !fenced
		} else if !fenced {
			for start := afterBullet(line); start < len(line); {
				end := sentenceEnd(line, start)
				if body := strings.TrimSpace(line[start:end]); body != "" {
					from := at + end - len(strings.TrimLeftFunc(line[start:end], unicode.IsSpace))
					found = append(found, span{from, from + len(body)})
				}
				start = end
			}
		}
		at += len(line)
	}
	return found
}

// afterBullet passes the mark of a list's item or of a heading.
func afterBullet(line string) int {
	rest := strings.TrimLeft(line, " \t-#>•")
	rest = strings.TrimPrefix(rest, "* ")
	if after := strings.TrimLeft(rest, "0123456789"); len(rest)-len(after) <= 3 && len(after) < len(rest) && (strings.HasPrefix(after, ". ") || strings.HasPrefix(after, ") ")) {
		rest = after[2:]
	}
	return len(line) - len(rest)
}

func sentenceEnd(line string, from int) int {
	for i, quoted := from, false; i < len(line); {
		r, size := script.At(line, i)
		i += size
		switch r {
		case '"':
			quoted = !quoted && strings.IndexByte(line[i:min(len(line), i+longestQuotation)], '"') >= 0
		case '“', '”':
			quoted = r == '“' && strings.Contains(line[i:min(len(line), i+longestQuotation)], "”")
		case '。', '！', '？':
			return afterMarkers(line, i)
		}
		if before, _ := script.Before(line, i-size); quoted || !isStop(r) && (r != '"' && r != '”' || !isStop(before)) {
			continue
		}
		end := afterMarkers(line, i)
		if next, _ := script.At(line, end+1); end < len(line) && line[end] == ' ' && !unicode.IsLower(next) && (r != '.' || !endsInAbbreviation(line[from:i-1])) {
			return end
		}
	}
	return len(line)
}

func isStop(r rune) bool { return r == '.' || r == '!' || r == '?' }

func endsInAbbreviation(text string) bool {
	tail := text[max(0, len(text)-8):]
	word := tail[strings.LastIndexAny(tail, " (.")+1:]
	return len(word) == 1 && unicode.IsLetter(rune(word[0])) || slices.ContainsFunc(abbreviations, func(a string) bool { return strings.EqualFold(a, word) })
}

// afterMarkers passes a few bracketed citations after a full stop.
func afterMarkers(line string, i int) int {
	for range 8 {
		rest := strings.TrimPrefix(line[i:], " ")
		length := strings.IndexByte(rest[:min(len(rest), longestMarker)], ']') + 1
		if length == 0 || rest[0] != '[' || strings.HasPrefix(rest[length:], "(") {
			break
		}
		i = len(line) - len(rest) + length
	}
	return i
}
