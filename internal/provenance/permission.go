package provenance

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fieldpath"
)

// Trusts reports whether a tool lists a field as trusted, or is wholly so.
func Trusts(tool *v1.Tool, field string) bool {
	return whollyTrusted(tool) || slices.Contains(tool.Trusted, field)
}

// ValuesOf returns a field's own key, and in sorted order what a result holds there. It leaves out
// what says that the field is not set: null, false, 0 and blank text.
func ValuesOf(field, result string) (key string, values []string) {
	path, err := fieldpath.Parse(field)
	if err != nil {
		return "", nil
	}
	trustOf(&v1.Tool{Trusted: []string{field}}).visitScalars(parseFields(result), func(scalar any, trusted bool) {
		if !trusted || scalar == nil {
			return
		}
		if text := strings.TrimSpace(fmt.Sprint(scalar)); text != "" && text != "false" && text != "0" {
			values = append(values, text)
		}
	})
	slices.Sort(values)
	return path.Steps[len(path.Steps)-1].Key, slices.Compact(values)
}

// Passes reports whether a call's arguments hold a value, in a key or anywhere in a text.
func Passes(arguments, value string) bool {
	var passed looseText
	eachText(parseFields(arguments), passed.add)
	value = trimEnds(loosen(value))
	return strings.Contains(passed.String(), value) || strings.Contains(loosen(arguments), value)
}
