package decider

import (
	"context"
	"time"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// Report records a call's outcome, a model's usage or a session's end, unless the session has had it before.
func (d *Decider) Report(ctx context.Context, c Caller, r *v1.ReportRequest) (*v1.ReportResponse, error) {
	if err := d.checkContext(&v1.SessionHistory{Agent: r.Agent, SessionId: r.SessionId}, ""); err != nil {
		return nil, err
	}
	agent, err := c.Policies.Agent(r.Agent)
	if err != nil {
		return nil, err
	}
	reply := &v1.ReportResponse{}
	err = d.change(ctx, c, r.Agent, r.SessionId, func(state *session.State, now time.Time) (*store.Write, error) {
		if agent.Own == nil && state.Identity == nil {
			return nil, refusal.UnknownAgent(r.Agent)
		}
		change, err := agent.Report(state, r, now)
		reply.Changed = change != nil
		if change == nil {
			return nil, err
		}
		w := &store.Write{Change: change, Event: &storagev1.EventRecord{KeyId: c.KeyID, Event: &storagev1.EventRecord_Report{Report: r}}}
		if change.Entry.ReportedCall != "" { // A second report gives the call no outcome.
			w.Subject, _ = uuid.Parse(r.GetCall().GetAuditId())
		}
		return w, nil
	})
	return reply, err
}

// ResolveApproval records a person's answer.
func (d *Decider) ResolveApproval(ctx context.Context, c Caller, a *storagev1.Approval, r *v1.ResolveApprovalRequest) (resolved *v1.Approval, err error) {
	err = d.change(ctx, c, a.Agent, a.SessionId, func(state *session.State, now time.Time) (_ *store.Write, err error) {
		if state == nil { // Erasure has taken the approval's session.
			state = &session.State{}
		}
		change := state.Change(nil, now)
		if resolved, err = change.ResolveApproval(r, c.KeyID); err != nil {
			return nil, err
		}
		return &store.Write{Change: change, Event: &storagev1.EventRecord{KeyId: c.KeyID, Event: &storagev1.EventRecord_Resolution{Resolution: r}}}, nil
	})
	return resolved, err
}

// change runs a request that needs no facts. decide returns nil if there is nothing to store, and its
// state is nil if sessionID is empty.
func (d *Decider) change(ctx context.Context, c Caller, agent, sessionID string, decide func(*session.State, time.Time) (*store.Write, error)) error {
	sessions := d.open(agent, sessionID)
	defer sessions.release()
	c.Share = nil // It tells of what has happened already, so it does not queue behind the agent's calls.
	return d.run(ctx, &request{Caller: c, sessions: sessions, decide: func() (plan, error) {
		now := clock(sessions.state())
		w, err := decide(sessions.state(), now)
		if w == nil {
			return plan{}, err
		}
		w.ID, w.Agent, w.SessionID, w.Session = audit.NewID(now), agent, sessionID, sessions.own()
		if w.Decision != nil {
			w.Decision.AuditId, w.Decision.Response.AuditId = w.ID.String(), w.ID.String()
		}
		return plan{write: w}, nil
	}})
}
