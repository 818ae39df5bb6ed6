// Package judge asks a language model whether a tool call meets plain-language constraints, and
// checks the evidence that the model gives. A failure never yields a ruling.
package judge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/question"
)

// The values that a Config and a Source take for fields left at zero.
const (
	DefaultTimeout       = 30 * time.Second
	DefaultConcurrency   = 16
	DefaultContextTokens = 16384
)

// The least that leaves useful room beside the instructions, and holds a ruling.
const (
	MinPromptTokens  = 7168
	MinAnswerTokens  = 256
	MinContextTokens = 8192
)

// Config holds the settings of a Judge.
type Config struct {
	// Timeout bounds one request, with its wait for a slot, its retry and its fallback.
	Timeout time.Duration
	// Concurrency is the most requests that are with a model at once.
	Concurrency int
	// Group is the most constraints in one request. The default is MaxGroup.
	Group int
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
	if c.Group <= 0 {
		c.Group = MaxGroup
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

// Grouping returns the same judge with groups of up to MaxGroup.
func (j *Judge) Grouping() *Judge {
	grouping := *j
	grouping.config.Group = MaxGroup
	return &grouping
}

// Name is the provider and model that is asked first.
func (j *Judge) Name() string { return j.first.Name }

// Identity differs between judges that would put the same question in other words or to another model.
func (j *Judge) Identity() string {
	s := j.first.Source
	prompt := sha256.Sum256([]byte(wording + intentConstraint + rulingSchema))
	return fmt.Sprintf("%s %d %d %d %s %s %x", s.Name, s.ContextTokens, s.AnswerTokens, j.config.Group, s.Tuning, promptVersion, prompt)
}

// Ask returns a judgement for each of q's constraints, in order, with either a Ruling or an Error.
// An Error is one short clause that names the cause and holds no secret and none of the provider's text.
func (j *Judge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	contextTokens, answerTokens := j.first.ContextTokens, j.first.AnswerTokens
	if j.fallback != nil {
		contextTokens, answerTokens = min(contextTokens, j.fallback.ContextTokens), min(answerTokens, j.fallback.AnswerTokens)
	}
	groups := group(q.Constraints, min(j.config.Group, answerTokens/rulingTokens), contextTokens)
	answers := make([][]*v1.Judgement, len(groups))
	var asking sync.WaitGroup
	for i, constraints := range groups {
		part := q
		part.Constraints = constraints
		asking.Go(func() { answers[i] = j.askOnce(ctx, part) })
	}
	asking.Wait()
	return slices.Concat(answers...)
}

// askOnce makes one request. The first judgement has its tokens and its cuts.
func (j *Judge) askOnce(ctx context.Context, q question.Question) []*v1.Judgement {
	start := time.Now()
	model := j.first.Name
	var p *prompt
	reply, err := j.exchange(ctx, q.Budget, func(s Source) (_ Request, err error) {
		model = s.Name
		if p, err = newPrompt(q, s); err != nil {
			return Request{}, err
		}
		return p.request, nil
	})
	var answers []answer
	if err == nil {
		answers, err = parseAnswers(reply.Text, len(q.Constraints))
	}

	out := make([]*v1.Judgement, len(q.Constraints))
	for i, k := range q.Constraints {
		out[i] = &v1.Judgement{
			ConstraintId: k.ID, Model: model, ResponseModel: firstChars(reply.Model, maxModelChars), PromptVersion: promptVersion,
			Latency: durationpb.New(time.Since(start)), Grouped: i > 0,
		}
		if err != nil {
			out[i].Error = explain(err).Cause
			continue
		}
		out[i].Answer, out[i].Rationale = firstChars(answers[i].text, maxAnswerChars), firstChars(answers[i].rationale, maxRationaleChars)
		out[i].Evidence, out[i].Ruling, out[i].Doubt = weigh(answers[i], p.constraints[i], p)
	}
	first := out[0]
	first.InputTokens, first.CachedInputTokens, first.OutputTokens = reply.InputTokens, reply.CachedTokens, reply.OutputTokens
	if p != nil {
		first.Cuts = p.cuts
	}
	if err != nil {
		first.Answer = firstChars(reply.Text, maxAnswerChars)
	}
	j.log(ctx, q, first, err)
	return out
}

func (j *Judge) log(ctx context.Context, q question.Question, first *v1.Judgement, err error) {
	about := []any{"model", first.Model, "constraint", first.ConstraintId, "tool", q.Tool.GetName()}
	if len(first.Cuts) > 0 {
		j.config.Logger.InfoContext(ctx, "the judge's prompt was cut", append(about, "cuts", first.Cuts)...)
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	if failure := explain(err); !failure.unasked && !failure.unpaid {
		j.config.Logger.WarnContext(ctx, "the judge failed", append(about, "cause", failure.Cause, "detail", failure.Detail)...)
	}
}
