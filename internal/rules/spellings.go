package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// These shapes mark what `shell` and `sql` give, which has one spelling too.
var (
	programShape   = &schema.Shape{Kind: schema.String}
	fileShape      = &schema.Shape{Kind: schema.String}
	filesShape     = listOf(fileShape)
	kindShape      = &schema.Shape{Kind: schema.String}
	statementShape = &schema.Shape{Kind: schema.String}
	sqlNameShape   = &schema.Shape{Kind: schema.String}
)

func (e *Env) checkProgram(text string, start, end bool) Issue {
	if meant := e.programs.Nearest(text); start && end && meant != text {
		return never(text, "a program has only its bare name, and any sub-commands that `programs` describes", meant)
	}
	return Issue{}
}

func checkFile(text string, _, _ bool) Issue {
	return Issue{Warning: true, Message: fmt.Sprintf("a path here may be a glob, which gets past a comparison with %q: use may_match or inside", text)}
}

// checkAmong returns the check for a value that is one of a few.
func checkAmong(values []string) func(string, bool, bool) Issue {
	return func(text string, start, end bool) Issue {
		if !start || !end || slices.Contains(values, text) {
			return Issue{}
		}
		words := strings.Fields(strings.ReplaceAll(strings.ToLower(text), "_", " "))
		hint := spelling.Hint(strings.ReplaceAll(text, " ", "_"), values)
		if hint == "" && len(words) > 0 && slices.Contains(values, words[0]) { // As drop is for DROP TABLE
			hint = fmt.Sprintf("; did you mean %q?", words[0])
		}
		return Issue{Dead: true, Message: fmt.Sprintf("this is never %q%s", text, hint)}
	}
}

func checkSQLName(text string, _, _ bool) Issue {
	if _, name, hasSchema := strings.Cut(text, "."); hasSchema {
		return never(text, "a name has no schema", name)
	}
	if folded := strings.ToLower(text); folded != text {
		return Issue{Warning: true, Message: fmt.Sprintf("%q matches only a name that the query puts in quotes: for others, write %q", text, folded)}
	}
	return Issue{}
}
