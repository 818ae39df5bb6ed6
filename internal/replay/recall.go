package replay

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// A recalledJudge repeats what the judge said of one call, where it is asked the same question.
type recalledJudge struct {
	// answers are by the wording of their constraints.
	answers map[string]*v1.Judgement
	// live may be nil. A new question is then taken as met, and assumed is set.
	live    fetch.Judge
	assumed bool
}

func (r *recalledJudge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	answers := make([]*v1.Judgement, len(q.Constraints))
	var unanswered []question.Constraint
	for i, k := range q.Constraints {
		switch stored := r.answers[wordingOf(k.Text, k.Intent)]; {
		case stored != nil && (stored.Error == "" || r.live == nil):
			answers[i] = stored
		case r.live != nil:
			unanswered = append(unanswered, k)
		default:
			r.assumed = true
			answers[i] = &v1.Judgement{ConstraintId: k.ID, Ruling: v1.Ruling_RULING_COMPLIES}
		}
	}
	if unanswered != nil {
		q.Constraints = unanswered
		for _, fresh := range r.live.Ask(ctx, q) {
			answers[slices.Index(answers, nil)] = fresh
		}
	}
	return answers
}

// A steadyJudge gives the same question about one call the same answer, so that chance is not taken for a change.
type steadyJudge struct {
	fetch.Judge
	briefing func() string
	rulings  map[string]*v1.Judgement
}

func (b *Backtest) liveJudge(a engine.Agent, stored *v1.Decision) fetch.Judge {
	briefing := func() string {
		return fmt.Sprint(a.Briefing(stored.Proposal.GetTool(), transcript.NewHistory(stored.History.Messages)))
	}
	return steadyJudge{Judge: b.Judge, briefing: briefing, rulings: b.rulings}
}

func (j steadyJudge) Ask(ctx context.Context, q question.Question) (answers []*v1.Judgement) {
	briefing, all := j.briefing(), q.Constraints
	keyOf := func(k question.Constraint) string {
		k.ID = ""
		return fmt.Sprintf("%q %+v", briefing, k)
	}
	q.Constraints = slices.DeleteFunc(slices.Clone(all), func(k question.Constraint) bool { return j.rulings[keyOf(k)] != nil })
	if len(q.Constraints) > 0 {
		for i, ruling := range j.Judge.Ask(ctx, q) {
			j.rulings[keyOf(q.Constraints[i])] = ruling
		}
	}
	for _, k := range all {
		answers = append(answers, j.rulings[keyOf(k)])
	}
	return answers
}

// wordingOf is empty for a constraint that is not for the judge.
func wordingOf(text string, intent bool) string {
	if intent {
		return "\x00intent"
	}
	return text
}

// recall returns a judge with the stored answers that still fit under the agent's draft.
func (b *Backtest) recall(ctx context.Context, draft engine.Agent, stored *v1.Decision, mayAsk bool) (*recalledJudge, error) {
	r := &recalledJudge{answers: map[string]*v1.Judgement{}}
	if mayAsk && b.Judge != nil {
		r.live = b.liveJudge(draft, stored)
	}
	answers := slices.Concat(stored.Judgements, stored.Late.GetJudgements())
	if len(answers) == 0 {
		return r, nil
	}
	then, err := b.agentOf(ctx, stored)
	if then == nil {
		return r, err
	}
	history, tool := transcript.NewHistory(stored.History.Messages), stored.Proposal.GetTool()
	if then.Briefing(tool, history) != draft.Briefing(tool, history) {
		return r, nil
	}
	for _, answer := range answers {
		// An ID that both policies have does not say which question was answered.
		asked := judgedConstraints(*then, func(k *v1.Constraint) bool { return k.Id == answer.ConstraintId })
		if len(asked) != 1 {
			continue
		}
		wording := wordingOf(asked[0].Judge, asked[0].Intent)
		takesOtherPermissions := func(k *v1.Constraint) bool {
			isSame := func(a, b *v1.PermissionSource) bool { return proto.Equal(a, b) }
			return wordingOf(k.Judge, k.Intent) == wording && !slices.EqualFunc(k.PermissionFrom, asked[0].PermissionFrom, isSame)
		}
		if len(judgedConstraints(draft, takesOtherPermissions)) == 0 {
			r.answers[wording] = answer
		}
	}
	return r, nil
}

func judgedConstraints(a engine.Agent, match func(*v1.Constraint) bool) (found []*v1.Constraint) {
	for _, p := range a.Policies() {
		for _, k := range p.Source.Constraints {
			if wordingOf(k.Judge, k.Intent) != "" && match(k) {
				found = append(found, k)
			}
		}
	}
	return found
}

// revisions are those that made a decision.
type revisions struct {
	agent       string
	own, shared int32
}

// agentOf returns nil if a revision that decided no longer loads.
func (b *Backtest) agentOf(ctx context.Context, stored *v1.Decision) (*engine.Agent, error) {
	const mostKept = 64
	key := revisions{stored.History.Agent, stored.Response.PolicyRevision, stored.SharedPolicyRevision}
	if known, ok := b.pastAgents[key]; ok {
		return known, nil
	}
	agent, err := b.Catalog.AgentOf(ctx, stored)
	if b.pastAgents == nil || len(b.pastAgents) == mostKept {
		b.pastAgents = map[revisions]*engine.Agent{}
	}
	b.pastAgents[key] = agent
	return agent, err
}
