package author

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/unseen"
)

var (
	identifier = regexp.MustCompile(`^[a-zA-Z_]\w*$`)
	reserved   = strings.Fields(`as break const continue else false for function if import in let loop namespace null package return true var void while`)
)

// optional is CEL for the argument's parameter, which may be absent.
func (a argument) optional() string {
	return "args" + selection("?", a.parameter)
}

// selection is CEL that reads a field. mark is "?" for one that may be absent.
func selection(mark, field string) string {
	if identifier.MatchString(field) && !slices.Contains(reserved, field) {
		return "." + mark + field
	}
	return "[" + mark + literal(field) + "]"
}

// texts is CEL for the list of the argument's values.
func (a argument) texts() string {
	if a.field == "" {
		return "texts(" + a.optional() + ")"
	}
	return "texts(" + a.optional() + ", " + literal(a.field) + ")"
}

// listOf is CEL for a value that holds all their values.
func listOf(arguments []argument) string {
	items := make([]string, len(arguments))
	for i, a := range arguments {
		if a.field == "" {
			items[i] = a.optional()
		} else {
			items[i] = a.texts()
		}
	}
	if len(items) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// textsOf is CEL for the list of all their values.
func textsOf(arguments []argument) string {
	if len(arguments) == 1 {
		return arguments[0].texts()
	}
	return "texts(" + listOf(arguments) + ")"
}

func literals(texts []string) string {
	items := make([]string, len(texts))
	for i, text := range texts {
		items[i] = literal(text)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// literal writes valid UTF-8 as a CEL string. CEL reads each of Go's escapes as Go does.
func literal(text string) string {
	if _, misleads := unseen.Find(text); misleads {
		return strconv.QuoteToASCII(text)
	}
	return strconv.Quote(text)
}

func compileRule(env *rules.Env, source string) (*rules.Expr, error) {
	x, issues := env.Compile(source)
	if x == nil {
		return nil, fmt.Errorf("the drafted rule %.200q does not compile: %s", source, issues[0].Message)
	}
	return x, nil
}
