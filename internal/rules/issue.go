package rules

import (
	"fmt"
	"regexp"
	"strings"
)

// An Issue is a fault in an expression, or a warning about it.
type Issue struct {
	Offset  int // in characters from the start of the expression
	Message string
	Warning bool
	// Dead marks a fault that leaves the expression able to run, so a stored policy loads with it.
	Dead bool
}

var (
	operatorName = regexp.MustCompile(`'[_@]?([-+*/%<>=!&|]+|in)_?'`)
	numberName   = regexp.MustCompile(`\b(u?int|double)\b`)
)

var plainTerms = strings.NewReplacer(
	own, "", "math.@min", "math.least", "math.@max", "math.greatest", " (in container '')", "",
	"google.protobuf.Timestamp", "timestamp", "google.protobuf.Duration", "duration", "null_type", "null",
	"found no matching overload for", "cannot use", " applied to ", " with ", "map(string, dyn)", "object", "list(dyn)", "list",
)

// inPlainTerms rewords CEL's messages for people who write policies.
func inPlainTerms(message string) string {
	message = operatorName.ReplaceAllString(plainTerms.Replace(message), "'$1'")
	if message == "int" || message == "uint" || message == "double" {
		return "number"
	}
	if before, operands, ok := strings.Cut(message, " with '"); ok {
		return before + " with '" + numberName.ReplaceAllString(operands, "number")
	}
	return message
}

var quotedValue = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// runtimeMessage words an error for a finding. It leaves out quoted values, which may come from
// results that the caller's model should not be shown again under Interlock's name.
func runtimeMessage(message string) string {
	if key, ok := strings.CutPrefix(message, "no such key: "); ok {
		return fmt.Sprintf("the field %.64s is absent", key)
	}
	if strings.HasPrefix(message, "no such overload") {
		return "a value has the wrong type"
	}
	return fmt.Sprintf("%.200s", quotedValue.ReplaceAllString(inPlainTerms(message), "text"))
}
