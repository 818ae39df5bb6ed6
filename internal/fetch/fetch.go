// Package fetch gets the facts that the engine says it needs.
package fetch

import (
	"context"
	"fmt"
	"sync"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A Judge rules on plain-language constraints. It returns a judgement for each, in order.
type Judge interface {
	Ask(ctx context.Context, q question.Question) []*v1.Judgement
}

// An AbsentJudge says why there is no ruling.
type AbsentJudge string

// Ask implements Judge.
func (why AbsentJudge) Ask(_ context.Context, q question.Question) (answers []*v1.Judgement) {
	for _, k := range q.Constraints {
		answers = append(answers, &v1.Judgement{ConstraintId: k.ID, Error: string(why)})
	}
	return answers
}

// Lookups answers a policy's look-ups. A failure is an answer too.
type Lookups interface {
	Look(ctx context.Context, agent, source string, key []string) engine.LookupAnswer
}

type noSources struct{}

func (noSources) Look(context.Context, string, string, []string) engine.LookupAnswer {
	return engine.LookupAnswer{Record: &v1.LookupAnswer{Error: "no sources are configured"}}
}

// Sources are where facts come from.
type Sources struct {
	// Judge may be nil.
	Judge Judge
	// Without Lookups each fails, and without Data none has been put.
	Lookups Lookups
	Data    func(ctx context.Context, name string) (*engine.Datum, error)
	Counter func(ctx context.Context, c session.Claim, now time.Time) (session.Usage, error)
	// Calls returns proposals by their audit IDs. It is nil where there are no records.
	Calls func(ctx context.Context, auditIDs []string) (map[string]*v1.ToolCallProposal, error)
	// Showings returns those of a session from one up to another. It is nil where no memory can be behind.
	Showings func(ctx context.Context, name session.Name, from, to int) ([]session.Showing, error)
}

// Fetch gives each need its fact. The failure of the judge or of a look-up is a fact too, on which the engine decides,
// so only something stored that cannot be read is an error.
func (s Sources) Fetch(ctx context.Context, needs []engine.Need) error {
	if s.Judge == nil {
		s.Judge = AbsentJudge("no judge is configured")
	}
	if s.Lookups == nil {
		s.Lookups = noSources{}
	}
	var asking sync.WaitGroup
	defer asking.Wait()
	for _, need := range needs {
		switch need := need.(type) {
		case *engine.CounterNeed:
			usage, err := s.Counter(ctx, need.Claim, need.Now)
			if err != nil {
				return err
			}
			need.Give(usage)
		case *engine.CallsNeed:
			if err := s.fetchCalls(ctx, need); err != nil {
				return err
			}
		case *engine.MemoryNeed:
			showings, err := s.Showings(ctx, need.Session, need.From, need.To)
			if err != nil {
				return err
			}
			need.Give(showings)
		case *engine.DataNeed:
			if err := s.fetchData(ctx, need); err != nil {
				return err
			}
		case *engine.LookupNeed:
			asking.Go(func() { need.Give(s.Lookups.Look(ctx, need.Agent, need.Source, need.Key)) })
		case *engine.JudgeNeed:
			judge := s.Judge
			if why := need.Question.Unanswerable; why != "" {
				judge = AbsentJudge(why)
			}
			asking.Go(func() { need.Give(judge.Ask(ctx, need.Question)) })
		default:
			panic(fmt.Sprintf("there is no source for a %T", need))
		}
	}
	return nil
}

func (s Sources) fetchData(ctx context.Context, need *engine.DataNeed) error {
	if s.Data == nil {
		need.Give(&engine.Datum{})
		return nil
	}
	datum, err := s.Data(ctx, need.Name)
	need.Give(datum)
	return err
}

func (s Sources) fetchCalls(ctx context.Context, need *engine.CallsNeed) error {
	if s.Calls == nil {
		need.Give(nil)
		return nil
	}
	proposals, err := s.Calls(ctx, need.AuditIDs)
	if err == nil {
		need.Give(proposals)
	}
	return err
}

// Until fetches what a step needs and takes it again, until it needs nothing. It is for callers that hold no lock.
func Until[T any](ctx context.Context, sources Sources, step func() (T, []engine.Need)) (none T, err error) {
	for {
		result, needs := step()
		if len(needs) == 0 {
			return result, nil
		}
		if err := sources.Fetch(ctx, needs); err != nil {
			return none, err
		}
	}
}
