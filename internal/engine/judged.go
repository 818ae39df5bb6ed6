package engine

import (
	"context"
	"fmt"
	"slices"
	"sync"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/judge"
)

// A Judge rules on plain-language constraints. A judgement is never nil.
type Judge interface {
	Ask(ctx context.Context, q judge.Question) *v1.Judgement
}

// Judging says when the judge is asked.
type Judging int

const (
	// JudgeAll waits for every answer.
	JudgeAll Judging = iota
	// JudgeEnforced leaves the constraints in test mode for after the reply.
	JudgeEnforced
	// JudgeNone takes every judged constraint as met.
	JudgeNone
)

// A Question is a constraint that the judge must rule on.
type Question struct{ constraint *constraint }

func (d *decision) checkJudged() {
	// Answers do not count here, or the first violation would hide the others.
	d.judged = slices.DeleteFunc(d.judged, func(k *constraint) bool { return !d.judgeMatters(k) })
	for _, k := range d.judged {
		answer := d.answers[k]
		switch {
		case answer != nil:
			d.Judgements = append(d.Judgements, answer)
		case d.Judging == JudgeEnforced && k.inTest():
			d.Late = append(d.Late, Question{k})
			continue
		default:
			d.Questions = append(d.Questions, Question{k})
			continue
		}
		if f := k.judgedBy(answer, "call"); f != nil {
			d.keep(f)
		}
	}
}

func (d *decision) judgeMatters(k *constraint) bool {
	status := session.Status(d.approval.GetApproval(), d.Now)
	waived := k.otherwise() == ask && wasShown(d.granted(), k)
	rejected := status == session.Rejected && !d.rejectionInTest()
	return d.Judging != JudgeNone && d.verdictIfEnforced(k.policy) != deny && !rejected && !waived
}

// judgedBy returns nil only for a clear pass. subject is "call" or "answer".
func (k *constraint) judgedBy(j *v1.Judgement, subject string) (f *finding) {
	switch {
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_COMPLIES:
		return nil
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_VIOLATES:
		f = k.failure(v1.Code_CODE_JUDGE_VIOLATED, "The "+subject+" breaks the constraint %q.")
		f.Message = join(f.told, "The judge says: "+j.Rationale)
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_UNCERTAIN:
		f = k.failure(v1.Code_CODE_JUDGE_UNCERTAIN, "The conversation does not show that the "+subject+" meets the constraint %q.")
		if f.Message = join(f.told, "The judge says: "+j.Rationale); j.Doubt != "" {
			f.Message = join(f.told, "The judge passed it, but "+j.Doubt+".")
		}
	default:
		what := fmt.Sprintf("The judge could not check the constraint %q", k.Id)
		f = newFinding(k.policy, k, k.otherwise(), v1.Code_CODE_JUDGE_UNAVAILABLE, what+".")
		f.Message, f.Retryable = what+": "+j.Error+".", true
	}
	return f
}

// Ask puts questions to the judge in parallel, and keeps the answers for Decide. j may be nil.
func (c *Call) Ask(ctx context.Context, j Judge, questions []Question) {
	if c.answers == nil {
		c.answers = map[*constraint]*v1.Judgement{}
	}
	for i, answer := range c.ask(ctx, j, questions) {
		c.answers[questions[i].constraint] = answer
	}
}

// AskLate answers a decision's late questions. It may run beside other calls of the conversation.
func (c *Call) AskLate(ctx context.Context, j Judge, d *Decision) *v1.LateJudgements {
	late := &v1.LateJudgements{Judgements: c.ask(ctx, j, d.Late), TestVerdict: d.Response.TestVerdict}
	for i, answer := range late.Judgements {
		if f := d.Late[i].constraint.judgedBy(answer, "call"); f != nil {
			late.Findings, late.TestVerdict = append(late.Findings, f.Finding), stricter(late.TestVerdict, f.verdict)
		}
	}
	return late
}

func (c *Call) ask(ctx context.Context, j Judge, questions []Question) []*v1.Judgement {
	answers := make([]*v1.Judgement, len(questions))
	var wg sync.WaitGroup
	for i, q := range questions {
		if j == nil {
			answers[i] = &v1.Judgement{ConstraintId: q.constraint.Id, Error: "no judge is configured"}
			continue
		}
		wg.Go(func() {
			answers[i] = j.Ask(ctx, judge.Question{
				Constraint: q.constraint.Constraint, Tool: c.tool.Tool, Proposal: c.Proposal,
				History: c.history, Principal: c.who.GetPrincipal(), Now: c.Now,
			})
		})
	}
	wg.Wait()
	return answers
}
