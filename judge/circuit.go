package judge

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/interlock-pdp/interlock/internal/question"
)

const (
	// A circuit opens after this many outages in a row, and lets one request through after each pause.
	circuitFailures = 5
	circuitPause    = 10 * time.Second
)

// A circuit stops asking a model that is down, so that callers fail at once and the provider can recover.
type circuit struct {
	Source
	breaker *gobreaker.TwoStepCircuitBreaker[struct{}]
	// patience is how long a model must have been silent for a timeout to count against it. A
	// caller's short deadline, or a long wait for a slot, says nothing about the model.
	patience   time.Duration
	lastOutage atomic.Pointer[Failure]
}

var errNoSign = errors.New("the request says nothing about the model")

func newCircuit(s Source, c Config) *circuit {
	if s.ContextTokens <= 0 {
		s.ContextTokens = DefaultContextTokens
	}
	if s.AnswerTokens <= 0 {
		s.AnswerTokens = min(s.ContextTokens/8, 8192)
	}
	return &circuit{Source: s, patience: c.Timeout / 4, breaker: gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:      circuitPause,
		ReadyToTrip:  func(n gobreaker.Counts) bool { return n.ConsecutiveFailures >= circuitFailures },
		IsExcluded:   func(err error) bool { return errors.Is(err, errNoSign) },
		IsSuccessful: func(err error) bool { return !isOutage(err) },
		OnStateChange: func(_ string, from, to gobreaker.State) {
			if from == gobreaker.StateClosed {
				c.Logger.Error("the judge is down, and is tried again after each pause", "model", s.Name, "pause", circuitPause)
			} else if to == gobreaker.StateClosed {
				c.Logger.Info("the judge answers again", "model", s.Name)
			}
		},
	})}
}

func (c *circuit) ask(ctx context.Context, budget question.Budget, write func(Source) (Request, error)) (Reply, error) {
	request, err := write(c.Source)
	if err != nil {
		return Reply{}, err
	}
	if budget == nil {
		return c.send(ctx, request)
	}
	estimate := request.promptTokens()
	settle, err := budget.Reserve(ctx, estimate+int64(request.AnswerTokens))
	if err != nil {
		return Reply{}, &Failure{Cause: err.Error(), unpaid: true}
	}
	reply, err := c.send(ctx, request)
	used := max(reply.InputTokens, 0) + max(reply.OutputTokens, 0)
	// A provider that did not count the tokens, or was not waited for, may charge for them all the same.
	if used == 0 && (err == nil || reply.Text != "" || ctx.Err() != nil) {
		used = estimate
	}
	settle(used)
	return reply, err
}

func (c *circuit) send(ctx context.Context, request Request) (Reply, error) {
	done, err := c.breaker.Allow()
	if err != nil {
		return Reply{}, &Failure{Cause: fmt.Sprintf("the model is not asked for now, after repeated failures: %s", c.lastOutage.Load().Cause), unasked: true}
	}
	start := time.Now()
	reply, err := complete(ctx, c.Model, request)
	if errors.Is(err, context.Canceled) || err != nil && explain(err).late && time.Since(start) < c.patience {
		done(errNoSign)
		return reply, err
	}
	if isOutage(err) {
		c.lastOutage.Store(explain(err))
	}
	done(err)
	return reply, err
}
