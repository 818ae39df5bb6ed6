package server

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

const (
	maxWait      = time.Hour
	maxNoteChars = 2000
	haste        = 500 * time.Millisecond
)

type approvalService struct {
	v1.UnimplementedApprovalServiceServer
	*Server
}

func (s approvalService) find(ctx context.Context, id string) (*storagev1.Approval, error) {
	if id == "" {
		return nil, refusal.Invalid("approval_id is required")
	}
	a, err := s.store.Approval(ctx, id, time.Now())
	if err != nil {
		return nil, named(err, "there is no approval with the ID %.64q", id)
	}
	return a, callerOf(ctx).owns("approval", a.Agent)
}

func (s approvalService) GetApproval(ctx context.Context, r *v1.GetApprovalRequest) (*v1.GetApprovalResponse, error) {
	wait := r.Wait.AsDuration()
	if !isSpan(r.Wait) || wait > maxWait {
		return nil, refusal.Invalid("wait must be between 0 and one hour")
	}
	stored, err := s.find(ctx, r.ApprovalId)
	if err != nil {
		return nil, err
	}
	a := stored.Approval
	if a.Status == session.Pending && wait > 0 {
		if a, err = s.await(ctx, a, wait); err != nil {
			return nil, err
		}
	}
	if c := s.callerAs(callerOf(ctx), scopeApprove); !c.has(scopeApprove) || c.reach("", stored.Agent) != nil {
		return &v1.GetApprovalResponse{Approval: &v1.Approval{Id: a.Id, Status: a.Status, Note: a.Note}}, nil
	}
	stored.Approval = a
	callerOf(ctx).addWhyNot(stored)
	if wait > 0 && a.Status == session.Pending && s.isDraining() {
		return s.withDecisionInHaste(ctx, stored, r.Explain), nil
	}
	return s.withDecision(ctx, stored, r.Explain)
}

func (s *Server) withDecision(ctx context.Context, stored *storagev1.Approval, explain bool) (*v1.GetApprovalResponse, error) {
	reply := &v1.GetApprovalResponse{Approval: stored.Approval}
	decision, err := s.store.Decision(ctx, stored.AuditId)
	if err == nil && explain {
		reply.Explanation, err = s.explain(ctx, decision)
	}
	if err == nil {
		err = s.redactForApprover(ctx, decision)
	}
	if err != nil {
		return nil, err
	}
	reply.Approval.Decision = decision
	return reply, nil
}

// withDecisionInHaste leaves the decision out if it cannot be read at once. All waits end together when the
// server stops, and thousands of reads would hold it up.
func (s *Server) withDecisionInHaste(ctx context.Context, stored *storagev1.Approval, explain bool) *v1.GetApprovalResponse {
	ctx, cancel := context.WithTimeout(ctx, haste)
	defer cancel()
	if reply, err := s.withDecision(ctx, stored, explain); err == nil {
		return reply
	}
	return &v1.GetApprovalResponse{Approval: stored.Approval}
}

// await returns the approval once it is settled, or as it is when the time is up or the server
// stops. It fails if the caller's key is revoked meanwhile.
func (s *Server) await(ctx context.Context, a *v1.Approval, wait time.Duration) (*v1.Approval, error) {
	settled, stop := s.waiters.Wait(a.Id)
	defer stop()
	timeUp, recheck := time.After(wait), time.Tick(catalog.MaxAge)
	for {
		select {
		case answered := <-settled:
			if _, err := s.catalog.Fresh(ctx); err != nil { // Another replica may just have revoked it.
				return nil, err
			}
			return answered, s.stillValid(ctx)
		case <-recheck:
			if err := s.stillValid(ctx); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeUp:
			return a, s.stillValid(ctx)
		case <-s.draining:
			return a, s.stillValid(ctx)
		}
	}
}

func (s approvalService) ListApprovals(ctx context.Context, r *v1.ListApprovalsRequest) (*v1.ListApprovalsResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	if r.ByExpiry && r.Status != session.Pending {
		return nil, refusal.Invalid("by_expiry is only for pending approvals")
	}
	found, err := s.store.Approvals(ctx, agents, r, time.Now(), p.oneMore())
	if err != nil {
		return nil, err
	}
	reply, size := &v1.ListApprovalsResponse{}, 0
	for i, a := range found {
		if i < p.Size {
			callerOf(ctx).addWhyNot(a)
			if a.Approval.Decision, err = s.store.Brief(ctx, a.AuditId); err != nil {
				return nil, err
			}
			if err := s.redactForApprover(ctx, a.Approval.Decision); err != nil {
				return nil, err
			}
		}
		size += proto.Size(a)
		if i == p.Size || i > 0 && size > store.PageBytes {
			reply.NextPageToken = p.token(store.ApprovalCursor(found[i-1].Approval))
			break
		}
		reply.Approvals = append(reply.Approvals, a.Approval)
	}
	return reply, nil
}

func (s approvalService) ResolveApproval(ctx context.Context, r *v1.ResolveApprovalRequest) (*v1.ResolveApprovalResponse, error) {
	if n := utf8.RuneCountInString(r.Note); n > maxNoteChars {
		return nil, refusal.OverLimit("characters in the note", n, maxNoteChars)
	}
	if n := utf8.RuneCountInString(r.Approver); n > maxNameChars {
		return nil, refusal.OverLimit("characters in approver", n, maxNameChars)
	}
	a, err := s.find(ctx, r.ApprovalId)
	if err != nil {
		return nil, err
	}
	c := callerOf(ctx)
	r.ApprovalId, r.Approver = a.Approval.Id, cmp.Or(c.Person, r.Approver, c.Name)
	resolved, err := s.decider.ResolveApproval(ctx, decider.Caller{KeyID: c.Id, Began: c.began}, a, c.approver(), r)
	if err != nil {
		return nil, err
	}
	a.Approval = proto.CloneOf(resolved) // The session keeps its own.
	c.addWhyNot(a)
	return &v1.ResolveApprovalResponse{Approval: a.Approval}, nil
}

func (c caller) approver() session.Approver {
	return session.Approver{Person: c.Person, Groups: c.Groups}
}

// addWhyNot tells the caller why they cannot answer an approval, if that is so.
func (c caller) addWhyNot(a *storagev1.Approval) {
	if err := c.approver().Check(a); err != nil && a.Approval.Status == session.Pending {
		a.Approval.CannotAnswer = err.Error()
	}
}
