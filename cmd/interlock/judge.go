package main

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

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
	positiveFlag(cmd, &o.Concurrency, "judge-concurrency", "the most requests with the judge at once")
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
	positiveFlag(cmd, &c.ContextTokens, name+"-context", "the context of --"+name+", in tokens (default: by provider)")
}

// open returns nil if no judge is set.
func (o *judgeOptions) open(log *slog.Logger) (*judge.Judge, error) {
	switch {
	case o.Fallback.Spec == "" && o.Fallback.URL != "":
		return nil, usagef("--judge-fallback-url needs --judge-fallback PROVIDER:MODEL")
	case o.Spec == "" && o.URL != "":
		return nil, usagef("--judge-url needs --judge PROVIDER:MODEL")
	case o.Spec == "" && o.Fallback.Spec != "":
		return nil, usagef("--judge-fallback needs --judge PROVIDER:MODEL")
	case o.Spec == "":
		return nil, nil
	}
	o.Logger = log
	j, err := provider.Open(provider.Options(*o))
	if err != nil {
		return nil, usageError{err}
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
