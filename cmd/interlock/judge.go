package main

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/judge/provider"
)

type judgeOptions provider.Options

func judgeFlags(cmd *cobra.Command) *judgeOptions {
	return (&judgeOptions{Timeout: judge.DefaultTimeout, Concurrency: judge.DefaultConcurrency}).flags(cmd)
}

// patientJudgeFlags are for work that no agent waits for, and their defaults suit a model on a CPU.
func patientJudgeFlags(cmd *cobra.Command) *judgeOptions {
	return (&judgeOptions{Timeout: 10 * time.Minute, Concurrency: 1}).flags(cmd)
}

func (o *judgeOptions) flags(cmd *cobra.Command) *judgeOptions {
	choiceFlags(cmd, &o.Choice, "judge", "the judge, as PROVIDER:MODEL; the providers are "+strings.Join(provider.Names(), ", "))
	cmd.Flags().DurationVar(&o.Timeout, "judge-timeout", o.Timeout, "the time that the judge has for a decision, retries included")
	cli.PositiveFlag(cmd, &o.Concurrency, "judge-concurrency", "the most requests with the judge at once")
	cli.PositiveFlag(cmd, &o.Group, "judge-group", "the most constraints in one request to the judge (default: 20, and 1 for ollama)")
	return o
}

func (o *judgeOptions) fallbackFlags(cmd *cobra.Command) {
	choiceFlags(cmd, &o.Fallback, "judge-fallback", "a second judge, as PROVIDER:MODEL, asked only while the first is down")
}

func choiceFlags(cmd *cobra.Command, c *provider.Choice, name, usage string) {
	f := cmd.Flags()
	c.KeyFlag = "--" + name + "-key"
	f.StringVar(&c.Spec, name, "", usage)
	f.StringVar(&c.URL, name+"-url", "", "the base URL of the API for --"+name)
	f.StringVar(&c.Key, name+"-key", "", "the API key for --"+name+" (default: the provider's usual variable, unless --"+name+"-url is set)")
	cli.PositiveFlag(cmd, &c.ContextTokens, name+"-context", "the context of --"+name+", in tokens (default: by provider)")
	cli.PositiveFlag(cmd, &c.AnswerTokens, name+"-answer-tokens", "the room for an answer of --"+name+" with its reasoning (default: an eighth of the context, at most 8192)")
	f.StringVar(&c.Effort, name+"-reasoning-effort", "", "the reasoning effort of --"+name+", in its provider's word, such as low (default: the model's)")
	f.BoolVar(&c.CacheMarks, name+"-cache-marks", false, "send OpenAI's cache breakpoints to --"+name+"-url too, as for a gateway to OpenAI")
	f.Var(cli.Parsed(&c.Temperature, "number", "", func(text string) (*float64, error) {
		temperature, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return nil, errors.New("write a number such as 0 or 0.2")
		}
		return &temperature, nil
	}), name+"-temperature", "the temperature of --"+name+" (default: the model's, and 0 for ollama)")
	f.Var(cli.Parsed(&c.Headers, "lines", "", func(text string) ([]string, error) {
		return append(c.Headers, strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })...), nil
	}), name+"-header", "a header for each request to --"+name+", as \"Name: value\"; repeat for more")
}

func judgeCapFlag(cmd *cobra.Command) admission.TokenCaps {
	caps := admission.TokenCaps{}
	cmd.Flags().Var(cli.Parsed(&caps, "caps", "", func(text string) (admission.TokenCaps, error) {
		for item := range strings.SplitSeq(text, ",") {
			at := strings.LastIndex(item, "=")
			count, span, _ := strings.Cut(strings.TrimSpace(item[at+1:]), "/")
			tokens, badCount := strconv.ParseInt(count, 10, 64)
			period, badPeriod := parseAge(span)
			if badCount != nil || badPeriod != nil || tokens < 0 || period < time.Second || period%time.Second != 0 {
				return caps, errors.New("write [AGENT=]TOKENS/PERIOD, such as 5000000/1d or support=200000/1h")
			}
			caps[strings.TrimSpace(item[:max(at, 0)])] = admission.TokenCap{Tokens: tokens, Period: period}
		}
		return caps, nil
	}), "judge-cap", "the most tokens of the judge for each agent, or for one, as [AGENT=]TOKENS/PERIOD; repeat for more")
	return caps
}

// open returns nil if no judge is set.
func (o *judgeOptions) open(log *slog.Logger) (*judge.Judge, error) {
	switch {
	case o.Fallback.Spec == "" && o.Fallback.URL != "":
		return nil, cli.Usagef("--judge-fallback-url needs --judge-fallback PROVIDER:MODEL")
	case o.Spec == "" && o.URL != "":
		return nil, cli.Usagef("--judge-url needs --judge PROVIDER:MODEL")
	case o.Spec == "" && o.Fallback.Spec != "":
		return nil, cli.Usagef("--judge-fallback needs --judge PROVIDER:MODEL")
	case o.Spec == "":
		return nil, nil
	}
	o.Logger = log
	j, err := provider.Open(provider.Options(*o))
	if err != nil {
		return nil, cli.UsageError{Cause: err}
	}
	return j, nil
}

// openChecked is open for an offline command. It only warns of a failed probe, since some
// compatible servers answer to names that they do not list.
func (o *judgeOptions) openChecked(cmd *cobra.Command) (*judge.Judge, error) {
	j, err := o.open(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	for _, fault := range probe(cmd.Context(), j) {
		cmd.PrintErrln(phrase.Visible("warning: the judge failed its check: " + fault.Error()))
	}
	return j, err
}

// probeTimeout is the most that a silent provider delays a start.
const probeTimeout = 3 * time.Second

// probe takes a nil j.
func probe(ctx context.Context, j *judge.Judge) []error {
	if j == nil {
		return nil
	}
	return j.Probe(ctx, probeTimeout)
}

// orNone keeps a nil j from becoming an interface that is not nil.
func orNone(j *judge.Judge) fetch.Judge {
	if j == nil {
		return nil
	}
	return j
}
