package engine

import (
	"context"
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
	"github.com/interlock-pdp/interlock/internal/session"
)

const defaultRefusal = "This answer was withheld."

// answering stands for an answer where the judge expects a tool.
var answering = &tool{Tool: &v1.Tool{Name: "answer_user", Description: "Shows the agent's answer, which is `text`, to the user."}}

// An Answer is text for the output guards: the agent's answer, or the result of ResultOf.
type Answer struct {
	Text, ResultOf string
	Now            time.Time
	Judging        Judging

	*Conversation
	gathered *guard.Evidence
	// remembered has the sensitive values of the session's state.
	remembered []*storagev1.SensitiveValue
}

// A Review is what the guards make of an answer.
type Review struct {
	// Response has no audit ID.
	Response   *v1.CheckOutputResponse
	Judgements []*v1.Judgement
	// Enforced is the text that would be shown with nothing in test mode.
	Enforced string
	// Late is nil unless questions in test mode were left for after the reply. It asks them.
	Late func(ctx context.Context, j Judge) *v1.LateJudgements
}

// A Reviewing has run the guards that are code, and no longer needs the session's state.
type Reviewing struct {
	d     *decision
	a     *Answer
	shown string
	// cuts has what the guards remove, and testCuts what those in test mode would.
	cuts, testCuts []guard.Hit
	// judged has the guards with a question for the judge.
	judged []*outputGuard
}

// Review runs the guards that are code. state may be nil, and is not changed.
func (c *Conversation) Review(a Answer, state *session.State) *Reviewing {
	a.Conversation = c
	call := &Call{Request: Request{Now: a.Now, Judging: a.Judging}, Conversation: c, tool: answering}
	r := &Reviewing{d: call.begin(state), a: &a}
	if c.agent.Own == nil {
		r.d.unknownAgent()
		return r
	}
	r.d.facts.Answer, a.remembered = a.Text, r.d.state.Sensitive
	guards := slices.DeleteFunc(c.agent.guards(), func(g *outputGuard) bool {
		return a.ResultOf != "" && g.data == nil || g.unless != nil && r.holds(g, g.unless, false)
	})
	for _, g := range guards {
		if g.find != nil {
			r.look(g)
		}
	}
	r.shown = guard.Remove(a.Text, r.cuts)
	r.d.facts.Answer, r.d.scopes = r.shown, [2]*rules.Scope{} // A let may have read the answer as it was.
	for _, g := range guards {
		if g.require != nil && !r.holds(g, g.require, true) {
			r.keep(g, g.failure(v1.Code_CODE_RULE_VIOLATED, "The answer breaks the constraint %q.")).tell(r.d.scope(g.policy).Advice())
		}
		if g.isJudged() {
			r.judged = append(r.judged, g)
		}
	}
	return r
}

// holds denies the answer if the rule cannot run, and then returns onError.
func (r *Reviewing) holds(g *outputGuard, rule *rules.Expr, onError bool) bool {
	r.d.scope(g.policy).Begin()
	holds, err := r.d.scope(g.policy).Permits(rule)
	if err != nil {
		r.d.cannotRun(g.policy, g.constraint, fmt.Sprintf("The guard %q", g.Id), err).Action = withhold
		return onError
	}
	return holds
}

// keep gives a finding the guard's action. One that has no place to remove withholds the answer.
func (r *Reviewing) keep(g *outputGuard, f *finding) *finding {
	if f.Action, f.verdict = g.action, allow; g.action == withhold || g.action == remove && f.Spans == nil {
		f.Action, f.verdict = withhold, deny
	}
	return r.d.keep(f)
}

// mostSpans bounds the places that one finding gives.
const mostSpans = 100

// look adds a finding for each kind of fault that a guard sees.
func (r *Reviewing) look(g *outputGuard) {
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

// Finish asks the judge, unless a guard has denied the answer. j may be nil.
func (r *Reviewing) Finish(ctx context.Context, j Judge) *Review {
	var now, late []*outputGuard
	for _, g := range r.judged {
		switch {
		case r.d.Judging == JudgeNone || r.d.verdictIfEnforced(g.policy) == deny:
		case r.d.Judging == JudgeEnforced && g.inTest():
			late = append(late, g)
		default:
			now = append(now, g)
		}
	}
	review := &Review{Judgements: r.ask(ctx, j, now)}
	review.Response, review.Enforced = r.respond(), r.shown
	if review.Response.TestVerdict == deny {
		review.Enforced = r.a.agent.refusal()
	} else if len(r.testCuts) > 0 {
		review.Enforced = guard.Remove(r.a.Text, slices.Concat(r.cuts, r.testCuts))
	}
	if len(late) > 0 {
		review.Late = func(ctx context.Context, j Judge) *v1.LateJudgements {
			earlier := len(r.d.findings)
			judgements := r.ask(ctx, j, late)
			all := r.respond()
			return &v1.LateJudgements{Judgements: judgements, Findings: all.Findings[earlier:], TestVerdict: all.TestVerdict}
		}
	}
	return review
}

func (r *Reviewing) ask(ctx context.Context, j Judge, guards []*outputGuard) []*v1.Judgement {
	if len(guards) == 0 {
		return nil
	}
	arguments, _ := json.Marshal(map[string]string{"text": r.shown}, jsontext.AllowInvalidUTF8(true)) // Text cannot fail.
	r.d.Proposal = &v1.ToolCallProposal{Tool: answering.Name, Arguments: string(arguments)}
	questions := make([]Question, len(guards))
	for i, g := range guards {
		questions[i] = Question{g.constraint}
	}
	answers := r.d.ask(ctx, j, questions)
	for i, g := range guards {
		if f := g.judgedBy(answers[i], "answer"); f != nil {
			f.Message = f.told // The judge reads the history, and may quote what was removed.
			r.keep(g, f)
		}
	}
	return answers
}

func (r *Reviewing) respond() *v1.CheckOutputResponse {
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
	default:
		reply.Reason = "The text passed every guard."
	}
	return reply
}

func (a Agent) refusal() string {
	for _, p := range a.policies() {
		if p.Source.Output.GetRefusal() != "" {
			return p.Source.Output.Refusal
		}
	}
	return defaultRefusal
}
