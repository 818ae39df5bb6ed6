package judge

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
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
	// Base is the base of the provider's API. It is nil if the provider's SDK is to find that.
	Base *url.URL
	// Key may be empty. KeyOrigin is the flag or variable that it came from, for errors.
	Key, KeyOrigin string
	// Header is sent with each request. Its values may be secret.
	Header http.Header
	// Temperature and Effort are sent only if they are set. Effort is in the provider's own word.
	Temperature *float64
	Effort      string
	// CacheMarks tells the provider which parts of a prompt to keep.
	CacheMarks bool
}

// A Source is a model as the judge uses it.
type Source struct {
	// Name is the provider and model for the audit log, such as "openai:gpt-5".
	Name  string
	Model Model
	// ContextTokens is the room for prompt and answer together, and AnswerTokens that for the answer
	// with any hidden reasoning. By default that is an eighth, and at most 8,192.
	ContextTokens, AnswerTokens int
	// Tuning names any settings that change the model's answers.
	Tuning string
}

// A Request is one prompt.
type Request struct {
	// System holds the fixed instructions, and User everything about the call.
	System string
	User   []Part
	// Examples come between the two, as earlier turns of the conversation.
	Examples []Example
	// Schema is the JSON Schema of the answer. The order of its properties matters.
	Schema json.RawMessage
	// ContextTokens is the room for prompt and answer, of which the answer may take AnswerTokens.
	ContextTokens, AnswerTokens int
}

// An Example is an input and the answer that it should get.
type Example struct{ User, Answer string }

// A Part is a piece of a turn.
type Part struct {
	Text string
	// Cache means that later requests are likely to be the same up to its end. A request has at most four such.
	Cache bool
}

// A Turn is what one side says.
type Turn struct {
	FromModel bool
	Parts     []Part
}

// Text returns the parts as one.
func (t Turn) Text() string {
	var text strings.Builder
	for _, p := range t.Parts {
		text.WriteString(p.Text)
	}
	return text.String()
}

// Turns returns the request's examples and then its question.
func (r Request) Turns() (turns []Turn) {
	for i, e := range r.Examples {
		// Not every provider takes a mark on the model's own turn.
		asked := Part{Text: e.User, Cache: i == len(r.Examples)-1}
		turns = append(turns, Turn{Parts: []Part{asked}}, Turn{FromModel: true, Parts: []Part{{Text: e.Answer}}})
	}
	return append(turns, Turn{Parts: r.User})
}

// promptTokens errs on the high side.
func (r Request) promptTokens() int64 {
	total := sizeOf(r.System)
	for _, turn := range r.Turns() {
		total += sizeOf(turn.Text())
	}
	return int64(total/token) + templateTokens
}

// A Reply is a model's answer and what it cost.
type Reply struct {
	Text string
	// Model is the provider's name for the model that answered, if it gives one.
	Model string
	// CachedTokens are among the InputTokens.
	InputTokens, CachedTokens, OutputTokens int64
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
	// Rejected means that the provider did not take the request as it was written.
	Rejected bool

	// late is a timeout, unasked a request that an open circuit turned away, and unpaid one that a budget did.
	late, unasked, unpaid bool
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
