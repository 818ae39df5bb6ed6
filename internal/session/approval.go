package session

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// The statuses of an approval.
const (
	Pending  = v1.ApprovalStatus_APPROVAL_STATUS_PENDING
	Approved = v1.ApprovalStatus_APPROVAL_STATUS_APPROVED
	Rejected = v1.ApprovalStatus_APPROVAL_STATUS_REJECTED
	Expired  = v1.ApprovalStatus_APPROVAL_STATUS_EXPIRED
	Used     = v1.ApprovalStatus_APPROVAL_STATUS_USED
)

// ErrNotPending refuses an answer to an approval that no longer waits for one.
var ErrNotPending = errors.New("the approval is not pending")

// approvals holds a session's approvals in the order of opening.
type approvals struct {
	list   []*storagev1.Approval
	byID   map[string]int
	byCall map[string]int // the latest for each call
}

func (as *approvals) put(a *storagev1.Approval) {
	if i, ok := as.byID[a.Approval.Id]; ok {
		as.list[i] = a
		return
	}
	put(&as.byID, a.Approval.Id, len(as.list))
	put(&as.byCall, string(a.Call), len(as.list))
	as.list = append(as.list, a)
}

func (as *approvals) clone() approvals {
	return approvals{slices.Clone(as.list), maps.Clone(as.byID), maps.Clone(as.byCall)}
}

// Status returns where an approval stands at a time. Expiry is not stored, but follows from the time.
func Status(a *v1.Approval, now time.Time) v1.ApprovalStatus {
	status := a.GetStatus()
	if (status == Pending || status == Approved) && !now.Before(a.ExpireTime.AsTime()) {
		return Expired
	}
	return status
}

func isOpen(a *storagev1.Approval, now time.Time) bool {
	status := Status(a.Approval, now)
	return status == Pending || status == Approved
}

// HasApprovals reports whether the session has ever opened an approval.
func (s *State) HasApprovals() bool { return len(s.approvals.list) > 0 }

// ApprovalFor returns the latest approval of a call by its digest, or nil.
func (s *State) ApprovalFor(call []byte) *storagev1.Approval {
	if i, ok := s.approvals.byCall[string(call)]; ok {
		return s.approvals.list[i]
	}
	return nil
}

// Elapsed returns the session's age, less the time in which some approval was pending.
func (s *State) Elapsed(now time.Time) time.Duration { return s.elapsedWithout(s.approvals.list, now) }

// elapsedWithout takes approvals in the order of opening.
func (s *State) elapsedWithout(waits []*storagev1.Approval, now time.Time) time.Duration {
	if s.Identity == nil {
		return 0
	}
	covered := s.Identity.StartTime.AsTime()
	elapsed := now.Sub(covered)
	for _, a := range waits {
		end := a.Approval.ExpireTime
		if a.Approval.ResolveTime != nil {
			end = a.Approval.ResolveTime
		}
		from := slices.MaxFunc([]time.Time{covered, a.Approval.CreateTime.AsTime()}, time.Time.Compare)
		if to := slices.MinFunc([]time.Time{now, end.AsTime()}, time.Time.Compare); to.After(from) {
			elapsed -= to.Sub(from)
			covered = to
		}
	}
	return max(elapsed, 0)
}

// OpenApproval makes a pending, and has it replace any approval of the same call.
func (c *Change) OpenApproval(a *storagev1.Approval, id string, expiry time.Duration) {
	if earlier := c.state.ApprovalFor(a.Call); earlier != nil && isOpen(earlier, c.now) {
		c.expire(earlier)
	}
	a.Approval = &v1.Approval{Id: id, Status: Pending, CreateTime: c.Entry.Time, ExpireTime: timestamppb.New(c.now.Add(expiry))}
	c.Entry.Approvals = append(c.Entry.Approvals, a)
}

// UseApproval uses up an approval that was granted.
func (c *Change) UseApproval(a *storagev1.Approval) { c.edit(a).Status = Used }

// ResolveApproval takes an answer to a pending approval, which may need more. A granted one lasts as long again as it could wait.
func (c *Change) ResolveApproval(event *storagev1.EventRecord) (*v1.Approval, error) {
	r := event.GetResolution()
	i, ok := c.state.approvals.byID[r.ApprovalId]
	if !ok {
		return nil, fmt.Errorf("%w: its session does not hold it", ErrNotPending)
	}
	stored := c.state.approvals.list[i]
	if status := Status(stored.Approval, c.now); status != Pending {
		return nil, fmt.Errorf("%w: it is already %s", ErrNotPending, phrase.Word(status))
	}
	if err := (Approver{event.Person, event.Groups}).Check(stored); err != nil {
		return nil, err
	}
	a := c.edit(stored)
	if r.Approve && a.Quorums != nil {
		a.Answers = append(a.Answers, &v1.Answer{Person: event.Person, Groups: event.Groups, Note: r.Note, CreateTime: c.Entry.Time})
		if !Meet(a.Quorums, a.Answers) {
			return a, nil
		}
	}
	a.Status = Rejected
	a.Note = r.Note
	a.Approver = r.Approver
	a.ApproverKeyId = event.KeyId
	a.ResolveTime = c.Entry.Time
	if r.Approve {
		a.Status = Approved
		a.ExpireTime = timestamppb.New(c.now.Add(a.ExpireTime.AsTime().Sub(a.CreateTime.AsTime())))
	}
	return a, nil
}

func (c *Change) expire(stored *storagev1.Approval) {
	a := c.edit(stored)
	a.Status = Expired
	a.ExpireTime = c.Entry.Time
}

func (c *Change) edit(stored *storagev1.Approval) *v1.Approval {
	changed := proto.CloneOf(stored)
	c.Entry.Approvals = append(c.Entry.Approvals, changed)
	return changed.Approval
}
