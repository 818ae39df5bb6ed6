package engine

import (
	"fmt"
	"slices"
	"strings"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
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

// Rulings are the judge's part in a decision, for its record.
type Rulings struct {
	Judgements []*v1.Judgement
	// Unused has what the judge said that no longer fits the session.
	Unused []*v1.Judgement
	// AllowedCalls has the audit IDs of the calls that it was shown beside the history.
	AllowedCalls []string
}

// judging is the working state of the judge's part in a decision.
type judging struct {
	judged []*constraint
	// isJudged means that an enforced constraint for the judge applies.
	isJudged bool
	// wasDoubted means that the judge must be asked again, and did not pass the call before.
	wasDoubted bool
	// unjudged has the constraints that are left for later, or taken as met.
	unjudged   []*constraint
	denials    []*storagev1.Denial
	heardSoFar *storagev1.Heard
}

func (d *decision) checkJudged() {
	d.isJudged = slices.ContainsFunc(d.judged, func(k *constraint) bool { return !k.inTest() })
	isPending := session.Status(d.approval.GetApproval(), d.Now) == session.Pending
	// New rulings do not count here, or the first violation would hide the others.
	var open []*constraint
	for _, k := range slices.DeleteFunc(d.judged, func(k *constraint) bool { return !d.judgeMatters(k) }) {
		if d.isLeftOut(k) {
			d.unjudged = append(d.unjudged, k)
		} else if isPending && k.otherwise() == ask && wasShown(d.approval, k) {
			d.takeRuling(k, d.awaited(k), findForCall)
		} else if denial := d.standingDenial(k); denial != nil {
			d.takeRuling(k, denial, findForCall)
		} else {
			open = append(open, k)
		}
	}
	// A call that waits for a person is decided again once they answer. One that a host asks about is not.
	waits := isPending && !d.hostMayAsk() && d.verdict() == ask
	open = slices.DeleteFunc(open, func(k *constraint) bool { return waits || !d.judgeMatters(k) })

	for i, ruling := range d.consult(open) {
		d.takeRuling(open[i], ruling, findForCall)
	}
	if d.Judging == JudgeEnforced && len(d.Needs) == 0 {
		d.leaveForLater(findForCall)
	}
}

// isLeftOut reports whether the decision does not wait for a ruling on k.
func (d *decision) isLeftOut(k *constraint) bool {
	return d.Judging == JudgeNone || d.Judging == JudgeEnforced && k.inTest()
}

// A rulingReader returns the finding that a ruling makes, or nil for a pass.
type rulingReader func(*constraint, *v1.Judgement) *finding

func findForCall(k *constraint, ruling *v1.Judgement) *finding { return k.judgedBy(ruling, "call") }

func (d *decision) takeRuling(k *constraint, ruling *v1.Judgement, find rulingReader) {
	d.Judgements = append(d.Judgements, ruling)
	d.noteDenial(k, ruling)
	if f := find(k, ruling); f != nil {
		d.keep(f)
	}
}

// consult returns the judge's ruling on each constraint, or else nothing, and adds a need.
func (d *decision) consult(constraints []*constraint) []*v1.Judgement {
	d.asked = slices.DeleteFunc(d.asked, func(n *JudgeNeed) bool { return n.answers == nil })
	rulings := make([]*v1.Judgement, len(constraints))
	var doubted bool
	for _, need := range d.asked {
		doubted = slices.ContainsFunc(need.answers, isDenial)
		if !need.holds(d) {
			continue
		}
		for i, k := range need.constraints {
			if at := slices.Index(constraints, k); at >= 0 && rulings[at] == nil {
				rulings[at] = need.answers[i]
				d.AllowedCalls = need.shownIDs(d)
			}
		}
	}
	var missing []*constraint
	for i, k := range constraints {
		if rulings[i] == nil {
			missing = append(missing, k)
		}
	}
	if missing == nil {
		return rulings
	}
	d.wasDoubted = doubted
	if need := d.prepare(missing); need != nil {
		d.asked, d.Needs = append(d.asked, need), append(d.Needs, need)
	}
	return nil
}

// unusedJudgements returns those that were paid for, and are not among the decision's.
func (d *decision) unusedJudgements() (unused []*v1.Judgement) {
	for _, need := range d.asked {
		for _, j := range need.answers {
			if !slices.Contains(d.Judgements, j) {
				unused = append(unused, j)
			}
		}
	}
	return unused
}

// leaveForLater has the judge rule on the unjudged constraints after the reply.
func (d *decision) leaveForLater(find rulingReader) {
	if len(d.unjudged) == 0 {
		return
	}
	need := d.prepare(d.unjudged)
	if need == nil {
		return
	}
	if len(d.Judgements) == 0 {
		d.AllowedCalls = need.shownIDs(d)
	}
	d.Late = &Late{Needs: []Need{need}, Finish: func() *v1.LateJudgements {
		result := &v1.LateJudgements{TestVerdict: d.Response.TestVerdict, Judgements: need.answers}
		for i, k := range need.constraints {
			if f := find(k, need.answers[i]); f != nil {
				result.Findings = append(result.Findings, f.Finding)
				result.TestVerdict = stricter(result.TestVerdict, f.verdict)
			}
		}
		return result
	}}
}

// unjudgedReason says why a decision with no finding has not passed every check.
func (d *decision) unjudgedReason() string {
	which := fmt.Sprintf("%q", d.unjudged[0].Id)
	if more := len(d.unjudged) - 1; more > 0 {
		which += fmt.Sprintf(" and %d more", more)
	}
	if d.Judging == JudgeNone {
		return "Allowed without asking the judge about " + which + "."
	}
	return "Allowed before the judge had ruled on " + which + ", in test mode."
}

func (d *decision) judgeMatters(k *constraint) bool {
	status := session.Status(d.approval.GetApproval(), d.Now)
	waived := k.otherwise() == ask && wasShown(d.granted(d.judgedWithApprovers()...), k)
	rejected := status == session.Rejected && !d.rejectionInTest()
	return d.verdictIfEnforced(k.policy) != deny && !rejected && !waived
}

// judgedWithApprovers returns those of the call's judged constraints that name approvers, and that a granted approval would waive.
func (d *decision) judgedWithApprovers() (all []*constraint) {
	approval := d.granted()
	for _, k := range d.covered {
		hasFinding := slices.ContainsFunc(d.findings, func(f *finding) bool { return f.constraint == k })
		if k.Approvers != nil && k.kind.checkKind() == v1.CheckKind_CHECK_KIND_JUDGE && !hasFinding && wasShown(approval, k) {
			all = append(all, k)
		}
	}
	return all
}

// judgedBy returns nil only for a clear pass. subject is "call" or "answer".
func (k *constraint) judgedBy(j *v1.Judgement, subject string) (f *finding) {
	switch {
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_COMPLIES:
		return nil
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_VIOLATES:
		f = k.failure(v1.Code_CODE_JUDGE_VIOLATED, "The "+subject+" breaks the constraint %q.")
		f.quoteJudge(j.Rationale)
	case j.Error == "" && j.Ruling == v1.Ruling_RULING_UNCERTAIN:
		f = k.failure(v1.Code_CODE_JUDGE_UNCERTAIN, "The conversation does not show that the "+subject+" meets the constraint %q.")
		if j.Doubt != "" {
			f.judgeDoubt = "The judge passed it, but " + j.Doubt + "."
			f.Message = join(f.told, f.judgeDoubt)
		} else {
			f.quoteJudge(j.Rationale)
		}
	default:
		what := fmt.Sprintf("The judge could not check the constraint %q", k.Id)
		f = newFinding(k.policy, k, k.otherwise(), v1.Code_CODE_JUDGE_UNAVAILABLE, what+".")
		f.Message, f.Retryable = what+": "+j.Error+".", true
	}
	return f
}

// longestSaying bounds what an agent is told in the judge's words.
const longestSaying = 300

func (f *finding) quoteJudge(rationale string) {
	f.Message = join(f.told, "The judge says: "+rationale)
	f.judgeSays = oneLine(rationale)
	if characters := []rune(f.judgeSays); len(characters) > longestSaying {
		f.judgeSays = string(characters[:longestSaying]) + "…"
	}
}
