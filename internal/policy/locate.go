package policy

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Locate sets p's file, line and column from its path, such as "constraints[2].require" or
// "tools[3].parameters.properties.amount". If the field is a string, offset counts characters
// into its value. A path that the document lacks is placed at its nearest ancestor.
func (d *Document) Locate(p *v1.Problem, offset int) {
	if d.root == nil {
		p.File = d.file
		return
	}
	n, at, rest := d.root, d.root.at, p.GetPath()
	for rest != "" {
		next, after, ok := descend(n, rest)
		if !ok {
			break
		}
		n, at, rest = next.value, next.value.at, after
		if next.key != nil && !n.isText() {
			at = next.key.at // A block's value starts lines below the key that a reader looks for.
		}
	}
	if rest == "" && n.isText() {
		at = n.character(offset)
	}
	p.File, p.Line, p.Column = at.file, at.line, at.column
}

// descend follows the first step of path. Keys may contain dots, so the longest that fits wins.
func descend(n *node, path string) (next entry, rest string, ok bool) {
	if n.kind == kindList {
		digits := strings.TrimLeft(path, ".[")
		end := len(digits) - len(strings.TrimLeft(digits, "0123456789"))
		i, err := strconv.Atoi(digits[:end])
		if err != nil || i >= len(n.items) {
			return entry{}, "", false
		}
		return entry{value: n.items[i]}, strings.TrimPrefix(digits[end:], "]"), true
	}
	path = strings.TrimPrefix(path, ".")
	for _, e := range n.entries {
		after, fits := strings.CutPrefix(path, e.key.text)
		if fits && (after == "" || after[0] == '.' || after[0] == '[') && (!ok || len(after) < len(rest)) {
			next, rest, ok = e, after, true
		}
	}
	return next, rest, ok
}

const blanks = " \t\r\n"

// character finds a character of a scalar's value in the file. Indentation and folding change
// only blanks, so the value and the file are walked side by side, and meet at all else.
func (n *node) character(offset int) cursor {
	at := n.content()
	for _, r := range strings.TrimRight(n.text, blanks) {
		blank := strings.ContainsRune(blanks, r)
		width, blankInFile := n.style.spelling(at.rest)
		for !blank && blankInFile {
			at.skip(width)
			width, blankInFile = n.style.spelling(at.rest)
		}
		offset--
		if offset < 0 {
			break
		}
		if blank == blankInFile {
			at.skip(width)
		}
	}
	return at
}

// content is where a scalar's value starts, after any anchor, tag, quote or block header.
func (n *node) content() cursor {
	at := n.at
	for strings.HasPrefix(at.rest, "&") || strings.HasPrefix(at.rest, "!") {
		at.skipTo(blanks)
		at.skip(len(at.rest) - len(strings.TrimLeft(at.rest, blanks)))
	}
	switch n.style {
	case styleSingle, styleDouble:
		at.step()
	case styleBlock:
		at.skipTo("\n")
		at.step()
	case stylePlain:
	}
	return at
}

// spelling returns how many bytes spell the first character of text, and whether it is a blank.
func (s style) spelling(text string) (width int, blank bool) {
	switch {
	case s == styleSingle && strings.HasPrefix(text, "''"):
		return 2, false
	case s == styleDouble && len(text) > 1 && text[0] == '\\':
		return escapeSpelling(text)
	}
	r, width := utf8.DecodeRuneInString(text)
	return width, strings.ContainsRune(blanks, r)
}

var hexEscapeWidths = map[byte]int{'x': 4, 'u': 6, 'U': 10}

func escapeSpelling(text string) (width int, blank bool) {
	width, isHex := hexEscapeWidths[text[1]]
	if !isHex || width > len(text) {
		return 2, strings.IndexByte("ntr"+blanks, text[1]) >= 0
	}
	code, _ := strconv.ParseInt(text[2:width], 16, 32) // The parser has accepted it.
	if utf16.IsSurrogate(rune(code)) {
		return 2 * width, false
	}
	return width, strings.ContainsRune(blanks, rune(code))
}
