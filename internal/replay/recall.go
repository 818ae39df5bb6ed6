package replay

import (
	"context"
	"slices"
	"sync/atomic"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/judge"
)

// A recalledJudge repeats what the judge said of one call, where it is asked the same question.
type recalledJudge struct {
	answers map[string]*v1.Judgement // by question
	// live may be nil. A new question is then taken as met, and assumed is set.
	live    fetch.Judge
	assumed atomic.Bool
}

func (r *recalledJudge) Ask(ctx context.Context, q judge.Question) *v1.Judgement {
	switch answer := r.answers[questionOf(q.Constraint)]; {
	case answer != nil && (answer.Error == "" || r.live == nil):
		return answer
	case r.live != nil:
		return r.live.Ask(ctx, q)
	}
	r.assumed.Store(true)
	return &v1.Judgement{ConstraintId: q.Constraint.Id, Ruling: v1.Ruling_RULING_COMPLIES}
}

// questionOf is empty for a constraint that is not for the judge.
func questionOf(k *v1.Constraint) string {
	if k.Intent {
		return "\x00intent"
	}
	return k.Judge
}

func (b *Backtest) recall(ctx context.Context, stored *v1.Decision, mayAsk bool) (*recalledJudge, error) {
	r := &recalledJudge{answers: map[string]*v1.Judgement{}}
	if mayAsk {
		r.live = b.Judge
	}
	for _, answer := range slices.Concat(stored.Judgements, stored.Late.GetJudgements()) {
		own, err := b.questionsOf(ctx, policyRevision{stored.History.Agent, stored.Response.PolicyRevision})
		if err != nil {
			return nil, err
		}
		shared, err := b.questionsOf(ctx, policyRevision{engine.Everyone, stored.SharedPolicyRevision})
		if err != nil {
			return nil, err
		}
		// An ID that both policies have does not say which question was answered.
		if a, b := own[answer.ConstraintId], shared[answer.ConstraintId]; a == "" || b == "" {
			r.answers[a+b] = answer
		}
	}
	return r, nil
}

type policyRevision struct {
	agent  string
	number int32
}

// questionsOf returns a revision's questions by their constraints' IDs.
func (b *Backtest) questionsOf(ctx context.Context, r policyRevision) (map[string]string, error) {
	if known, ok := b.questions[r]; ok || r.number == 0 {
		return known, nil
	}
	revision, err := b.store.Revision(ctx, r.agent, r.number)
	if b.questions == nil {
		b.questions = map[policyRevision]map[string]string{}
	}
	b.questions[r] = map[string]string{}
	for _, k := range revision.Policy.GetConstraints() {
		if question := questionOf(k); question != "" {
			b.questions[r][k.Id] = question
		}
	}
	return b.questions[r], err
}
