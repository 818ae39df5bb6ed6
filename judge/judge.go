// Package judge asks a language model whether a tool call meets a plain-language constraint, and
// checks the evidence that the model gives. A failure never yields a ruling.
package judge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/transcript"
)

// The values that a Config takes for fields left at zero.
const (
	DefaultTimeout       = 30 * time.Second
	DefaultConcurrency   = 16
	DefaultContextTokens = 16384
)

// MinContextTokens is the smallest context with useful room beside the instructions and the answer.
const MinContextTokens = 4096

// A Question asks whether one call meets one constraint.
type Question struct {
	// Constraint has Judge text, or Intent set.
	Constraint *v1.Constraint
	// Tool is the declaration of the called tool. It may have only a name.
	Tool     *v1.Tool
	Proposal *v1.ToolCallProposal
	// History is the conversation without the proposed call. Nil is an empty one.
	History *transcript.History
	// Principal may be nil.
	Principal *v1.Principal
	Now       time.Time
}

// Config holds the settings of a Judge.
type Config struct {
	// Name is the provider and model for the audit log, such as "openai:gpt-5".
	Name string
	// Timeout bounds one Ask, with its wait for a slot and its retry.
	Timeout time.Duration
	// Concurrency is the most questions that are with the model at once.
	Concurrency int
	// ContextTokens is the room for prompt and answer together.
	ContextTokens int
	// Logger hears of cuts and failures. Nil discards them.
	Logger *slog.Logger
}

// A Judge puts questions to one model. It is safe for concurrent use.
type Judge struct {
	model  Model
	config Config
	slots  chan struct{}
}

// New returns a Judge that asks m.
func New(m Model, c Config) *Judge {
	if c.Timeout <= 0 {
		c.Timeout = DefaultTimeout
	}
	if c.Concurrency <= 0 {
		c.Concurrency = DefaultConcurrency
	}
	if c.ContextTokens <= 0 {
		c.ContextTokens = DefaultContextTokens
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	return &Judge{model: m, config: c, slots: make(chan struct{}, c.Concurrency)}
}

// Ask returns the judgement on q, which has either a Ruling or an Error. The Error is one short
// clause that names the cause and holds no secret and none of the provider's text.
func (j *Judge) Ask(ctx context.Context, q Question) *v1.Judgement {
	start := time.Now()
	late := &Failure{Cause: fmt.Sprintf("timeout: no answer within %s", j.config.Timeout)}
	ctx, cancel := context.WithTimeoutCause(ctx, j.config.Timeout, late)
	defer cancel()

	out := &v1.Judgement{ConstraintId: q.Constraint.GetId(), Model: j.config.Name, PromptVersion: promptVersion}
	err := j.rule(ctx, q, out)
	out.Latency = durationpb.New(time.Since(start))

	about := []any{"model", out.Model, "constraint", out.ConstraintId, "tool", q.Tool.GetName()}
	if len(out.Cuts) > 0 {
		j.config.Logger.InfoContext(ctx, "the judge's prompt was cut", append(about, "cuts", out.Cuts)...)
	}
	if err != nil {
		failure := explain(err)
		out.Error = failure.Cause
		if !errors.Is(err, context.Canceled) {
			j.config.Logger.WarnContext(ctx, "the judge failed", append(about, "cause", failure.Cause, "detail", failure.Detail)...)
		}
	}
	return out
}

// rule fills in out as far as it gets, and sets the ruling last.
func (j *Judge) rule(ctx context.Context, q Question, out *v1.Judgement) error {
	// The slot also covers building the prompt, so questions that wait hold no copy of a history.
	select {
	case j.slots <- struct{}{}:
		defer func() { <-j.slots }()
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return &Failure{Cause: fmt.Sprintf("timeout: all %d of the judge's slots stayed busy", cap(j.slots))}
		}
		return ctx.Err()
	}

	p, err := newPrompt(q, j.config.ContextTokens)
	if err != nil {
		return err
	}
	out.Cuts = p.cuts

	reply, err := complete(ctx, j.model, p.request)
	out.InputTokens, out.OutputTokens = reply.InputTokens, reply.OutputTokens
	out.Answer = firstChars(reply.Text, maxAnswerChars)
	if err != nil {
		return err
	}
	a, err := parseAnswer(reply.Text)
	if err != nil {
		return err
	}
	out.Rationale = firstChars(a.rationale, maxRationaleChars)
	out.Evidence, out.Ruling, out.Doubt = weigh(a, p)
	return nil
}
