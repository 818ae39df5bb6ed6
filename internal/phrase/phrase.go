// Package phrase words enum values and counts, the same way in documents, messages and output.
package phrase

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Word spells an enum value as policies do: EFFECT_READ is "read". An unknown one is its number.
func Word(value protoreflect.Enum) string { return WordOf(value.Descriptor(), value.Number()) }

// WordOf is Word for a value that was found by reflection.
func WordOf(enum protoreflect.EnumDescriptor, number protoreflect.EnumNumber) string {
	known := enum.Values().ByNumber(number)
	if known == nil {
		return fmt.Sprint(number)
	}
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(known.Name()), prefix))
}

// Count returns "1 call" or "2 calls".
func Count[N int | int32 | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
