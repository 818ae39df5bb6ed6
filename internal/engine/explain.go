package engine

import (
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

const (
	passed   = v1.CheckResult_CHECK_RESULT_PASSED
	failed   = v1.CheckResult_CHECK_RESULT_FAILED
	skipped  = v1.CheckResult_CHECK_RESULT_SKIPPED
	approved = v1.CheckResult_CHECK_RESULT_APPROVED
)

// Explain reads a stored decision, with its messages, under the policies that made it. It decides nothing again.
// t is the decision's task as it then stood, or nil. It returns needs in place of an explanation until it has their facts.
func (a Agent) Explain(d *v1.Decision, t *Task) (e *v1.Explanation, needs []Need) {
	messages := d.History.Messages
	if d.Proposal != nil {
		messages = transcript.WithoutPending(messages, d.Proposal)
	}
	c := a.Converse(d.History, transcript.NewHistory(messages))
	c.enter(t, &needs)
	e = &v1.Explanation{TaintingMessages: c.tainting()}
	if d.Proposal != nil {
		e.Origins, e.Checks = c.past.Origins(d.Proposal.Arguments), a.checks(d)
	}
	if needs != nil {
		return nil, needs
	}
	return e, nil
}

// Taints reports whether the message with this index holds text that outsiders may have written.
func (c *Conversation) Taints(message int) bool { return c.past.Taints(message) }

// tainting returns the messages that taint, counted from 1.
func (c *Conversation) tainting() (numbers []int32) {
	var n int32
	for i := range c.history.Messages {
		n++
		if c.past.Taints(i) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// checks gives each finding to one check. Each step of checking has its own ten codes.
func (a Agent) checks(d *v1.Decision) (checks []*v1.Check) {
	findings := slices.Concat(d.Response.Findings, d.Late.GetFindings())
	add := func(c *v1.Check, owns func(*v1.Finding) bool) {
		findings = slices.DeleteFunc(findings, func(f *v1.Finding) bool {
			if owns(f) {
				c.Result, c.Findings = failed, append(c.Findings, f)
			}
			return owns(f)
		})
		checks = append(checks, c)
	}
	// An early check that fails skips the agent's own constraints. In test mode it does not skip its invariants, nor the shared policy.
	own, binding := passed, passed
	call := &Call{Request: Request{HostRead: d.HostRead}, tool: a.Own.tool(d.Proposal.Tool)}
	for kind := v1.CheckKind_CHECK_KIND_TOOL; kind <= v1.CheckKind_CHECK_KIND_ARGUMENTS; kind++ {
		c := &v1.Check{Kind: kind, Result: own, Test: a.Own != nil && a.Own.inTest()}
		if call.isUndeclaredRead() && kind != v1.CheckKind_CHECK_KIND_ARGUMENTS {
			c.Result = skipped
		}
		add(c, func(f *v1.Finding) bool { return int(f.Code)/10 == int(kind) })
		if c.Result == failed {
			own = skipped
			if !c.Findings[0].Test {
				binding = skipped
			}
		}
	}
	if a.Own == nil {
		return checks
	}
	wasApproved := d.ApprovalId != "" && d.Response.Verdict == allow
	for _, k := range call.constraintsOf(a) {
		c := &v1.Check{Kind: k.kind.checkKind(), ConstraintId: k.Id, Shared: k.policy != a.Own, Conditional: k.when != nil, Test: k.inTest()}
		answered := func(j *v1.Judgement) bool { return j.ConstraintId == k.Id }
		c.Result = own
		if c.Shared || k.Invariant {
			c.Result = binding
		}
		switch {
		case slices.Contains(d.SkippedConstraints, k.Id):
			c.Result = skipped
		case c.Result == passed && wasApproved && k.otherwise() == ask && !k.inTest():
			c.Result = approved
		case c.Kind == v1.CheckKind_CHECK_KIND_JUDGE && !slices.ContainsFunc(slices.Concat(d.Judgements, d.Late.GetJudgements()), answered):
			c.Result = skipped
		}
		add(c, func(f *v1.Finding) bool { return f.ConstraintId == k.Id && f.Test == c.Test })
	}
	rejected := func(f *v1.Finding) bool { return f.Code == v1.Code_CODE_APPROVAL_REJECTED }
	if wasApproved || slices.ContainsFunc(findings, rejected) {
		add(&v1.Check{Kind: v1.CheckKind_CHECK_KIND_APPROVAL, Result: passed}, rejected)
	}
	if len(findings) > 0 { // A label could not be checked.
		add(&v1.Check{Kind: v1.CheckKind_CHECK_KIND_RULE}, func(*v1.Finding) bool { return true })
	}
	return checks
}

// Allowance returns what a session of this route may use.
func (a Agent) Allowance(route string) *v1.Allowance {
	allowance := &v1.Allowance{}
	if a.Own != nil {
		allowance.Budget = a.Own.budget(route)
	}
	for _, p := range a.Policies() {
		for _, l := range p.limits {
			if l.window == 0 {
				allowance.Limits = append(allowance.Limits, &v1.Spending{ConstraintId: l.Id, Shared: p != a.Own, Amount: session.Plain(l.max), Per: l.Limit.Per})
			}
		}
	}
	return allowance
}
