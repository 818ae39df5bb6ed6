package provenance

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/script"
	"github.com/interlock-pdp/interlock/internal/textform"
	"github.com/interlock-pdp/interlock/internal/unseen"
)

// A value is compared in two ways, and each errs on the safe side. What vouches for a value must spell it
// exactly: see textform.Fold. What casts doubt on it need only read the same: see loosen.

// loosen gives one spelling to texts that read the same, whatever their case, normal form, hidden
// characters, white space, quotes and hyphens.
func loosen(text string) string {
	if isPlainLine(text) {
		return strings.ToLower(text)
	}
	text = norm.NFKD.String(text)
	var afterSpace bool
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z':
		case unicode.IsSpace(r) && afterSpace, unseen.Invisible(r):
			return -1
		case unicode.IsSpace(r):
			r = ' '
		case r == '‘' || r == '’':
			r = '\''
		case r == '“' || r == '”':
			r = '"'
		case r == '\u2010':
			r = '-'
		default:
			r = unicode.ToLower(unicode.ToUpper(r))
		}
		afterSpace = r == ' '
		return r
	}, text)
}

// isPlainLine reports whether a text is visible ASCII with single spaces, as most are.
func isPlainLine(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return !strings.Contains(text, "  ")
}

// readings returns a text loosened, and again as decoded if it has anything to decode.
func readings(text string) []string {
	if decoded := decode(text); decoded != text {
		return []string{loosen(text), loosen(decoded)}
	}
	return []string{loosen(text)}
}

var (
	// JSON within JSON doubles its backslashes.
	jsonEscapes = regexp.MustCompile(`\\\\*(u[0-9a-fA-F]{4}(\\+u[0-9a-fA-F]{4})*|[nrt"/])`)
	backslashes = regexp.MustCompile(`\\+`)
)

// decode undoes what a model or a tool reads through: the escapes of JSON, links and HTML, and
// ASCII written in Unicode's invisible tags. Any other hidden character becomes a space, as does a sign
// such as ™, which loosen would join to its neighbour.
func decode(text string) string {
	if strings.Contains(text, `\`) {
		text = jsonEscapes.ReplaceAllStringFunc(text, func(escapes string) string {
			decoded, _ := parseResult(`"` + backslashes.ReplaceAllLiteralString(escapes, `\`) + `"`).(string)
			return decoded
		})
	}
	text = html.UnescapeString(textform.UnescapePercents(text))
	if textform.IsASCII(text) {
		return text
	}
	const tags = 0xE0000
	return strings.Map(func(r rune) rune {
		switch {
		case tags+' ' <= r && r <= tags+'~':
			return r - tags
		case unseen.Invisible(r), r >= utf8.RuneSelf && !script.IsWord(r) && !norm.NFKD.IsNormalString(string(r)):
			return ' '
		}
		return r
	}, text)
}
