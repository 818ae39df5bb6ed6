package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A parsed flag is read by a function, so that a bad value is wrong usage.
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

func positiveFlag(cmd *cobra.Command, into *int, name, usage string) {
	cmd.Flags().Var(&parsed[int]{into, "int", strconv.Itoa(*into), func(text string) (int, error) {
		n, err := strconv.ParseInt(text, 10, 32)
		if err != nil || n < 1 {
			return 0, errors.New("it must be a whole number above 0")
		}
		return int(n), nil
	}}, name, usage)
}

func timeFlag(cmd *cobra.Command, into *time.Time, name, usage string) {
	cmd.Flags().Var(&parsed[time.Time]{into, "time", "", parseTime}, name, usage)
}

// parseAge takes a duration that is not negative, or a number of days such as 90d.
func parseAge(text string) (time.Duration, error) {
	const day = 24 * time.Hour
	if digits, isDays := strings.CutSuffix(text, "d"); isDays {
		if n, err := strconv.ParseInt(digits, 10, 64); err == nil && n >= 0 && n <= int64(math.MaxInt64/day) {
			return time.Duration(n) * day, nil
		}
	} else if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return age, nil
	}
	return 0, errors.New("write an age such as 36h or 90d")
}

func parseTime(text string) (time.Time, error) {
	if ago, err := parseAge(text); err == nil {
		return time.Now().Add(-ago), nil
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return t, errors.New("write a time such as 2030-01-31T09:00:00Z, or how long ago, such as 24h or 7d")
	}
	return t, nil
}

func formatFlag(cmd *cobra.Command) *v1.Format {
	format, names := v1.Format_FORMAT_OPENAI_CHAT, transcript.FormatNames()
	cmd.Flags().Var(&parsed[v1.Format]{&format, "name", "openai-chat", transcript.ParseFormat}, "format", "the format of transcripts: "+strings.Join(names, ", "))
	complete(cmd, "format", names...)
	return &format
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}

func limitFlags(cmd *cobra.Command) *engine.Limits {
	l := engine.DefaultLimits
	positiveFlag(cmd, &l.ArgumentBytes, "max-argument-bytes", "the largest arguments of a call")
	positiveFlag(cmd, &l.ArgumentDepth, "max-argument-depth", "the deepest nesting of arguments")
	positiveFlag(cmd, &l.PolicyBytes, "max-policy-bytes", "the largest policy")
	positiveFlag(cmd, &l.Tools, "max-tools", "the most tools in a policy")
	positiveFlag(cmd, &l.Constraints, "max-constraints", "the most constraints in a policy")
	positiveFlag(cmd, &l.JudgeTextChars, "max-judge-chars", "the longest judge text of a constraint")
	return &l
}

// sessionFlags say who makes the calls.
func sessionFlags(cmd *cobra.Command) *v1.SessionHistory {
	who, f := &v1.SessionHistory{Principal: &v1.Principal{}}, cmd.Flags()
	f.StringVar(&who.Principal.Id, "principal", "", "the ID of the person that the agent acts for")
	f.StringSliceVar(&who.Principal.Roles, "roles", nil, "the principal's roles")
	f.StringVar(&who.Route, "route", "", "the session's route")
	f.StringSliceVar(&who.Scopes, "scopes", nil, "the session's scopes")
	f.Var(&attributesFlag{who: who}, "attribute", "a fact that rules read in session.attributes; repeat it for more")
	return who
}
