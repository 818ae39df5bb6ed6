package engine

import (
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

func init() {
	declareKind("judge", compileJudged)
	declareKind("intent", compileJudged)
}

// A judged constraint is in plain language, and the judge rules on it.
type judged struct{ *constraint }

func compileJudged(e *expressions, path string, k *constraint) kind {
	if !k.Intent && strings.TrimSpace(k.Judge) == "" {
		e.errorf(path, "%s: judge needs the text of a constraint, and has none", e.owner)
	}
	if k.Invariant {
		e.errorf(path+".invariant", "%s is an invariant, so it cannot rest on the judge; write it as require or limit", e.owner)
	}
	e.needsJudge = true
	return judged{k}
}

// NeedsJudge reports whether any constraint or output guard is for the judge.
func (p *Policy) NeedsJudge() bool {
	return p.needsJudge || slices.ContainsFunc(p.guards, (*outputGuard).isJudged)
}

func (judged) checkKind() v1.CheckKind { return v1.CheckKind_CHECK_KIND_JUDGE }

// check leaves the constraint for checkJudged, since code may yet deny the call.
func (j judged) check(d *decision) error {
	d.judged = append(d.judged, j.constraint)
	return nil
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

func (d *decision) checkJudged() {
	// Rulings do not count here, or the first violation would hide the others.
	d.judged = slices.DeleteFunc(d.judged, func(k *constraint) bool { return !d.judgeMatters(k) })
	var late []*JudgeNeed
	for _, k := range d.judged {
		switch need := d.question(k); {
		case need.answer != nil:
			d.Judgements = append(d.Judgements, need.answer)
			if f := k.judgedBy(need.answer, "call"); f != nil {
				d.keep(f)
			}
		case d.Judging == JudgeEnforced && k.inTest():
			late = append(late, need)
		default:
			d.Needs = append(d.Needs, need)
		}
	}
	if len(late) > 0 {
		d.Late = d.leaveForLater(late)
	}
}

// question returns the same need each time that the call is decided, so the judge is asked once.
func (c *Call) question(k *constraint) *JudgeNeed {
	if c.questions == nil {
		c.questions = map[*constraint]*JudgeNeed{}
	}
	if c.questions[k] == nil {
		c.questions[k] = &JudgeNeed{constraint: k}
	}
	need := c.questions[k]
	need.Question = Question{Constraint: k.Constraint, Tool: c.tool.Tool, Proposal: c.Proposal, History: c.history, Principal: c.who.GetPrincipal(), Now: c.Now}
	return need
}

func (d *decision) leaveForLater(needs []*JudgeNeed) *Late {
	late := &Late{}
	for _, need := range needs {
		late.Needs = append(late.Needs, need)
	}
	late.Finish = func() *v1.LateJudgements {
		result := &v1.LateJudgements{TestVerdict: d.Response.TestVerdict}
		for _, need := range needs {
			result.Judgements = append(result.Judgements, need.answer)
			if f := need.constraint.judgedBy(need.answer, "call"); f != nil {
				result.Findings = append(result.Findings, f.Finding)
				result.TestVerdict = stricter(result.TestVerdict, f.verdict)
			}
		}
		return result
	}
	return late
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
		f.Message = join(f.told, "The judge says: "+j.Rationale)
		if j.Doubt != "" {
			f.Message = join(f.told, "The judge passed it, but "+j.Doubt+".")
		}
	default:
		what := fmt.Sprintf("The judge could not check the constraint %q", k.Id)
		f = newFinding(k.policy, k, k.otherwise(), v1.Code_CODE_JUDGE_UNAVAILABLE, what+".")
		f.Message, f.Retryable = what+": "+j.Error+".", true
	}
	return f
}
