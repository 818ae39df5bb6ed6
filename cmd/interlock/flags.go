package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

func timeFlag(cmd *cobra.Command, into *time.Time, name, usage string) {
	cmd.Flags().Var(cli.Parsed(into, "time", "", parseTime), name, usage)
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
	cmd.Flags().Var(cli.Parsed(&format, "name", "openai-chat", transcript.ParseFormat), "format", "the format of transcripts: "+strings.Join(names, ", "))
	complete(cmd, "format", names...)
	return &format
}

func complete(cmd *cobra.Command, flag string, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
}

func limitFlags(cmd *cobra.Command) *engine.Limits {
	l := engine.DefaultLimits
	cli.PositiveFlag(cmd, &l.ArgumentBytes, "max-argument-bytes", "the largest arguments of a call")
	cli.PositiveFlag(cmd, &l.ArgumentDepth, "max-argument-depth", "the deepest nesting of arguments")
	cli.PositiveFlag(cmd, &l.PolicyBytes, "max-policy-bytes", "the largest policy")
	cli.PositiveFlag(cmd, &l.Tools, "max-tools", "the most tools in a policy")
	cli.PositiveFlag(cmd, &l.Constraints, "max-constraints", "the most constraints in a policy")
	cli.PositiveFlag(cmd, &l.JudgeTextChars, "max-judge-chars", "the longest judge text of a constraint")
	return &l
}
