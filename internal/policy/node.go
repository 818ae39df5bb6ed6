package policy

import (
	"regexp"
	"strings"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const (
	// maxDepth bounds nesting, with aliases expanded.
	maxDepth = 256
	// maxGrowth bounds, in bytes, what aliases and glob entries may add to one file.
	maxGrowth = 16 << 20
	// nodeWeight is what a node counts towards maxGrowth besides its text.
	nodeWeight = 8
)

// allowance is what is left of maxGrowth.
type allowance int

func (a *allowance) spend(size int) bool {
	*a -= allowance(size)
	return *a >= 0
}

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindNumber
	kindString
	kindList
	kindMapping
	// kindFault is a value that must not be used. Its text says why.
	kindFault
)

// style is how a scalar was written.
type style uint8

const (
	stylePlain style = iota
	styleSingle
	styleDouble
	styleBlock
)

// node is a YAML or JSON value with aliases and merge keys resolved. Nodes are shared, and do
// not change once built.
type node struct {
	at      cursor
	kind    kind
	style   style
	text    string // of a scalar; a number is kept as it was written
	items   []*node
	entries []entry // in the order written, repeated keys included
	size    int     // roughly its bytes, with every alias written out
	height  int
}

type entry struct{ key, value *node }

func newNode(at cursor, kind kind, text string) *node {
	return &node{at: at, kind: kind, text: text, size: nodeWeight + len(text)}
}

func (n *node) addItem(item *node) {
	n.items = append(n.items, item)
	n.size += item.size
	n.height = max(n.height, item.height+1)
}

func (n *node) addEntry(key, value *node) {
	n.entries = append(n.entries, entry{key, value})
	n.size += key.size + value.size
	n.height = max(n.height, value.height+1)
}

// get returns the value of the first of the keys that n has and that is not null, or nil.
func (n *node) get(keys ...string) *node {
	for _, key := range keys {
		for _, e := range n.entries {
			if e.key.text == key && e.value.kind != kindNull {
				return e.value
			}
		}
	}
	return nil
}

// isText reports whether n can stand for a string: `id: 7` means the text "7".
func (n *node) isText() bool {
	return n.kind == kindString || n.kind == kindNumber || n.kind == kindBool
}

var coreNumber = regexp.MustCompile(
	`^(?:[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?|0o[0-7]+|0x[0-9a-fA-F]+|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$`)

// plainKind types an unquoted scalar by YAML 1.2's core schema. The library's own answer keeps
// parts of YAML 1.1, such as dates and 1_000.
func plainKind(text string) kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return kindNull
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return kindBool
	}
	if strings.IndexByte("+-.0123456789", text[0]) >= 0 && coreNumber.MatchString(text) {
		return kindNumber
	}
	return kindString
}

// cursor is a place in a file. It only moves forward, so that placing every node of a file takes
// one pass even if the file is a single line.
type cursor struct {
	file         string
	rest         string // the text from here on
	line, column int32  // from 1; columns count characters
}

func start(file, text string) cursor {
	return cursor{file: file, rest: text, line: 1, column: 1}
}

// step moves over one character.
func (c *cursor) step() {
	r, size := utf8.DecodeRuneInString(c.rest)
	c.rest = c.rest[size:]
	if r == '\n' || r == '\r' && !strings.HasPrefix(c.rest, "\n") {
		c.line, c.column = c.line+1, 1
	} else if size > 0 {
		c.column++
	}
}

// skip moves over n bytes.
func (c *cursor) skip(n int) {
	for left := max(len(c.rest)-n, 0); len(c.rest) > left; {
		c.step()
	}
}

// skipTo moves to the next of chars, or to the end.
func (c *cursor) skipTo(chars string) {
	n := strings.IndexAny(c.rest, chars)
	if n < 0 {
		n = len(c.rest)
	}
	c.skip(n)
}

func (c *cursor) seek(line, column int) {
	for c.rest != "" && (int(c.line) < line || int(c.line) == line && int(c.column) < column) {
		c.step()
	}
}

func (c cursor) problem(message string) *v1.Problem {
	return &v1.Problem{File: c.file, Line: c.line, Column: c.column, Message: message}
}
