package session

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// RetryWindow is how long a request_id is remembered.
const RetryWindow = 10 * time.Minute

// A request is what has become of one call under one request_id.
type request struct {
	// decided is the time of its latest decision.
	decided time.Time
	denied  bool
	// allowed is the audit ID of the decision that first allowed it, if one did.
	allowed string
	// withdrawn means that its latest decision did not allow it.
	withdrawn bool
}

// Revisions are those of an agent's policy and of the "*" policy.
type Revisions struct {
	Own, Shared int32
	// Data changes with the data that they list. If it is negative, that is not known.
	Data int64
}

// An allow is what a retry needs to know of a decision, besides what it spent.
type allow struct {
	revisions Revisions
	// totals are the session's just after it.
	totals *v1.Totals
	labels []string
	// approval is the one that it used, if any.
	approval *storagev1.Approval
}

func allowOf(e *storagev1.SessionEntry) *allow {
	a := &allow{revisions: Revisions{e.Call.PolicyRevision, e.Call.SharedPolicyRevision, e.Call.DataVersions}, totals: e.Totals, labels: e.NewLabels}
	for _, changed := range e.Approvals {
		if changed.Approval.Status == Used {
			a.approval = changed
		}
	}
	return a
}

func (s *State) addRequest(c *storagev1.Call) {
	r := request{decided: s.Updated, denied: c.Denied || s.request(c.Request, s.Updated).denied, allowed: c.RetryOf, withdrawn: !c.Replayable}
	switch {
	case !c.Replayable:
	case c.RetryOf == "":
		r.allowed = c.AuditId
	default:
		put(&s.retries, c.RetryOf, append(slices.Clip(s.retries[c.RetryOf]), c.AuditId))
	}
	put(&s.requests, string(c.Request), r)
}

// request returns the zero value for one that is unknown or has been forgotten.
func (s *State) request(digest []byte, now time.Time) request {
	r := s.requests[string(digest)]
	if now.Sub(r.decided) > RetryWindow {
		return request{}
	}
	return r
}

// decisionsOf returns a decision and any others that allowed the same call, oldest first.
func (s *State) decisionsOf(auditID string) []Call {
	first := cmp.Or(s.calls[auditID].first, auditID)
	decisions := []Call{s.calls[first]}
	for _, id := range s.retries[first] {
		decisions = append(decisions, s.calls[id])
	}
	return decisions
}

// A Retry is a call that has been allowed and paid for, and is not known to have run.
type Retry struct {
	// First and Latest are the audit IDs of decisions that allowed it.
	First, Latest string
	// Approval is the latest that it used, if any.
	Approval *storagev1.Approval

	state     *State
	decisions []Call
	withdrawn bool
}

// Retry returns nil unless a request's digest is that of such a call. After a report, the same
// request asks for a new run of the call, and after the session's end for none.
func (s *State) Retry(digest []byte, now time.Time) *Retry {
	request := s.request(digest, now)
	first := request.allowed
	if first == "" || s.calls[first].Reported || s.Ended() {
		return nil
	}
	r := &Retry{First: first, state: s, decisions: s.decisionsOf(first), withdrawn: request.withdrawn}
	for _, c := range r.decisions {
		r.Latest = c.AuditID
		r.Approval = cmp.Or(c.allow.approval, r.Approval)
	}
	return r
}

// Stands reports whether the latest allow can be given again unchecked: nothing has overruled it, the
// policies and their data are the same, and the session has not been tainted since. r may be nil.
func (r *Retry) Stands(now Revisions) bool {
	if r == nil || r.withdrawn {
		return false
	}
	latest := r.decisions[len(r.decisions)-1].allow
	return latest.revisions == now && now.Data >= 0 && latest.totals.Tainted == r.state.Totals.Tainted
}

// Paid reports whether the call has added to a counter. r may be nil.
func (r *Retry) Paid(counter []byte) bool {
	return r != nil && slices.ContainsFunc(r.decisions, func(c Call) bool {
		return slices.ContainsFunc(c.Charges, func(charge *storagev1.Charge) bool { return bytes.Equal(charge.Counter, counter) })
	})
}

// Counted reports whether the call is among the session's tool_calls. r may be nil.
func (r *Retry) Counted() bool {
	return r != nil && slices.ContainsFunc(r.decisions, func(c Call) bool { return c.Counted })
}

// Uncounted reports whether the call has so far been allowed only because of test mode. r may be nil.
func (r *Retry) Uncounted() bool {
	return r != nil && !r.Counted() && slices.ContainsFunc(r.decisions, func(c Call) bool { return c.uncounted > 0 })
}

// OverBudget returns the budget of b that would have left no room for the call when it was counted, or "".
func (r *Retry) OverBudget(b *v1.Budget) string {
	for _, c := range r.decisions {
		if c.Counted {
			before := proto.CloneOf(c.allow.totals)
			before.ToolCalls--
			return ownUse(r.state, before).over(b, c.Time)
		}
	}
	return ""
}

// Labels returns the task's labels without those that the call itself added.
func (r *Retry) Labels(all []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(label string) bool {
		return slices.ContainsFunc(r.decisions, func(c Call) bool { return slices.Contains(c.allow.labels, label) })
	})
}
