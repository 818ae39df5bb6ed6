package engine

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

func (d *decision) findApproval() {
	if d.state.HasApprovals() {
		d.approval = d.state.ApprovalFor(d.Identity())
	}
}

func (f *finding) asks() bool { return f.verdict == ask && !f.Test }

// wasShown reports whether an approval, which may be nil, put a constraint to its approver.
func wasShown(a *storagev1.Approval, k *constraint) bool {
	if a == nil {
		return false
	}
	if slices.Contains(a.Asks, k.key()) {
		return true
	}
	rule := k.ruleDigest()
	return slices.ContainsFunc(a.AskedRules, func(asked []byte) bool { return slices.Equal(asked, rule) })
}

// ruleDigest stays the same when a constraint is only renamed.
func (k *constraint) ruleDigest() []byte {
	rule := withoutMessage(k.Constraint)
	rule.Id = ""
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(rule) // A policy that has loaded always encodes.
	sum := digest.Of(k.policy.Source.Agent, string(encoded))
	return sum[:16]
}

// granted returns the approval that answers every constraint that asks, or nil. A retry keeps the one that it used.
// Its approvers must also be enough for the constraints that are yet to be checked, if any are given.
func (d *decision) granted(unchecked ...*constraint) *storagev1.Approval {
	answersAll := func(a *storagev1.Approval) bool {
		return !slices.ContainsFunc(d.findings, func(f *finding) bool { return f.asks() && !wasShown(a, f.constraint) }) &&
			session.Meet(d.quorums(unchecked...), a.Approval.Answers) // A constraint may have gained approvers since.
	}
	if d.retry != nil && d.retry.Approval != nil && answersAll(d.retry.Approval) {
		return d.retry.Approval
	}
	if session.Status(d.approval.GetApproval(), d.Now) == session.Approved && answersAll(d.approval) {
		return d.approval
	}
	return nil
}

// rejectionInTest reports whether all that was put to the approver has since gone into test mode.
func (d *decision) rejectionInTest() bool {
	return d.agent.Own.inTest() && !slices.ContainsFunc(d.approval.Asks, func(key string) bool { return strings.HasPrefix(key, Everyone+"\x00") })
}

func (d *decision) checkApproval() {
	a, granted := d.approval.GetApproval(), d.granted()
	switch status, verdict := session.Status(a, d.Now), d.verdict(); {
	case status == session.Rejected:
		f := d.stop(v1.Code_CODE_APPROVAL_REJECTED, "A person rejected this call, so do not try it again.")
		f.Test = d.rejectionInTest()
		if a.Note != "" {
			f.tell("Their note: " + a.Note)
		}
		if !f.Test {
			d.Approval = a.Id
		}
	case verdict == deny || d.Change == nil:
	case granted != nil:
		d.findings, d.Approval = slices.DeleteFunc(d.findings, (*finding).asks), granted.Approval.Id
		if granted.Approval.Status != session.Used {
			d.Change.UseApproval(granted)
		}
	case verdict != ask || d.hostMayAsk():
	case status == session.Pending && slices.EqualFunc(a.Quorums, d.quorums(), session.AsksAlike), status == session.Pending && d.quorums() == nil:
		d.Approval = a.Id
	case d.ApprovalID != nil:
		opened := &storagev1.Approval{AuditId: d.AuditID, Call: d.Identity(), Agent: d.who.Agent, SessionId: d.who.SessionId}
		for _, f := range d.findings {
			if f.asks() {
				opened.Asks = append(opened.Asks, f.constraint.key())
				opened.AskedRules = append(opened.AskedRules, f.constraint.ruleDigest())
			}
		}
		d.Approval = d.ApprovalID()
		d.Change.OpenApproval(opened, d.Approval, d.agent.Own.approvalExpiry())
		if opened.Approval.Quorums = d.quorums(); opened.Approval.Quorums != nil {
			opened.PrincipalId, opened.Requester = d.who.GetPrincipal().GetId(), d.Requester
		}
	}
}

// quorums has one for each constraint that asks for named approvers, and for each of some more that may.
func (d *decision) quorums(more ...*constraint) (all []*v1.Quorum) {
	add := func(k *constraint) {
		if k.Approvers != nil {
			all = append(all, &v1.Quorum{ConstraintId: k.Id, Groups: k.Approvers.Groups, Count: max(k.Approvers.Count, 1)})
		}
	}
	for _, f := range d.findings {
		if f.asks() {
			add(f.constraint)
		}
	}
	for _, k := range more {
		add(k)
	}
	return all
}

// hostMayAsk reports whether the host's own user answers, in place of an approver.
func (d *decision) hostMayAsk() bool { return d.HostAsks && d.quorums() == nil }

const mostApprovers = 20

func (e *expressions) checkApprovers(path string, k *constraint) {
	switch a := k.Approvers; {
	case a == nil:
	case k.Otherwise != v1.Otherwise_OTHERWISE_ASK:
		e.errorf(path, "%s has approvers, but never asks; add `otherwise: ask`", e.owner)
	case len(a.Groups) == 0:
		e.errorf(path, "%s: approvers needs groups", e.owner)
	case a.Count < 0 || a.Count > mostApprovers:
		e.errorf(path+".count", "%s: the count of approvers must be from 1 to %d", e.owner, mostApprovers)
	default:
		for i, group := range a.Groups {
			e.checkName(fmt.Sprintf("%s.groups[%d]", path, i), "a group's name", group)
		}
	}
}

// NamesPeople reports whether a policy has what a server that knows nothing of people would pass over.
func NamesPeople(p *v1.Policy) bool {
	return p.GetVerifiedPrincipal() || slices.ContainsFunc(p.GetConstraints(), func(k *v1.Constraint) bool { return k.Approvers != nil })
}
