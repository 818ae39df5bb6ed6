// Package fetch gets the facts that the engine says it needs.
package fetch

import (
	"context"
	"fmt"
	"sync"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/judge"
)

// A Judge rules on plain-language constraints. A judgement is never nil.
type Judge interface {
	Ask(ctx context.Context, q judge.Question) *v1.Judgement
}

// An AbsentJudge says why there is no ruling.
type AbsentJudge string

// Ask implements Judge.
func (why AbsentJudge) Ask(_ context.Context, q judge.Question) *v1.Judgement {
	return &v1.Judgement{ConstraintId: q.Constraint.Id, Error: string(why)}
}

// Sources are where facts come from.
type Sources struct {
	// Judge may be nil.
	Judge   Judge
	Counter func(ctx context.Context, c session.Claim, now time.Time) (session.Usage, error)
}

// Fetch gives each need its fact. The judge's failure is a fact too, on which the engine decides,
// so only a counter that cannot be read is an error.
func (s Sources) Fetch(ctx context.Context, needs []engine.Need) error {
	if s.Judge == nil {
		s.Judge = AbsentJudge("no judge is configured")
	}
	var judging sync.WaitGroup
	defer judging.Wait()
	for _, need := range needs {
		switch need := need.(type) {
		case *engine.CounterNeed:
			usage, err := s.Counter(ctx, need.Claim, need.Now)
			if err != nil {
				return err
			}
			need.Give(usage)
		case *engine.JudgeNeed:
			judging.Go(func() { need.Give(s.Judge.Ask(ctx, judge.Question(need.Question))) })
		default:
			panic(fmt.Sprintf("there is no source for a %T", need))
		}
	}
	return nil
}
