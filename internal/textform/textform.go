// Package textform undoes differences of letter case and percent-encoding in text.
package textform

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Fold maps the letters that differ only in case to one. No other letter becomes an ASCII one,
// since gmaıl.com is not gmail.com.
func Fold(text string) string {
	if IsASCII(text) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		folded := unicode.ToLower(unicode.ToUpper(r))
		if r >= utf8.RuneSelf && folded < utf8.RuneSelf {
			return r
		}
		return folded
	}, text)
}

// IsASCII reports whether a text has no other characters.
func IsASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// PercentEscape matches one escape of a link, such as %2F.
var PercentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)

// UnescapePercents decodes a link's escapes. It leaves a percent sign that starts no escape as it is.
func UnescapePercents(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return PercentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		decoded, _ := url.PathUnescape(escape) // Whatever matches is valid.
		return decoded
	})
}
