package judge

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// jsonLine encodes v as one line of JSON that holds no chat-template marker. Model servers turn
// text such as <|im_end|> or [INST] into control tokens wherever it stands, so a message could
// otherwise end the prompt's turn and start one of its own.
func jsonLine(v any) string {
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
	if err != nil {
		// Lines are made of strings, numbers and JSON that was checked before.
		panic(fmt.Sprintf("judge: encode %T: %v", v, err))
	}
	var line strings.Builder
	line.Grow(len(data) + 1)
	inString := false
	for i := 0; i < len(data); {
		r, width := utf8.DecodeRune(data[i:])
		switch {
		case r == '\\':
			width = 2
		case r == '"':
			inString = !inString
		case inString && needsEscape(r, data[i+width:]):
			writeEscape(&line, r)
			i += width
			continue
		}
		line.Write(data[i : i+width])
		i += width
	}
	line.WriteByte('\n')
	return line.String()
}

// needsEscape reports whether r, followed by rest, could start a marker, break the line or go
// unseen. Comparisons such as "a < 5" and ordinary brackets stay readable.
func needsEscape(r rune, rest []byte) bool {
	switch r {
	case '<':
		return strings.IndexByte(" =$0123456789", rest[0]) < 0
	case '[':
		return startsBracketMarker(rest)
	case ']':
		return rest[0] == '~'
	case '◁':
		return true
	default:
		return r > unicode.MaxASCII && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
	}
}

// startsBracketMarker recognises what follows the bracket in [INST], [/INST], [gMASK], [|user|],
// [@BOS@], [unused9], [img-0] and [e~[. A plain word or number in brackets is no marker.
func startsBracketMarker(rest []byte) bool {
	if rest[0] == '|' || rest[0] == '@' {
		return true
	}
	var capitals, letters, digits int
	for _, b := range bytes.TrimPrefix(rest, []byte("/")) {
		switch {
		case 'A' <= b && b <= 'Z':
			capitals++
			letters++
		case 'a' <= b && b <= 'z':
			letters++
		case '0' <= b && b <= '9':
			digits++
		case b == '_' || b == '-':
		default:
			return b == '~' || b == ']' && (capitals > 1 || letters > 0 && digits > 0)
		}
	}
	return false
}

func writeEscape(w *strings.Builder, r rune) {
	const digits = "0123456789abcdef"
	var units [2]uint16
	for _, u := range utf16.AppendRune(units[:0], r) {
		w.Write([]byte{'\\', 'u', digits[u>>12], digits[u>>8&15], digits[u>>4&15], digits[u&15]})
	}
}
