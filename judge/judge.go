// Package judge asks a language model whether a tool call meets a plain-language constraint, and
// checks the evidence that the model gives. A failure never yields a ruling.
package judge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// The values that a Config and a Source take for fields left at zero.
const (
	DefaultTimeout       = 30 * time.Second
	DefaultConcurrency   = 16
	DefaultContextTokens = 16384
)

// MinContextTokens is the smallest context with useful room beside the instructions and the answer.
const MinContextTokens = 8192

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
	// Timeout bounds one request, with its wait for a slot, its retry and its fallback.
	Timeout time.Duration
	// Concurrency is the most requests that are with a model at once.
	Concurrency int
	// Fallback answers while the first model has an outage. It may be nil.
	Fallback *Source
	// Logger hears of cuts and failures. Nil discards them.
	Logger *slog.Logger
}

// A Judge puts questions to a model. It is safe for concurrent use.
type Judge struct {
	config Config
	// first is always asked first. fallback may be nil.
	first, fallback *circuit
	slots           chan struct{}
}

// New returns a Judge that asks s.
func New(s Source, c Config) *Judge {
	if c.Timeout <= 0 {
		c.Timeout = DefaultTimeout
	}
	if c.Concurrency <= 0 {
		c.Concurrency = DefaultConcurrency
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	j := &Judge{config: c, first: newCircuit(s, c), slots: make(chan struct{}, c.Concurrency)}
	if c.Fallback != nil {
		j.fallback = newCircuit(*c.Fallback, c)
	}
	return j
}

// Name is the provider and model that is asked first.
func (j *Judge) Name() string { return j.first.Name }

// Identity differs between judges that would put the same question in other words or to another model.
func (j *Judge) Identity() string {
	return fmt.Sprintf("%s %d %s %x", j.first.Name, j.first.ContextTokens, promptVersion, sha256.Sum256([]byte(wording+intentConstraint+answerSchema)))
}

// Ask returns the judgement on q, which has either a Ruling or an Error. The Error is one short
// clause that names the cause and holds no secret and none of the provider's text.
func (j *Judge) Ask(ctx context.Context, q Question) *v1.Judgement {
	start := time.Now()
	out := &v1.Judgement{ConstraintId: q.Constraint.GetId(), Model: j.first.Name, PromptVersion: promptVersion}
	err := j.rule(ctx, q, out)
	out.Latency = durationpb.New(time.Since(start))

	about := []any{"model", out.Model, "constraint", out.ConstraintId, "tool", q.Tool.GetName()}
	if len(out.Cuts) > 0 {
		j.config.Logger.InfoContext(ctx, "the judge's prompt was cut", append(about, "cuts", out.Cuts)...)
	}
	if err != nil {
		failure := explain(err)
		out.Error = failure.Cause
		if !errors.Is(err, context.Canceled) && !failure.unasked {
			j.config.Logger.WarnContext(ctx, "the judge failed", append(about, "cause", failure.Cause, "detail", failure.Detail)...)
		}
	}
	return out
}

// rule fills in out as far as it gets, and sets the ruling last.
func (j *Judge) rule(ctx context.Context, q Question, out *v1.Judgement) error {
	var p *prompt
	reply, err := j.exchange(ctx, func(s Source) (r Request, err error) {
		out.Model = s.Name
		if p, err = newPrompt(q, s.ContextTokens); err != nil {
			return r, err
		}
		out.Cuts = p.cuts
		return p.request, nil
	})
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
