package server

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/interlock-pdp/interlock/audit"
	"github.com/interlock-pdp/interlock/engine"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/session"
	"github.com/interlock-pdp/interlock/store"
)

// A turn decides and records the calls of one request.
type turn struct {
	*Server
	request      evaluation
	keyID        string
	agent        engine.Agent
	conversation *engine.Conversation
	history      *store.History
	// session may be nil, or only a place for the messages of a batch.
	session *store.Session

	// In test mode the calls spend these, which nobody else sees.
	scratch *session.State
	windows session.Windows
}

// A pending call has not been recorded yet.
type pending struct {
	*engine.Call
	// behind means that the session must be synced first, and synced that it has been.
	behind, synced bool
	// counted means that counters have been read.
	counted bool
}

func (t *turn) decide(ctx context.Context, proposal *v1.ToolCallProposal, position int) (*v1.EvaluateResponse, error) {
	t.decided.Add(1)
	r := engine.Request{Proposal: proposal, RequestID: t.request.GetRequestId(), Position: position}
	call := &pending{Call: t.conversation.Propose(r), behind: t.request.GetTestMode() && position == 0}
	if !t.request.GetTestMode() {
		call.Judging, call.CheckedAtCommit = engine.JudgeEnforced, true
		call.ApprovalID = func() string { return audit.NewID(call.Now).String() }
	}
	var judging context.Context
	for {
		d, err := t.attempt(ctx, call)
		switch {
		case err != nil:
			return nil, err
		case d.Response != nil:
			return d.Response, nil
		case d.ReplayOf != "":
			return t.replay(ctx, d.ReplayOf)
		}
		if judging == nil {
			var cancel context.CancelFunc
			judging, cancel = context.WithTimeout(ctx, t.config.JudgeTimeout)
			defer cancel()
		}
		call.Ask(judging, t.config.Judge, d.Questions)
		call.ForgetUsage()
	}
}

// attempt holds the session until the call is recorded, is a replay or needs the judge.
func (t *turn) attempt(ctx context.Context, call *pending) (*engine.Decision, error) {
	if t.session != nil {
		if err := t.session.Lock(ctx); err != nil {
			return nil, err
		}
		defer t.session.Unlock()
	}
	for {
		if call.behind && t.session != nil {
			if err := t.session.Sync(ctx); err != nil {
				return nil, err
			}
			if call.behind, call.synced = false, true; call.Position == 0 {
				t.scratch = nil
			}
		}
		state := t.state()
		id := t.stamp(call, state)
		d := call.Decide(state)
		switch {
		case d.Response != nil:
			if err := t.record(ctx, id, call, d); !errors.Is(err, store.ErrStale) {
				return d, err
			}
			call.behind = true
			if call.ForgetUsage(); len(d.Claims) > 0 {
				call.CheckedAtCommit = false
			}
		case state != nil && !call.synced && len(d.Unread) == 0:
			call.behind = true // No commit checks a replay, and the judge is too dear to ask in vain.
		case len(d.Unread) == 0:
			return d, nil
		default:
			if err := t.read(ctx, call, d.Unread); err != nil {
				return nil, err
			}
		}
	}
}

// state is nil without a session.
func (t *turn) state() *session.State {
	switch {
	case t.request.GetHistory().SessionId == "":
		return nil
	case !t.request.GetTestMode():
		return t.session.State()
	case t.scratch == nil:
		t.scratch = t.session.State().Clone()
	}
	return t.scratch
}

// stamp gives the call its time and its audit ID.
func (t *turn) stamp(call *pending, state *session.State) uuid.UUID {
	if t.request.GetTestMode() {
		state = nil
	}
	call.Now = clock(state)
	id := audit.NewID(call.Now)
	if call.AuditID = id.String(); t.request.GetNow() != nil {
		call.Now = t.request.GetNow().AsTime()
	}
	return id
}

// clock returns the time as Postgres keeps it. Within a session it only goes forward, whatever
// the clocks of replicas say, so the session's records sort in the order of their effects.
func clock(state *session.State) time.Time {
	now := time.Now().UTC().Truncate(time.Microsecond)
	if state != nil && !now.After(state.Updated) {
		return state.Updated.Add(time.Microsecond)
	}
	return now
}

func (t *turn) read(ctx context.Context, call *pending, claims []session.Claim) error {
	call.counted = true
	for _, claim := range claims {
		usage, err := t.store.Usage(ctx, claim, call.Now)
		if err != nil {
			return err
		}
		call.SetUsage(claim, usage.Plus(t.windows.Usage(claim, call.Now)))
	}
	return nil
}

func (t *turn) record(ctx context.Context, id uuid.UUID, call *pending, d *engine.Decision) error {
	who, test := t.request.GetHistory(), t.request.GetTestMode()
	w := store.Write{
		ID: id, Agent: who.Agent, SessionID: who.SessionId, Session: t.session, History: t.history, Position: int32(call.Position), //nolint:gosec // A batch is short.
		Decision: &v1.Decision{
			AuditId: call.AuditID, CreateTime: timestamppb.New(audit.TimeOf(id)), Now: timestamppb.New(call.Now), KeyId: t.keyID,
			Proposal: call.Proposal, History: who, RequestId: call.RequestID, TestMode: test, SharedPolicyRevision: t.agent.SharedRevision,
			Response: d.Response, Tool: d.Tool, Judgements: d.Judgements, ApprovalId: d.Approval,
		},
	}
	if test {
		// The counters may show a call of this session that the state, read before them, does not.
		w.Verify = call.counted && who.SessionId != ""
	} else {
		w.Change, w.Claims = d.Change, d.Claims
	}
	if err := t.store.Commit(ctx, w); err != nil {
		return err
	}
	if test {
		d.Apply(t.scratch, &t.windows, call.Now)
	}
	if len(d.Late) > 0 {
		t.late.ask(call.Call, d, store.Write{Agent: who.Agent, Subject: id})
	}
	return nil
}

func (t *turn) replay(ctx context.Context, auditID string) (*v1.EvaluateResponse, error) {
	earlier, err := t.store.Brief(ctx, auditID)
	if err != nil {
		return nil, err
	}
	earlier.Response.Replayed = true
	return earlier.Response, nil
}
