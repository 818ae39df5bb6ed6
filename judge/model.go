package judge

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"time"
)

// A Model is a provider's language model. Complete makes one attempt, returns when ctx ends, and is
// safe for concurrent use. An answer that the model did not finish is an error, which may come
// with a Reply for the audit log. Errors should be of type *Failure.
type Model interface {
	Complete(ctx context.Context, r Request) (Reply, error)
}

// A Request is one prompt.
type Request struct {
	// System holds the fixed instructions, and User everything about the call.
	System, User string
	// Schema is the JSON Schema of the answer. The order of its properties matters.
	Schema json.RawMessage
	// ContextTokens is the room for prompt and answer, of which the answer may take AnswerTokens.
	ContextTokens, AnswerTokens int
}

// A Reply is a model's answer and what it cost.
type Reply struct {
	Text                      string
	InputTokens, OutputTokens int64
}

// A Failure says why a model gave no usable answer.
type Failure struct {
	// Cause is audited and shown to callers, so it holds no secret and none of the provider's text.
	Cause string
	// Detail is the provider's own explanation, for the operator's log only.
	Detail string
	// Transient means that another attempt may work, though not before RetryAfter.
	Transient  bool
	RetryAfter time.Duration
}

func (f *Failure) Error() string { return f.Cause }

// Failures that every provider can meet.
var (
	ErrCutOff  = &Failure{Cause: "the answer was cut off"}
	ErrRefused = &Failure{Cause: "the model refused to answer"}
)

// explain turns any error into a Failure. The text of an unknown error stays out of the cause.
func explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Failure{Cause: "timeout: no answer before the request's deadline"}
	case errors.Is(err, context.Canceled):
		return &Failure{Cause: "the request was cancelled"}
	default:
		return &Failure{Cause: "the model failed", Detail: err.Error()}
	}
}

const retryPause = 100 * time.Millisecond

// complete asks the model, and once more after a transient failure if the deadline leaves time.
func complete(ctx context.Context, m Model, r Request) (Reply, error) {
	reply, err := attempt(ctx, m, r)
	failure, ok := errors.AsType[*Failure](err)
	if !ok || !failure.Transient {
		return reply, err
	}
	pause := max(failure.RetryAfter, retryPause) + rand.N(retryPause) //nolint:gosec // Jitter needs no secrecy.
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return reply, err
	}
	select {
	case <-time.After(pause):
		return attempt(ctx, m, r)
	case <-ctx.Done():
		return reply, err
	}
}

// attempt reports the end of ctx in place of whatever error that caused in the provider.
func attempt(ctx context.Context, m Model, r Request) (Reply, error) {
	if ctx.Err() != nil {
		return Reply{}, whyEnded(ctx)
	}
	reply, err := m.Complete(ctx, r)
	if err != nil && ctx.Err() != nil {
		return reply, whyEnded(ctx)
	}
	return reply, err
}

// whyEnded tells the judge's own timeout from the end of the caller's context, whose cause could
// be anything.
func whyEnded(ctx context.Context) error {
	if late, ok := errors.AsType[*Failure](context.Cause(ctx)); ok {
		return late
	}
	return ctx.Err()
}
