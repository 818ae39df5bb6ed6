package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

type enum interface {
	~int32
	protoreflect.Enum
}

// enumWords spells every value but zero. The values must be numbered without gaps.
func enumWords[E enum]() (words []string, parse func(string) (E, error)) {
	for value := E(1); value.Descriptor().Values().ByNumber(value.Number()) != nil; value++ {
		words = append(words, phrase.Word(value))
	}
	return words, func(text string) (E, error) {
		if i := slices.Index(words, strings.ToLower(text)); i >= 0 {
			return E(i + 1), nil
		}
		return 0, fmt.Errorf("it must be one of %s", strings.Join(words, ", "))
	}
}

func enumFlag[E enum](cmd *cobra.Command, into *E, name, usage string) {
	words, parse := enumWords[E]()
	cmd.Flags().Var(cli.Parsed(into, "word", "", parse), name, usage+": "+strings.Join(words, ", "))
	complete(cmd, name, words...)
}

// enumsFlag takes words with commas between them, and may be repeated.
func enumsFlag[E enum](cmd *cobra.Command, into *[]E, name, usage string) {
	words, parse := enumWords[E]()
	cmd.Flags().Var(cli.Parsed(into, "words", "", func(text string) ([]E, error) {
		values := *into
		for word := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(word))
			if err != nil {
				return nil, err
			}
			values = append(values, value)
		}
		return values, nil
	}), name, usage+": "+strings.Join(words, ", "))
	complete(cmd, name, words...)
}

func wordIfSet[E enum](value E) string {
	if value == 0 {
		return ""
	}
	return phrase.Word(value)
}
