package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// A turn decides and records the calls of one request.
type turn struct {
	*Server
	share        *share
	request      evaluation
	keyID        string
	agent        engine.Agent
	conversation *engine.Conversation
	history      *store.History
	// session may be nil, or only a place for the messages of a batch.
	session *store.Session

	// ending is the proposal that the history ended with, and strangers has those that it did not.
	ending    *v1.ToolCallProposal
	strangers map[*v1.ToolCallProposal]bool
	// twins counts the calls so far by identity, in a batch that may be a retry.
	twins    map[string]int32
	recorded int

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

// converse gives all the calls the history as it was before the model proposed them.
func (t *turn) converse(messages []*v1.Message, proposals []*v1.ToolCallProposal) {
	past := messages
	if len(proposals) > 1 {
		t.strangers, t.twins = map[*v1.ToolCallProposal]bool{}, map[string]int32{}
	}
	for _, p := range proposals {
		if before := transcript.WithoutPending(messages, p); !slices.Equal(before, messages) {
			past, t.ending = before, p
		} else if t.strangers != nil {
			t.strangers[p] = true
		}
	}
	t.conversation = t.agent.Converse(t.request.GetHistory(), transcript.NewHistory(past))
}

func (t *turn) decide(ctx context.Context, proposal *v1.ToolCallProposal) (*v1.EvaluateResponse, error) {
	t.decided.Add(1)
	r := engine.Request{Proposal: proposal, RequestID: t.request.GetRequestId()}
	if single, ok := t.request.(*v1.EvaluateRequest); ok {
		r.HostAsks, r.HostRead = single.HostAsks, single.HostRead
	}
	call := &pending{Call: t.conversation.Propose(r), behind: t.request.GetTestMode() && t.recorded == 0}
	if t.twins != nil && r.RequestID != "" {
		identity := string(call.Identity())
		call.Twins = t.twins[identity]
		t.twins[identity]++
	}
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
		}
		if judging == nil {
			var cancel context.CancelFunc
			judging, cancel = context.WithTimeout(ctx, t.config.JudgeTimeout)
			defer cancel()
		}
		call.Ask(judging, t.share.judge, d.Questions)
		call.ForgetUsage()
	}
}

// attempt holds the session until the call has its response or needs the judge.
func (t *turn) attempt(ctx context.Context, call *pending) (*engine.Decision, error) {
	if t.session != nil {
		if err := t.lock(ctx, t.session); err != nil {
			return nil, err
		}
		defer t.session.Unlock()
	}
	for {
		if call.behind && t.session != nil {
			if err := t.session.Sync(ctx); err != nil {
				return nil, err
			}
			if call.behind, call.synced = false, true; t.recorded == 0 {
				t.scratch = nil
			}
		}
		state := t.state()
		var id uuid.UUID
		var d *engine.Decision
		if err := t.share.compute(ctx, func() error {
			id = t.stamp(call, state)
			d = call.Decide(state)
			return nil
		}); err != nil {
			return nil, err
		}
		if d.ReplayOf != "" && call.synced {
			if err := t.replay(ctx, call, d); err != nil || !t.request.GetTestMode() {
				return d, err
			}
		}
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
		ID: id, Agent: who.Agent, SessionID: who.SessionId, Session: t.session, History: t.history, Twins: call.Twins,
		Decision: &v1.Decision{
			AuditId: call.AuditID, CreateTime: timestamppb.New(audit.TimeOf(id)), Now: timestamppb.New(call.Now), KeyId: t.keyID,
			Proposal: call.Proposal, History: who, RequestId: call.RequestID, TestMode: test, SharedPolicyRevision: t.agent.SharedRevision,
			Response: d.Response, Tool: d.Tool, Judgements: d.Judgements, ApprovalId: d.Approval, HostAsks: call.HostAsks, HostRead: call.HostRead,
		},
	}
	if t.strangers[call.Proposal] {
		w.Pending = t.ending
	}
	if test {
		// The counters may show a call of this session that the state, read before them, does not.
		w.Verify = call.counted && who.SessionId != ""
	} else {
		w.Change, w.Claims = d.Change, d.Claims
		if d.Change != nil {
			w.Claims = append(slices.Clip(d.Claims), t.catalog.lateClaims(callerOf(ctx).snapshot, who, d.Change.Entry.Call.GetCharges())...)
		}
	}
	if err := t.commit(ctx, w); err != nil {
		return err
	}
	if t.recorded++; test {
		d.Apply(t.scratch, &t.windows, call.Now)
	}
	if len(d.Late) > 0 {
		questions := func(ctx context.Context, j fetch.Judge) *v1.LateJudgements { return call.AskLate(ctx, j, d) }
		t.late.ask(questions, store.Write{Agent: who.Agent, Subject: id, Passed: d.Response.TestVerdict == v1.Verdict_VERDICT_ALLOW})
	}
	return nil
}

// replay gives a decision the earlier one's response. A test still has a record of its own.
func (t *turn) replay(ctx context.Context, call *pending, d *engine.Decision) error {
	earlier, err := t.store.Brief(ctx, d.ReplayOf)
	if err != nil {
		return err
	}
	d.Response, d.Tool = earlier.Response, earlier.Tool
	if d.Response.Replayed = true; t.request.GetTestMode() {
		d.Response.AuditId = call.AuditID
	}
	return nil
}
