package judge

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/url"
	"time"
)

// A Model is a provider's language model. Complete makes one attempt, returns when ctx ends, and is
// safe for concurrent use. An answer that the model did not finish is an error, which may come
// with a Reply for the audit log. Errors should be of type *Failure.
type Model interface {
	Complete(ctx context.Context, r Request) (Reply, error)
	// Probe asks the provider whether it knows the key and the model, and spends no tokens.
	Probe(ctx context.Context) error
}

// A Target says where a model is.
type Target struct {
	Model string
	// Base is the base of the provider's API.
	Base *url.URL
	// Key may be empty. KeyOrigin is the flag or variable that it came from, for errors.
	Key, KeyOrigin string
}

// A Source is a model as the judge uses it.
type Source struct {
	// Name is the provider and model for the audit log, such as "openai:gpt-5".
	Name  string
	Model Model
	// ContextTokens is the room for prompt and answer together.
	ContextTokens int
}

// A Request is one prompt.
type Request struct {
	// System holds the fixed instructions, and User everything about the call.
	System, User string
	// Examples come between the two, as earlier turns of the conversation.
	Examples []Example
	// Schema is the JSON Schema of the answer. The order of its properties matters.
	Schema json.RawMessage
	// ContextTokens is the room for prompt and answer, of which the answer may take AnswerTokens.
	ContextTokens, AnswerTokens int
}

// An Example is an input and the answer that it should get.
type Example struct{ User, Answer string }

// Turns returns the request's examples and then its question, each made by user or by model.
func Turns[T any](r Request, user, model func(text string) T) (turns []T) {
	for _, e := range r.Examples {
		turns = append(turns, user(e.User), model(e.Answer))
	}
	return append(turns, user(r.User))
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

	// late is a timeout, and unasked a request that an open circuit turned away.
	late, unasked bool
}

func (f *Failure) Error() string { return f.Cause }

// Failures that every provider can meet.
var (
	ErrCutOff  = &Failure{Cause: "the answer was cut off"}
	ErrSchema  = &Failure{Cause: "the answer does not follow the schema"}
	ErrRefused = &Failure{Cause: "the model refused to answer"}
)

// explain turns any error into a Failure. The text of an unknown error stays out of the cause.
func explain(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Failure{Cause: "timeout: no answer before the request's deadline", late: true}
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

func attempt(ctx context.Context, m Model, r Request) (Reply, error) {
	if ctx.Err() != nil {
		return Reply{}, orEnd(ctx, ctx.Err())
	}
	reply, err := m.Complete(ctx, r)
	return reply, orEnd(ctx, err)
}

// orEnd reports the end of ctx in place of whatever error that caused in the provider. It tells the
// judge's own timeout from the end of the caller's context, whose cause could be anything.
func orEnd(ctx context.Context, err error) error {
	if err == nil || ctx.Err() == nil {
		return err
	}
	if late, ok := errors.AsType[*Failure](context.Cause(ctx)); ok {
		return late
	}
	return ctx.Err()
}
