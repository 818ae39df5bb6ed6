package judge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/interlock-pdp/interlock/internal/question"
)

// exchange gets one reply, from the fallback if the first model has an outage. It calls write for
// each model that it turns to, while it holds a slot, so requests that wait hold no prompt. budget may be nil.
func (j *Judge) exchange(ctx context.Context, budget question.Budget, write func(Source) (Request, error)) (Reply, error) {
	ctx, cancel := withTimeout(ctx, j.config.Timeout)
	defer cancel()
	select {
	case j.slots <- struct{}{}:
		defer func() { <-j.slots }()
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return Reply{}, &Failure{Cause: fmt.Sprintf("timeout: all %d of the judge's slots stayed busy", cap(j.slots))}
		}
		return Reply{}, ctx.Err()
	}
	if j.fallback == nil {
		return j.first.ask(ctx, budget, write)
	}

	// A model that hangs must leave the fallback time to answer.
	deadline, _ := ctx.Deadline()
	half, cancel := withTimeout(ctx, (time.Until(deadline) / 2).Round(time.Millisecond))
	defer cancel()
	reply, err := j.first.ask(half, budget, write)
	if !isOutage(err) || ctx.Err() != nil {
		return reply, err
	}
	outage := explain(err)
	if !outage.unasked {
		j.config.Logger.WarnContext(ctx, "the judge failed, so its fallback is asked", "model", j.first.Name, "cause", outage.Cause, "detail", outage.Detail)
	}
	reply, err = j.fallback.ask(ctx, budget, write)
	if err == nil || errors.Is(err, context.Canceled) {
		return reply, err
	}
	both := *explain(err)
	both.Cause = fmt.Sprintf("%s; and from the fallback, %s", outage.Cause, both.Cause)
	return reply, &both
}

func withTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, d, &Failure{Cause: fmt.Sprintf("timeout: no answer within %s", d), late: true})
}

// isOutage tells a provider that is down, overloaded or silent from one that answered. A refusal
// or a bad answer is no reason to ask another model: that would be a second chance at a pass.
func isOutage(err error) bool {
	if err == nil {
		return false
	}
	f := explain(err)
	return f.Transient || f.late || f.unasked
}

// Probe returns what is wrong with the key or the name of each model, as far as its provider will
// say without being asked a question.
func (j *Judge) Probe(ctx context.Context, timeout time.Duration) (errs []error) {
	for _, c := range []*circuit{j.first, j.fallback} {
		if c == nil {
			continue
		}
		ctx, cancel := withTimeout(ctx, timeout)
		if err := orEnd(ctx, c.Model.Probe(ctx)); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", c.Name, explain(err)))
		}
		cancel()
	}
	return errs
}
