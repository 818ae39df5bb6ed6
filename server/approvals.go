package server

import (
	"cmp"
	"context"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

const (
	maxWait      = time.Hour
	maxNoteChars = 2000
)

type approvalService struct {
	v1.UnimplementedApprovalServiceServer
	*Server
}

func (s approvalService) find(ctx context.Context, id string) (*storagev1.Approval, error) {
	if id == "" {
		return nil, invalid("approval_id is required")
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
		return nil, invalid("wait must be between 0 and one hour")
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
	if !callerOf(ctx).has(scopeApprove) {
		return &v1.GetApprovalResponse{Approval: &v1.Approval{Id: a.Id, Status: a.Status, Note: a.Note}}, nil
	}
	reply := &v1.GetApprovalResponse{Approval: a}
	if a.Decision, err = s.store.Decision(ctx, stored.AuditId); err != nil {
		return nil, err
	}
	if r.Explain {
		if reply.Explanation, err = s.explain(ctx, a.Decision); err != nil {
			return nil, err
		}
	}
	if err := s.redactForApprover(ctx, a.Decision); err != nil {
		return nil, err
	}
	return reply, nil
}

func (s approvalService) ListApprovals(ctx context.Context, r *v1.ListApprovalsRequest) (*v1.ListApprovalsResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err != nil {
		return nil, err
	}
	found, err := s.store.Approvals(ctx, agents, r, time.Now(), p.oneMore())
	if err != nil {
		return nil, err
	}
	reply, size := &v1.ListApprovalsResponse{}, 0
	for i, a := range found {
		if i < p.Size {
			if a.Approval.Decision, err = s.store.Brief(ctx, a.AuditId); err != nil {
				return nil, err
			}
			if err := s.redactForApprover(ctx, a.Approval.Decision); err != nil {
				return nil, err
			}
		}
		if size += proto.Size(a); i == p.Size || i > 0 && size > store.PageBytes {
			reply.NextPageToken = p.token(found[i-1].Approval.Id)
			break
		}
		reply.Approvals = append(reply.Approvals, a.Approval)
	}
	return reply, nil
}

func (s approvalService) ResolveApproval(ctx context.Context, r *v1.ResolveApprovalRequest) (*v1.ResolveApprovalResponse, error) {
	if n := utf8.RuneCountInString(r.Note); n > maxNoteChars {
		return nil, overLimit("characters in the note", n, maxNoteChars)
	}
	if n := utf8.RuneCountInString(r.Approver); n > maxNameChars {
		return nil, overLimit("characters in approver", n, maxNameChars)
	}
	a, err := s.find(ctx, r.ApprovalId)
	if err != nil {
		return nil, err
	}
	c, reply := callerOf(ctx), &v1.ResolveApprovalResponse{}
	r.ApprovalId, r.Approver = a.Approval.Id, cmp.Or(r.Approver, c.Name)
	_, err = s.changeSession(ctx, a.Agent, a.SessionId, func(w *store.Write, state *session.State, now time.Time) (err error) {
		w.Event = &storagev1.EventRecord{KeyId: c.Id, Event: &storagev1.EventRecord_Resolution{Resolution: r}}
		w.Change = state.Change(nil, now)
		reply.Approval, err = w.Change.ResolveApproval(r, c.Id)
		return err
	})
	return reply, err
}
