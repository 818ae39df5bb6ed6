// Package jsonfault explains a JSON syntax error to the person who wrote the text.
package jsonfault

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const blanks = " \t\r\n"

// Explain names the cause of an error that a decoder met between before and after.
func Explain(err *jsontext.SyntacticError, before, after []byte) string {
	starts := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if bytes.HasPrefix(after, []byte(prefix)) {
				return true
			}
		}
		return false
	}
	// The decoder blames either the comma or the bracket.
	next, comma := bytes.CutPrefix(after, []byte(","))
	comma, next = comma || bytes.HasSuffix(bytes.TrimRight(before, blanks), []byte(",")), bytes.TrimLeft(next, blanks)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the text is cut short"
	case starts("//", "/*", "#"):
		return "JSON has no comments"
	case starts("`"):
		return "remove the Markdown fence"
	case starts("'", "“", "”"):
		return "JSON takes only straight double quotes"
	case comma && len(next) > 0 && (next[0] == ']' || next[0] == '}'):
		return "remove the comma after the last item"
	}
	return err.Err.Error()
}
