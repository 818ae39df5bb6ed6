package judge

import (
	"strings"
	"unicode/utf8"
)

// A size is an estimate of the room that text takes in a model's context, in sixths of a token.
type size int64

const token size = 6

// sizeOf errs on the high side for prose and JSON, since each model has its own tokenizer.
// Many of them spend a whole token on each digit and sign.
func sizeOf(text string) size {
	var total size
	for i := range len(text) {
		switch b := text[i]; {
		case 'a' <= b && b <= 'z' || b == ' ':
			total += token / 3
		case b >= utf8.RuneSelf:
			total += token / 2
		case 'A' <= b && b <= 'Z':
			total += token * 2 / 3
		default:
			total += token
		}
	}
	return total
}

// firstChars returns at most n characters of text, as valid UTF-8.
func firstChars(text string, n int) string {
	for i := range text {
		if n == 0 {
			text = text[:i]
			break
		}
		n--
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// charStart moves a byte offset back to the start of the character that it falls in.
func charStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
