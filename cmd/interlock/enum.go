package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

type enum interface {
	~int32
	protoreflect.Enum
}

// enumFlag takes the word of any value but zero. The values must be numbered without gaps.
func enumFlag[E enum](cmd *cobra.Command, into *E, name, usage string) {
	var words []string
	for value := E(1); value.Descriptor().Values().ByNumber(value.Number()) != nil; value++ {
		words = append(words, phrase.Word(value))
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
	return phrase.Word(value)
}
