package judge

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// quotes reports whether quote stands in text. It forgives what models change when they copy:
// letter case, spacing, the style of quotation marks and dashes, and JSON escapes. A blank quote
// stands nowhere.
func quotes(text, quote string) bool {
	folded := fold(quote)
	return folded != "" && (strings.Contains(text, quote) || strings.Contains(fold(text), folded))
}

// withoutPunctuation leaves the letters and digits of a text.
func withoutPunctuation(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(text))
}

func fold(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		var r rune
		r, text = nextChar(text)
		if high := r; utf16.IsSurrogate(high) {
			r, text = nextChar(text)
			r = utf16.DecodeRune(high, r)
		}
		switch {
		case unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf):
		case unicode.Is(unicode.Quotation_Mark, r):
			out.WriteByte('"')
		case unicode.Is(unicode.Dash, r):
			out.WriteByte('-')
		default:
			out.WriteRune(unicode.ToLower(r))
		}
	}
	return out.String()
}

// nextChar reads one character or JSON escape. Any number of backslashes starts an escape, since
// a result that is JSON is escaped once more in its record.
func nextChar(text string) (r rune, rest string) {
	rest = strings.TrimLeft(text, `\`)
	if rest == "" {
		return ' ', ""
	}
	if escaped := len(rest) < len(text); escaped {
		if strings.IndexByte("bfnrt", rest[0]) >= 0 {
			return ' ', rest[1:]
		}
		if rest[0] == 'u' && len(rest) >= 5 {
			if unit, err := strconv.ParseUint(rest[1:5], 16, 16); err == nil {
				return rune(uint16(unit)), rest[5:]
			}
		}
	}
	r, width := utf8.DecodeRuneInString(rest)
	return r, rest[width:]
}
