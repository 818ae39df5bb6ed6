package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rules"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A Decision is the answer to a call and its effect.
type Decision struct {
	// Needs has the facts that the call cannot be decided without. Only Allowed is then set. They are
	// all slow, or all quick.
	Needs []Need
	// Allowed is for the Ahead of later calls. It is nil unless a judge may ask, and this one may run or is expected to.
	Allowed *session.Allowed
	// ReplayOf is the audit ID of an earlier decision to return instead. Nothing else is then set.
	ReplayOf string

	Response *v1.EvaluateResponse
	// Tool is the tool's declared name.
	Tool string
	// Rulings are what the judge has said.
	Rulings
	Outside OutsideFacts
	// Approval is the ID of the approval that played a part.
	Approval string
	// Late is nil unless the judge is still to rule on constraints in test mode.
	Late *Late

	// Change is the effect on the session, if there is one, and Claims that on windowed counters.
	Change *session.Change
	Claims []session.Claim

	auditID  string
	proposal *v1.ToolCallProposal
}

// decision is the working state of one run of Decide.
type decision struct {
	Decision
	*Call
	task  *Task
	state *session.State
	facts rules.Facts
	// scopes holds one for the agent's own policy and one for the shared.
	scopes [2]*rules.Scope

	// stoppedInTest means that the call failed a check before the constraints, and goes on only because of test mode.
	stoppedInTest bool

	findings []*finding
	claims   []claim
	labels   []string
	likeness *storagev1.Likeness
	judging
	awaitedFacts []awaitedFact
	// approval is this call's latest in the session, if it has one.
	approval *storagev1.Approval
	// retry is set if the call has been allowed before. It is then checked again, and pays nothing twice.
	retry *session.Retry
}

// Decide checks the call against the state of its session and its task, which it does not change. t is nil
// without a session.
func (c *Call) Decide(t *Task) *Decision {
	d := c.begin(t)
	isHalted := d.checkStops() || d.checkPrincipal()
	if c.agent.Own == nil {
		d.unknownAgent()
		return d.respond()
	}
	var retryKey []byte
	if t != nil {
		retryKey = c.retryKey()
		d.retry = d.state.Retry(retryKey, c.Now)
		d.Change = d.state.Change(c.who, c.Now)
		if readsMore := d.Change.Remember(c.reading(t)); !readsMore && !isHalted && d.retryStands() {
			return &Decision{ReplayOf: d.retry.Latest}
		}
		if !isHalted {
			d.checkTask()
		}
	}
	if d.verdict() == deny {
		d.record(retryKey)
		return d.respond()
	}
	if d.retry != nil {
		d.facts.Labels = d.retry.Labels(d.facts.Labels)
	}

	passed := d.checkAccess() && d.checkArguments()
	// A policy in test mode that would have stopped here does not excuse the call from its invariants, nor from the shared policy.
	d.stoppedInTest = !passed && d.verdict() != deny
	if passed || d.stoppedInTest {
		d.checkConstraints()
		d.findLabels()
		d.askOthers()
	}
	d.record(retryKey)
	return d.respond()
}

// askOthers goes on to what is slow, the cheapest first: outside facts, the judge, and a person.
func (d *decision) askOthers() {
	if d.verdict() == deny {
		d.skipLookups()
	}
	if d.needFacts() {
		return
	}
	d.findApproval()
	d.checkJudged()
	d.checkApproval()
}

// retryStands reports whether the call's earlier allow can be given again unchecked.
func (d *decision) retryStands() bool {
	return d.retry.Stands(d.revisions) && d.agent.Own.offers(d.tool, d.who) && !d.isStopped() && (d.ShowsMore == nil || !d.ShowsMore())
}

func (d *decision) unknownAgent() {
	d.add(nil, nil, deny, v1.Code_CODE_UNKNOWN_AGENT, fmt.Sprintf("There is no policy for the agent %.128q.", d.who.GetAgent()))
}

func (c *Call) begin(t *Task) *decision {
	d := &decision{Call: c, task: cmp.Or(t, noSession)}
	d.state = d.task.State()
	c.enter(t, &d.Needs)
	effect := c.tool.Effect
	if c.isUndeclaredRead() {
		effect = v1.Effect_EFFECT_READ
	}
	d.facts = rules.Facts{
		Tool: c.tool.Name, Effect: effect, Args: c.args, Now: c.Now, Session: c.who, Past: c.past, NoSession: t == nil, Outside: (*outside)(d),
		Route: d.state.Route(c.who.GetRoute()), Labels: d.task.Labels(), Tainted: d.state.Tainted(c.who) || d.task.Tainted(),
	}
	return d
}

func (d *decision) scope(p *Policy) *rules.Scope {
	slot := &d.scopes[0]
	if p != d.agent.Own {
		slot = &d.scopes[1]
	}
	if *slot == nil {
		*slot = p.env.Bind(&d.facts)
	}
	return *slot
}

// checkAccess reports whether the session may call the tool at all, and has room to.
func (d *decision) checkAccess() bool {
	return d.isUndeclaredRead() || d.checkTool() && d.checkSession() && d.checkBudget()
}

func (d *decision) checkArguments() bool {
	if !d.checked {
		d.faults, d.checked = d.tool.schema.Validate(d.args), true
	}
	for _, fault := range d.faults {
		d.stop(v1.Code_CODE_INVALID_ARGUMENTS, fault.Message).Path = fault.Path
	}
	return len(d.faults) == 0
}

func (d *decision) checkConstraints() {
	for _, k := range d.covered {
		if d.stoppedInTest && k.policy == d.agent.Own && !k.Invariant {
			continue
		}
		if err := d.checkConstraint(k); err != nil {
			f := d.cannotRun(k.policy, k, fmt.Sprintf("The constraint %q", k.Id), err)
			if f.Code != v1.Code_CODE_LOOKUP_FAILED { // The message would say that the call is wrong.
				f.tell(k.Message)
			}
		}
	}
}

// cannotRun adds the denial for a rule that gave an error. what names its owner. If the rule
// is only put off, the finding that it returns is not kept.
func (d *decision) cannotRun(p *Policy, k *constraint, what string, err error) *finding {
	if d.putOff(k, err) {
		return newFinding(p, k, deny, v1.Code_CODE_RULE_ERROR, "")
	}
	if errors.Is(err, rules.ErrNoSession) {
		return d.add(p, k, deny, v1.Code_CODE_SESSION_REQUIRED, what+" reads the session's labels, so the request needs a session_id.")
	}
	f := d.add(p, k, deny, v1.Code_CODE_RULE_ERROR, fmt.Sprintf("%s could not be checked: %v.", what, err))
	if errors.Is(err, rules.ErrNoAnswer) {
		f.Code, f.Retryable = v1.Code_CODE_LOOKUP_FAILED, true
	}
	return f
}

func (d *decision) checkConstraint(k *constraint) error {
	if applies, err := d.applies(k); err != nil || !applies {
		return err
	}
	return k.kind.check(d)
}

func (d *decision) applies(k *constraint) (bool, error) {
	scope := d.scope(k.policy)
	scope.Begin()
	if k.when == nil {
		return true, nil
	}
	return scope.Restricts(k.when)
}

// Apply gives a decision its effect on a session and on counters that are in memory. The session remembers none of its text.
func (d *Decision) Apply(state *session.State, spend func(session.Claim, time.Time), now time.Time) {
	for _, claim := range d.Claims {
		spend(claim, now)
	}
	if d.Change != nil {
		d.Change.Entry.Showing = nil
		state.Apply(d.Change.Entry)
		state.KeepProposal(d.auditID, d.proposal)
	}
}

// notTheAgentsFault has the denials that do not count towards a session's budget of them.
var notTheAgentsFault = []v1.Code{v1.Code_CODE_JUDGE_UNAVAILABLE, v1.Code_CODE_LOOKUP_FAILED, v1.Code_CODE_STOPPED}

// record describes the call's effect. A policy in test mode counts as if it were enforced.
func (d *decision) record(retryKey []byte) {
	charges := d.spend()
	if !d.wasDoubted {
		d.Allowed = d.asAllowed()
	}
	if d.Change == nil {
		return
	}
	d.auditID, d.proposal = d.AuditID, d.Proposal
	d.Change.Deny(d.AuditID, d.denials)
	own, verdict := d.agent.Own, d.verdict()
	call := &storagev1.Call{AuditId: d.AuditID, Tool: d.tool.storedName(), Request: retryKey, Charges: charges}
	call.Counted = d.mayRun(d.verdictIfEnforced(own)) && !d.retry.Counted() && !d.isUndeclaredRead()
	call.Uncounted = d.uncounted(call.Counted)
	call.Denied = slices.ContainsFunc(d.findings, func(f *finding) bool {
		return f.verdict == deny && f.standsIfEnforced(own) && !slices.Contains(notTheAgentsFault, f.Code)
	})
	if call.Counted && d.likeness != nil {
		call.Likeness = d.likeness
		call.NewWrite = d.tool.effect() != v1.Effect_EFFECT_READ && d.state.IsNewWrite(d.likeness)
	}
	if d.Allowed != nil {
		call.Allowed = d.Allowed.Allowed
	}
	if d.retry != nil {
		call.RetryOf = d.retry.First
	}
	if retryKey != nil && d.mayRun(verdict) && (call.Counted || call.Uncounted > 0 && d.isChild() || len(charges) > 0 || d.retry != nil) {
		call.Replayable, call.PolicyRevision, call.SharedPolicyRevision, call.DataVersions = true, d.revisions.Own, d.revisions.Shared, d.revisions.Data
		if len(d.lookups) > 0 { // There is no telling when a source's answer changes.
			call.DataVersions = -1
		}
	}
	// A refund keeps labels, so a call that the host's user may yet refuse must not set them now.
	if verdict == allow {
		d.Change.Entry.NewLabels = d.labels
	} else if d.mayRun(verdict) {
		call.LabelsIfRun = d.labels
	}
	if d.mayRun(verdict) && d.retry == nil {
		d.Change.ShowCall(d.task.Task, call.Tool, d.Proposal.GetArguments())
	}
	d.Change.Decide(d.who, call)
}
