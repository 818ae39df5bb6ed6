package sql

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wasilibs/go-pgquery/parser"
)

const (
	mostBytes = 256 << 10
	// mostLevels bounds the depth of a tree. The parser writes one out on a stack of 1 MiB, and would not notice its end.
	mostLevels = 2000
)

// parsers bounds how many run at once, since each keeps its memory for good.
var parsers = make(chan struct{}, runtime.GOMAXPROCS(0))

// Load compiles the parser, unless that has been done.
var Load = sync.OnceFunc(func() { _, _ = parse("select") })

// A node is an object of the parser's tree.
type node = map[string]any

// parse returns the statements. No error repeats the text.
func parse(text string) (statements []any, err error) {
	switch {
	case len(text) > mostBytes:
		return nil, fmt.Errorf("the query is past the limit of %d KiB", mostBytes>>10)
	case strings.ContainsRune(text, 0):
		return nil, errors.New("the query holds a NUL")
	case mayNestTo(text) > mostLevels:
		return nil, fmt.Errorf("the query is past the limit of %d operators, brackets and joins", mostLevels)
	}
	parsers <- struct{}{}
	defer func() {
		<-parsers
		if recover() != nil {
			err = errors.New("the parser failed")
		}
	}()
	written, err := parser.ParseToJSON(text)
	if fault, isPlaced := errors.AsType[*parser.Error](err); isPlaced && fault.Cursorpos > 0 {
		return nil, fmt.Errorf("not valid PostgreSQL at character %d", fault.Cursorpos)
	}
	var tree struct{ Stmts []any }
	if err != nil || json.Unmarshal([]byte(written), &tree) != nil {
		return nil, errors.New("not valid PostgreSQL")
	}
	if len(tree.Stmts) == 0 {
		return nil, errors.New("there is no statement")
	}
	return tree.Stmts, nil
}

// nestingWords each add a level with no bracket or operator.
var nestingWords = strings.Fields("union intersect except join not is isnull notnull collate at case and or like ilike similar between in operator")

// mayNestTo counts all that can add a level, even inside a text.
func mayNestTo(text string) (levels int) {
	isNoLetter := func(r rune) bool { return r < 'a' || r > 'z' }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isNoLetter) {
		if slices.Contains(nestingWords, word) {
			levels++
		}
	}
	for i := range len(text) {
		if strings.IndexByte("([+-*/<>=~!@#%^&|`?:", text[i]) >= 0 {
			levels++
		}
	}
	return levels
}
