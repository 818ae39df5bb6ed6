// Package shell tells what a Bash line would do, without running it.
//
// Hosts import it and must start fast, so it prepares nothing before its first use.
package shell

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// MostBytes bounds a line. The parser bounds how deeply it nests.
const MostBytes = 4 << 20

// parse returns no error that repeats the line.
func parse(line string) (*syntax.File, error) {
	if len(line) > MostBytes {
		return nil, fmt.Errorf("the line is past the limit of %d MiB", MostBytes>>20)
	}
	// Shells disagree on both, and the parser drops them.
	if strings.ContainsAny(line, "\x00\r") {
		return nil, errors.New("the line holds a NUL or a carriage return")
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		return nil, fmt.Errorf("not a valid shell line at %s", fault.Pos)
	}
	if err != nil {
		return nil, errors.New("not a valid shell line")
	}
	return file, nil
}

// Quote returns a text as one word of a line.
func Quote(text string) string {
	isSpecial := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,@", r)
	}
	if text != "" && !strings.ContainsFunc(text, isSpecial) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
