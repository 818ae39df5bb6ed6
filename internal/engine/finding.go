package engine

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

const (
	allow = v1.Verdict_VERDICT_ALLOW
	ask   = v1.Verdict_VERDICT_ASK
	deny  = v1.Verdict_VERDICT_DENY
)

func stricter(a, b v1.Verdict) v1.Verdict {
	if a == allow || b == deny {
		return b
	}
	return a
}

type finding struct {
	*v1.Finding
	verdict    v1.Verdict
	policy     *Policy
	constraint *constraint
	// told is what the model may read. The message may say more.
	told string
	// forApprover, if set, stands for told in the reason why a call is held.
	forApprover string
	// The model may also read why the judge did not pass the call: in the judge's words, or else in Interlock's.
	judgeSays, judgeDoubt string
}

// tell adds a sentence for both people and the model.
func (f *finding) tell(sentence string) {
	f.told = join(f.told, sentence)
	f.Message = f.told
}

// join adds a sentence to a text that may lack its full stop.
func join(text, sentence string) string {
	sentence = strings.TrimSpace(sentence)
	if sentence == "" || text == "" {
		return text + sentence
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !unicode.Is(unicode.Sentence_Terminal, last) {
		text += "."
	}
	return text + " " + sentence
}

func (f *finding) standsIfEnforced(p *Policy) bool {
	return !f.Test || f.policy == p && (f.constraint == nil || f.constraint.isPartOf(p))
}

func newFinding(p *Policy, k *constraint, verdict v1.Verdict, code v1.Code, message string) *finding {
	f := &finding{Finding: &v1.Finding{Code: code, Message: message, Test: p != nil && p.inTest()}, verdict: verdict, policy: p, constraint: k, told: message}
	if k != nil {
		f.ConstraintId, f.Test = k.Id, k.inTest()
	}
	return f
}

// failure is the finding of a constraint that is not met. format, given the ID, stands in for its message.
func (k *constraint) failure(code v1.Code, format string) *finding {
	return newFinding(k.policy, k, k.otherwise(), code, cmp.Or(strings.TrimSpace(k.Message), fmt.Sprintf(format, k.Id)))
}

func (k *constraint) otherwise() v1.Verdict {
	if k.Otherwise == v1.Otherwise_OTHERWISE_ASK {
		return ask
	}
	return deny
}

func (d *decision) add(p *Policy, k *constraint, verdict v1.Verdict, code v1.Code, message string) *finding {
	return d.keep(newFinding(p, k, verdict, code, message))
}

func (d *decision) fail(k *constraint, code v1.Code, format string) *finding {
	return d.keep(k.failure(code, format))
}

// stop adds a denial by the agent's own policy.
func (d *decision) stop(code v1.Code, message string) *finding {
	return d.add(d.agent.Own, nil, deny, code, message)
}

func (d *decision) keep(f *finding) *finding {
	d.findings = append(d.findings, f)
	return f
}

func (d *decision) verdict() v1.Verdict { return d.verdictIfEnforced(nil) }

// verdictIfEnforced is the verdict if p were taken out of test mode.
func (d *decision) verdictIfEnforced(p *Policy) v1.Verdict {
	verdict := allow
	for _, f := range d.findings {
		if f.standsIfEnforced(p) {
			verdict = stricter(verdict, f.verdict)
		}
	}
	return verdict
}

func (d *decision) respond() *Decision {
	if len(d.Needs) > 0 {
		return &Decision{Needs: QuickFirst(d.Needs), Allowed: d.Allowed}
	}
	r := &v1.EvaluateResponse{Verdict: d.verdict(), TestVerdict: allow, AuditId: d.AuditID, PolicyRevision: d.agent.OwnRevision}
	if !d.isUndeclaredRead() {
		r.Effect = d.tool.effect()
	}
	r.CheckResult = d.mayRun(r.Verdict) && d.agent.checksResults(d.tool)
	r.Replayed = d.mayRun(r.Verdict) && d.retry != nil
	var decisive []*finding
	for _, f := range d.findings {
		r.Findings, r.TestVerdict = append(r.Findings, f.Finding), stricter(r.TestVerdict, f.verdict)
		if !f.Test && f.verdict == r.Verdict {
			decisive = append(decisive, f)
		}
	}
	switch {
	case r.Verdict != allow:
		r.Reason, r.Feedback = reason(decisive), d.agent.Key.Write(d.advice(decisive))
	case d.Approval != "":
		r.Reason = "A person approved the call."
	case r.TestVerdict != allow:
		r.Reason = "Allowed only because of test mode: " + oneLine(d.findings[0].told)
	case len(d.unjudged) > 0:
		r.Reason = d.unjudgedReason()
	case d.isUndeclaredRead() && len(d.covered) == 0:
		r.Reason = "No policy governs this read."
	default:
		r.Reason = "The call passed every check."
	}
	if r.Verdict == ask {
		r.ApprovalId, r.NeedsApprovers = d.Approval, d.quorums() != nil
	}
	d.Response, d.Tool, d.Unused = r, d.tool.Name, d.unusedJudgements()
	d.Outside.Lookups = d.answers()
	return &d.Decision
}

func reason(decisive []*finding) string {
	text := oneLine(decisive[0].told)
	if decisive[0].verdict == ask {
		text = "Needs approval: " + oneLine(cmp.Or(decisive[0].forApprover, text))
	}
	if more := len(decisive) - 1; more > 0 {
		text = fmt.Sprintf("%s (and %d more).", strings.TrimSuffix(text, "."), more)
	}
	return text
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// maxAdvice bounds the findings that a model is told of at once.
const maxAdvice = 20

func (d *decision) advice(decisive []*finding) feedback.Feedback {
	fb := feedback.Feedback{Error: CodeName(decisive[0].Code), Retryable: true}
	for i, f := range decisive {
		if i < maxAdvice && !strings.Contains(fb.Message, f.told) {
			fb.Message = join(fb.Message, f.told)
		}
		if i < maxAdvice {
			d.addJudgesReason(&fb, f)
		}
		fb.Retryable = fb.Retryable && f.Retryable
		fb.RetryAfterSeconds = max(fb.RetryAfterSeconds, f.RetryAfter.GetSeconds())
	}
	if !fb.Retryable {
		fb.RetryAfterSeconds = 0
	}
	if decisive[0].verdict == ask {
		fb.Error, fb.Retryable = "approval_required", fb.Retryable || d.Approval != ""
		fb.Message = join(fb.Message, "The call has not run, and needs a person's approval.")
	}
	return fb
}

// addJudgesReason keeps the judge's words out of the sealed message once it has read an outsider's, which it may repeat.
func (d *decision) addJudgesReason(fb *feedback.Feedback, f *finding) {
	switch {
	case f.judgeSays == "":
		fb.Message = join(fb.Message, f.judgeDoubt)
	case d.facts.Tainted || d.past.Tainted():
		fb.UntrustedReason = join(fb.UntrustedReason, "The judge says: "+f.judgeSays)
	default:
		fb.Message = join(fb.Message, "The judge says: "+f.judgeSays)
	}
}

// CodeName returns a code as documents and feedback spell it, such as "rule_violated".
func CodeName(code v1.Code) string { return phrase.Word(code) }

// VerdictName returns "allow", "ask" or "deny".
func VerdictName(v v1.Verdict) string { return phrase.Word(v) }
