package decider

import (
	"context"
	"time"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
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
	name := session.NameOf(r)
	enter := func(logs session.Logs) (*session.Entrance, error) {
		e, err := session.Locate(logs, name)
		if err == nil && r.GetEnd() == nil { // Whoever may act as a session may stop it.
			err = e.CheckKey(c.Key)
		}
		return e, err
	}
	err = d.change(ctx, c, name, enter, func(t *engine.Task, now time.Time) (*store.Write, error) {
		if agent.Own == nil && t.State().Identity == nil {
			return nil, refusal.UnknownAgent(r.Agent)
		}
		change, err := agent.Report(t, r, now)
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
func (d *Decider) ResolveApproval(ctx context.Context, c Caller, a *storagev1.Approval, by session.Approver, r *v1.ResolveApprovalRequest) (resolved *v1.Approval, err error) {
	name := session.NameOf(a)
	event := &storagev1.EventRecord{KeyId: c.KeyID, Person: by.Person, Groups: by.Groups, Event: &storagev1.EventRecord_Resolution{Resolution: r}}
	err = d.change(ctx, c, name, located(name), func(t *engine.Task, now time.Time) (_ *store.Write, err error) {
		state := t.State()
		if state == nil { // Erasure has taken the approval's session.
			state = &session.State{}
		}
		change := state.Change(nil, now)
		if resolved, err = change.ResolveApproval(event); err != nil {
			return nil, err
		}
		return &store.Write{Change: change, Event: event}, nil
	})
	return resolved, err
}

// change runs a request that needs no facts. decide returns nil if there is nothing to store, and its
// task is nil if the name has no ID.
func (d *Decider) change(ctx context.Context, c Caller, name session.Name, enter entry, decide func(*engine.Task, time.Time) (*store.Write, error)) error {
	sessions := d.open(name)
	defer sessions.release()
	c.Share = nil // It tells of what has happened already, so it does not queue behind the agent's calls.
	return d.run(ctx, &request{Caller: c, sessions: sessions, entry: enter, decide: func(t *engine.Task) (plan, error) {
		now := clock(t)
		w, err := decide(t, now)
		if w == nil {
			return plan{}, err
		}
		w.ID, w.Agent, w.SessionID = audit.NewID(now), name.Agent, name.ID
		if w.Event != nil {
			w.Event.InTask = t != nil && t.Shared()
		}
		if w.Decision != nil {
			w.Decision.AuditId, w.Decision.Response.AuditId = w.ID.String(), w.ID.String()
		}
		return plan{write: w}, nil
	}})
}
