package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"
)

type enum interface {
	~int32
	protoreflect.Enum
}

// word spells an enum value as policies do: in lower case, without its type's prefix.
func word[E enum](value E) string {
	values := value.Descriptor().Values()
	known := values.ByNumber(value.Number())
	if known == nil {
		return fmt.Sprint(int32(value))
	}
	prefix := strings.TrimSuffix(string(values.ByNumber(0).Name()), "UNSPECIFIED")
	return strings.ToLower(strings.TrimPrefix(string(known.Name()), prefix))
}

// enumFlag takes the word of any value but zero. The values must be numbered without gaps.
func enumFlag[E enum](cmd *cobra.Command, into *E, name, usage string) {
	var words []string
	for value := E(1); value.Descriptor().Values().ByNumber(value.Number()) != nil; value++ {
		words = append(words, word(value))
	}
	cmd.Flags().Var(&parsed[E]{into, "word", "", func(text string) (E, error) {
		if i := slices.Index(words, strings.ToLower(text)); i >= 0 {
			return E(i + 1), nil
		}
		return 0, fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
	}}, name, usage+": "+strings.Join(words, ", "))
	complete(cmd, name, words...)
}

func wordIfSet[E enum](value E) string {
	if value == 0 {
		return ""
	}
	return word(value)
}
