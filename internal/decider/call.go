package decider

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// A call is one of a batch, on its way to being recorded.
type call struct {
	*batch
	proposed *engine.Call
	// later has the batch's calls after it.
	later []*call

	// These are of the latest time that it was decided. task is nil without a session.
	id       uuid.UUID
	task     *engine.Task
	decision *engine.Decision

	readCounters bool
	// outOfTime means that it has given up waiting for the calls ahead.
	outOfTime bool
}

func (c *call) evaluate(ctx context.Context) (*v1.EvaluateResponse, error) {
	c.proposed.Forget() // Any were read before its turn.
	sources := c.sources(c.caller, c.testMode)
	sources.Counter = c.readCounter
	err := c.run(ctx, &request{
		Caller: c.caller, sessions: c.sessions, entry: c.caller.arrives(c.who, true), history: c.history.History,
		loadFirst: c.testMode && c.sessions.hasSession() && c.testState == nil,
		decide:    c.decide, forget: c.forget, sources: sources,
	})
	if err == nil && c.decision.ReplayOf != "" {
		err = c.replay(ctx)
	}
	if err != nil {
		return nil, err
	}
	if c.testMode {
		c.testState = c.task.State()
		c.decision.Apply(c.testState, c.testWindows.Spend, c.proposed.Now)
	} else if c.decision.Change != nil && c.historyID == "" {
		c.historyID = c.history.id()
	}
	if c.task == nil && c.decision.Allowed != nil {
		c.allowed = append(c.allowed, *c.decision.Allowed)
	}
	c.judgeLater(c.decision.Late, c.who.Agent, c.id, c.decision.Response.TestVerdict)
	return c.decision.Response, nil
}

func (c *call) decide(t *engine.Task) (plan, error) {
	c.task = t
	if c.testMode && t != nil {
		c.useTestState(t.Self)
	}
	c.stamp(t)
	expectedAhead := c.place.ahead(t.State())
	c.proposed.Ahead = slices.Concat(c.allowed, expectedAhead)
	c.proposed.Requester = c.caller.Person
	c.proposed.Stops = c.Catalog.Latest().Stops() // One may have been made while the call waited.
	c.decision = c.proposed.Decide(t)
	if c.joinLine() {
		return c.decide(t)
	}
	laterNeeds, expected := c.foresee()
	c.place.expect(expected)

	switch {
	case len(c.decision.Needs) > 0:
		return plan{needs: engine.QuickFirst(slices.Concat(c.decision.Needs, laterNeeds))}, nil
	case c.decision.ReplayOf != "":
		return plan{}, nil
	case len(expectedAhead) > 0:
		return plan{wait: c.awaitTurn}, nil
	}
	return plan{write: c.record(), shown: c.shown}, nil
}

// useTestState gives the session the state that the batch's earlier calls have left. They add nothing to its memory.
func (c *call) useTestState(self *session.Member) {
	if c.testState == nil {
		self.State = self.State.Clone()
		return
	}
	c.testState.Showings = self.State.Showings
	self.State = c.testState
}

// stamp gives the call its time and its audit ID.
func (c *call) stamp(t *engine.Task) {
	if c.testMode {
		c.proposed.Now = clock(nil)
	} else {
		c.proposed.Now = clock(t)
	}
	c.id = audit.NewID(c.proposed.Now)
	c.proposed.AuditID = c.id.String()
	if c.now != nil {
		c.proposed.Now = c.now.AsTime()
	}
}

func (c *call) readCounter(ctx context.Context, claim session.Claim, now time.Time) (session.Usage, error) {
	c.readCounters = true
	usage, err := c.Store.Usage(ctx, claim, now)
	if err != nil {
		return usage, err
	}
	return usage.Plus(c.testWindows.Usage(claim, now)), nil
}

func (c *call) forget() {
	c.proposed.Forget()
	if len(c.decision.Claims) > 0 { // The commit may have failed because a counter is full.
		c.proposed.CheckedAtCommit = false
	}
}

func (c *call) record() *store.Write {
	p, d := c.proposed, c.decision
	w := &store.Write{
		ID: c.id, Agent: c.who.Agent, SessionID: c.who.SessionId, History: c.history.History, Turn: c.turn, Duplicates: p.Duplicates,
		Decision: &v1.Decision{
			AuditId: p.AuditID, CreateTime: timestamppb.New(audit.TimeOf(c.id)), Now: timestamppb.New(p.Now), KeyId: c.caller.KeyID,
			Proposal: p.Proposal, History: c.who, RequestId: p.RequestID, TestMode: c.testMode, SharedPolicyRevision: c.agent.SharedRevision,
			Response: d.Response, Tool: d.Tool, Judgements: d.Judgements, ApprovalId: d.Approval, HostAsks: p.HostAsks, HostRead: p.HostRead,
			UnusedJudgements: d.Unused, AllowedCalls: d.AllowedCalls, Data: d.Outside.Data, Lookups: d.Outside.Lookups, SkippedConstraints: d.Outside.Skipped,
		},
	}
	describeSession(w.Decision, c.task)
	if c.notInHistory[p.Proposal] {
		w.Pending = c.pending
	}
	if c.testMode {
		// The counters may show a call of this session that the state, read before them, does not.
		w.Verify = c.readCounters && c.who.SessionId != ""
		return w
	}
	w.Change, w.Claims = d.Change, d.Claims
	if d.Change != nil {
		w.Claims = append(slices.Clip(d.Claims), c.Catalog.LateClaims(c.caller.Policies, c.task.Who, d.Change.Entry.Call.GetCharges())...)
	}
	return w
}

// replay gives a retry the response of its earlier decision. In test mode it still has a record of its own.
func (c *call) replay(ctx context.Context) error {
	earlier, err := c.Store.Brief(ctx, c.decision.ReplayOf)
	if err != nil {
		return err
	}
	c.decision.Response, c.decision.Tool = earlier.Response, earlier.Tool
	c.decision.Response.Replayed = true
	if !c.testMode {
		return nil
	}
	c.decision.Response.AuditId = c.proposed.AuditID
	record := func(*engine.Task) (plan, error) { return plan{write: c.record()}, nil }
	return c.run(ctx, &request{Caller: c.caller, sessions: c.sessions, entry: located(c.sessions.name), history: c.history.History, decide: record})
}
