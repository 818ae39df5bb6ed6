// Package dryrun runs the engine against state that is all in memory, and stores nothing. Policy
// tests, replay, backtests and drafting go through it.
package dryrun

import (
	"context"
	"time"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
)

// Windows are the counters of limits with a window.
type Windows interface {
	Usage(c session.Claim, now time.Time) session.Usage
	Spend(c session.Claim, now time.Time)
}

// Decide decides a call, and changes nothing. t may be nil. It fails only if the sources do.
func Decide(ctx context.Context, call *engine.Call, sources fetch.Sources, t *engine.Task, windows Windows) (*engine.Decision, error) {
	sources.Counter = func(_ context.Context, c session.Claim, now time.Time) (session.Usage, error) {
		return windows.Usage(c, now), nil
	}
	return fetch.Until(ctx, sources, func() (*engine.Decision, []engine.Need) {
		d := call.Decide(t)
		return d, d.Needs
	})
}

// Review runs the output guards on an answer, as Decide decides a call.
func Review(ctx context.Context, answer *engine.ProposedAnswer, sources fetch.Sources, t *engine.Task) (*engine.Review, error) {
	return fetch.Until(ctx, sources, func() (*engine.Review, []engine.Need) {
		review := answer.Review(t)
		return review, review.Needs
	})
}
