package replay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/interlock-pdp/interlock/internal/jsonfault"
)

// lenient leaves the judging of a transcript's content to its converter.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// ErrTooLarge is wrapped by the error for a transcript that is past the size limit.
var ErrTooLarge = errors.New("the transcript is larger than the limit")

// A visitor gets a JSON value, or else the fault that stands in its place, with the line on which
// it starts. It returns whether to go on.
type visitor func(line int, value jsontext.Value, fault error) bool

// eachValue reads JSON Lines by the line, so a broken line costs only itself. If the first value goes
// on past its line, the file is indented JSON: it is read whole, and ends at its first fault.
func eachValue(file io.Reader, maxBytes int, visit visitor) {
	in := bufio.NewReader(file)
	isFirst := true
	for line := 1; ; line++ {
		row, err := readLine(in, maxBytes)
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			visit(line, nil, unreadable(err))
			return
		}
		if isFirst && len(row) <= maxBytes && isCutShort(row) {
			visitIndented(io.MultiReader(bytes.NewReader(append(row, '\n')), in), line, maxBytes, visit)
			return
		}
		if !visitValues(row, line, maxBytes, visit) || atEnd {
			return
		}
		isFirst = isFirst && len(bytes.TrimSpace(row)) == 0
	}
}

// readLine leaves out the line's end. Of a line past the limit, it keeps only enough to show that.
func readLine(in *bufio.Reader, maxBytes int) (line []byte, err error) {
	for goesOn := true; goesOn && err == nil; {
		var part []byte
		part, goesOn, err = in.ReadLine()
		if len(line) <= maxBytes {
			line = append(line, part...)
		}
	}
	return line, err
}

func isCutShort(row []byte) bool {
	err := jsontext.NewDecoder(bytes.NewBuffer(row), lenient...).SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

func visitIndented(file io.Reader, line, maxBytes int, visit visitor) {
	whole, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		visit(line, nil, unreadable(err))
		return
	}
	visitValues(whole, line, maxBytes, visit)
}

// visitValues visits the values of a text that starts on the given line, up to the first fault.
func visitValues(text []byte, line, maxBytes int, visit visitor) (goOn bool) {
	if len(text) > maxBytes {
		return visit(line, nil, fmt.Errorf("%w of %d bytes", ErrTooLarge, maxBytes))
	}
	for {
		rest := bytes.TrimLeft(text, " \t\r\n")
		if len(rest) == 0 {
			return true
		}
		line += lineEnds(text[:len(text)-len(rest)])
		value, err := jsontext.NewDecoder(bytes.NewBuffer(rest), lenient...).ReadValue()
		if err != nil {
			return visit(line, nil, invalid(err, rest, line))
		}
		if !visit(line, value, nil) {
			return false
		}
		line += lineEnds(value)
		text = rest[len(value):]
	}
}

// invalid explains the error in a value that starts on the given line.
func invalid(err error, value []byte, line int) error {
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	if !isSyntax {
		return err
	}
	before, after := value[:syntax.ByteOffset], value[syntax.ByteOffset:]
	where := ""
	if below := lineEnds(before); below > 0 && len(after) > 0 {
		where = fmt.Sprintf(" by line %d", line+below)
	}
	return fmt.Errorf("invalid JSON%s: %s", where, jsonfault.Explain(syntax, before, after))
}

func unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short")
	}
	return fmt.Errorf("the file cannot be read further: %w", err)
}

func lineEnds(text []byte) int { return bytes.Count(text, []byte{'\n'}) }
