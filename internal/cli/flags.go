package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Parsed returns a flag's value that a function reads, so that a bad one is wrong usage. The help shows its kind, and text as its default.
func Parsed[T any](into *T, kind, text string, parse func(string) (T, error)) pflag.Value {
	return &parsed[T]{into, kind, text, parse}
}

type parsed[T any] struct {
	into       *T
	kind, text string
	parse      func(string) (T, error)
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	*p.into, err = p.parse(text)
	return err
}

// PositiveFlag takes what into holds as its default.
func PositiveFlag(cmd *cobra.Command, into *int, name, usage string) {
	cmd.Flags().Var(&parsed[int]{into, "int", strconv.Itoa(*into), func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || n < 1 {
			return 0, errors.New("it must be a whole number above 0")
		}
		return int(n), nil
	}}, name, usage)
}

// Require makes leaving out one of the flags wrong usage.
func Require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}
