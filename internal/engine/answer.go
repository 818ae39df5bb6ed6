package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
	"github.com/interlock-pdp/interlock/internal/rules"
)

const defaultRefusal = "This answer was withheld."

// answering stands for an answer where the judge expects a tool.
var answering = &tool{Tool: &v1.Tool{Name: "answer_user", Description: "Shows the agent's answer, which is `text`, to the user."}}

// An Answer is text for the output guards: the agent's answer, or the result of ResultOf.
type Answer struct {
	Text, ResultOf string
	Now            time.Time
	Judging        Judging
	// ToAgent is that of a CheckOutputRequest.
	ToAgent bool
}

// A ProposedAnswer is an answer and what has been learnt for it, which spares work when it is reviewed again.
type ProposedAnswer struct {
	Answer
	*Conversation

	gathered *guard.Evidence
	// remembered has the sensitive values of the session's task.
	remembered []*storagev1.SensitiveValue
	// call stands for the answer before the judge, and keeps the rulings on the text judgedText.
	call       *Call
	judgedText string
}

// ProposeAnswer prepares an answer for Review.
func (c *Conversation) ProposeAnswer(a Answer) *ProposedAnswer {
	call := &Call{Request: Request{Now: a.Now, Judging: a.Judging}, Conversation: c, tool: answering}
	return &ProposedAnswer{Answer: a, Conversation: c, call: call}
}

// Forget is that of a Call.
func (a *ProposedAnswer) Forget() { a.call.Forget() }

// A Review is what the guards make of an answer.
type Review struct {
	// Needs is as in a Decision.
	Needs []Need

	// Response has no audit ID.
	Response *v1.CheckOutputResponse
	Rulings
	Outside OutsideFacts
	// Denials are for the session to keep.
	Denials []*storagev1.Denial
	// Enforced is the text that would be shown with nothing in test mode.
	Enforced string
	// Late is nil unless the judge is still to rule on guards in test mode.
	Late *Late
}

// reviewing is the working state of one run of Review.
type reviewing struct {
	d     *decision
	a     *ProposedAnswer
	shown string
	// cuts has what the guards remove, and testCuts what those in test mode would.
	cuts, testCuts []guard.Hit
}

// Review runs the guards against the state of a session and its task, which it does not change. t is nil without a session.
func (a *ProposedAnswer) Review(t *Task) *Review {
	r := &reviewing{d: a.call.begin(t), a: a}
	if a.agent.Own == nil {
		r.d.unknownAgent()
		return r.finish(nil)
	}
	if a.ToAgent && a.ResultOf == "" && r.d.isChild() {
		r.shown = a.Text
		review := r.finish(nil)
		review.Response.Reason = "No guard ran, since the answer goes to another agent."
		return review
	}
	if r.d.task.Erased && a.agent.hidesValues() {
		r.d.add(nil, nil, deny, v1.Code_CODE_SESSION_ENDED, "This session's task has ended, and the values that it must hide are not known.").Action = withhold
		return r.finish(nil)
	}
	a.remembered = r.d.task.Sensitive()
	r.d.facts.Answer = a.Text
	var guards []*outputGuard
	for _, g := range a.agent.guards() {
		if r.applies(g) {
			guards = append(guards, g)
		}
	}
	for _, g := range guards {
		if g.find != nil {
			r.look(g)
		}
	}

	// Conditions and the judge see what is left of the answer. A let may have read it as it was.
	r.shown = guard.Remove(a.Text, r.cuts)
	r.d.facts.Answer = r.shown
	r.d.scopes = [2]*rules.Scope{}
	for _, g := range guards {
		if g.require != nil && !r.holds(g, g.require, true) {
			f := r.keep(g, g.failure(v1.Code_CODE_RULE_VIOLATED, "The answer breaks the constraint %q."))
			f.tell(r.d.scope(g.policy).Advice())
		}
	}
	return r.finish(guards)
}

func (r *reviewing) applies(g *outputGuard) bool {
	if r.a.ResultOf != "" && g.data == nil {
		return false
	}
	return g.unless == nil || !r.holds(g, g.unless, false)
}

// holds denies the answer if the rule cannot run, and then returns onError.
func (r *reviewing) holds(g *outputGuard, rule *rules.Expr, onError bool) bool {
	r.d.scope(g.policy).Begin()
	holds, err := r.d.scope(g.policy).Permits(rule)
	if err != nil {
		r.d.cannotRun(g.policy, g.constraint, fmt.Sprintf("The guard %q", g.Id), err).Action = withhold
		return onError
	}
	return holds
}

func (r *reviewing) keep(g *outputGuard, f *finding) *finding { return r.d.keep(g.act(f)) }

// act gives a finding the guard's action. One that has no place to remove withholds the answer.
func (g *outputGuard) act(f *finding) *finding {
	f.Action, f.verdict = g.action, allow
	if g.action == withhold || g.action == remove && f.Spans == nil {
		f.Action, f.verdict = withhold, deny
	}
	return f
}

// mostSpans bounds the places that one finding gives.
const mostSpans = 100

// look adds a finding for each kind of fault that a guard sees.
func (r *reviewing) look(g *outputGuard) {
	noun := "answer"
	if r.a.ResultOf != "" {
		noun = "result"
	}
	for _, s := range g.find(r.a) {
		guard.Sort(s.hits)
		byKind, at, characters := map[string]*finding{}, 0, 0
		for _, h := range s.hits {
			f := byKind[h.What]
			if f == nil {
				f = newFinding(g.policy, g.constraint, allow, s.code, join(strings.TrimSpace(g.Message), fmt.Sprintf("The %s holds %s.", noun, h.What)))
				f.Spans = []*v1.Span{}
				byKind[h.What] = r.keep(g, f)
			}
			if len(f.Spans) < mostSpans {
				at, characters = h.Start, characters+utf8.RuneCountInString(r.a.Text[at:h.Start])
				span := &v1.Span{Start: int32(characters), End: int32(characters + utf8.RuneCountInString(r.a.Text[h.Start:h.End]))} //nolint:gosec // A request is shorter.
				if last := len(f.Spans) - 1; last < 0 || f.Spans[last].End < span.End {
					f.Spans = append(f.Spans, span)
				}
			}
		}
		if g.action == remove && g.inTest() {
			r.testCuts = append(r.testCuts, s.hits...)
		} else if g.action == remove {
			r.cuts = append(r.cuts, s.hits...)
		}
	}
}

// finish adds the judge's rulings, unless a guard has denied the answer.
func (r *reviewing) finish(guards []*outputGuard) *Review {
	if !r.d.needFacts() {
		r.checkJudged(guards)
	}
	if len(r.d.Needs) > 0 {
		return &Review{Needs: QuickFirst(r.d.Needs)}
	}
	review := &Review{Response: r.respond(), Enforced: r.shown}
	review.Rulings, review.Outside, review.Denials, review.Late = r.d.Rulings, r.d.Outside, r.d.denials, r.d.Late
	if review.Response.TestVerdict == deny {
		review.Enforced = r.a.agent.refusal()
	} else if len(r.testCuts) > 0 {
		review.Enforced = guard.Remove(r.a.Text, slices.Concat(r.cuts, r.testCuts))
	}
	return review
}

func (r *reviewing) checkJudged(guards []*outputGuard) {
	d := r.d
	guards = slices.DeleteFunc(guards, func(g *outputGuard) bool { return !g.isJudged() || d.verdictIfEnforced(g.policy) == deny })
	if len(guards) == 0 {
		return
	}
	r.showJudge()
	find := func(k *constraint, ruling *v1.Judgement) *finding {
		f := k.judgedBy(ruling, "answer")
		if f == nil {
			return nil
		}
		f.Message, f.judgeSays = f.told, "" // The judge reads the history, and may quote what was removed.
		return guards[slices.IndexFunc(guards, func(g *outputGuard) bool { return g.constraint == k })].act(f)
	}
	var open []*constraint
	for _, g := range guards {
		if d.isLeftOut(g.constraint) {
			d.unjudged = append(d.unjudged, g.constraint)
		} else if denial := d.standingDenial(g.constraint); denial != nil {
			d.takeRuling(g.constraint, denial, find)
		} else {
			open = append(open, g.constraint)
		}
	}
	for i, ruling := range d.consult(open) {
		d.takeRuling(open[i], ruling, find)
	}
	if d.Judging == JudgeEnforced && len(d.Needs) == 0 {
		d.leaveForLater(find)
	}
}

// showJudge makes the text that is shown the call's arguments. Rulings on any other text are void.
func (r *reviewing) showJudge() {
	call := r.a.call
	if call.Proposal != nil && r.a.judgedText == r.shown {
		return
	}
	arguments, _ := json.Marshal(map[string]string{"text": r.shown}, jsontext.AllowInvalidUTF8(true)) // Text cannot fail.
	call.Proposal = &v1.ToolCallProposal{Tool: answering.Name, Arguments: string(arguments)}
	for _, need := range call.asked {
		need.constraints = nil
	}
	r.a.judgedText = r.shown
}

func (r *reviewing) respond() *v1.CheckOutputResponse {
	decided := r.d.respond().Response
	reply := &v1.CheckOutputResponse{
		Verdict: decided.Verdict, TestVerdict: decided.TestVerdict, Text: r.shown, Findings: decided.Findings,
		Reason: decided.Reason, Feedback: decided.Feedback, PolicyRevision: decided.PolicyRevision,
	}
	first := func(action v1.Action, test bool) int {
		return slices.IndexFunc(r.d.findings, func(f *finding) bool { return f.Action == action && f.Test == test })
	}
	switch {
	case reply.Verdict == deny && r.a.ResultOf != "":
		reply.Text = reply.Feedback
	case reply.Verdict == deny:
		reply.Text = r.a.agent.refusal()
	case first(remove, false) >= 0:
		reply.Reason = "Something was removed: " + oneLine(r.d.findings[first(remove, false)].told)
	case first(flag, false) >= 0:
		reply.Reason = "Flagged: " + oneLine(r.d.findings[first(flag, false)].told)
	case len(reply.Findings) > 0:
		reply.Reason = "Unchanged only because of test mode: " + oneLine(r.d.findings[0].told)
	case len(r.d.unjudged) > 0: // The decision's reason names them.
	default:
		reply.Reason = "The text passed every guard."
	}
	return reply
}

func (a Agent) refusal() string {
	for _, p := range a.Policies() {
		if p.Source.Output.GetRefusal() != "" {
			return p.Source.Output.Refusal
		}
	}
	return defaultRefusal
}
