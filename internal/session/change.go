package session

import (
	"errors"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// ErrUnknownCall refuses a report about a decision that the session does not have.
var ErrUnknownCall = errors.New("this session has no live decision with that audit_id")

// A Change is what one request does to a session. Making one leaves the state as it is.
type Change struct {
	Entry *storagev1.SessionEntry
	// Refunded has the decisions whose charges must be given back to their windows with the entry.
	Refunded []Call

	state *State
	now   time.Time
}

// Change starts a change, which opens the session if it is new or was abandoned. who needs no messages.
func (s *State) Change(who *v1.SessionHistory, now time.Time) *Change {
	c := &Change{state: s, now: now, Entry: &storagev1.SessionEntry{Time: timestamppb.New(now), Totals: &v1.Totals{}}}
	if s.Totals != nil {
		proto.Merge(c.Entry.Totals, s.Totals)
	}
	if !s.Ended() {
		c.Entry.Totals.EndState = open
	}
	c.Entry.Totals.Tainted = s.Tainted(who)
	c.Entry.Totals.TokensUsed = max(c.Entry.Totals.TokensUsed, who.GetTokensUsed())
	if s.Identity == nil || s.Identity.Principal == nil && who.GetPrincipal() != nil && !s.Identity.RouteFixed {
		c.identify(who)
	}
	return c
}

func (c *Change) identify(who *v1.SessionHistory) {
	c.Entry.Identity = &storagev1.Identity{
		Agent: who.GetAgent(), SessionId: who.GetSessionId(), Principal: who.GetPrincipal(), Route: who.GetRoute(), StartTime: c.Entry.Time,
	}
	if earlier := c.state.Identity; earlier != nil {
		c.Entry.Identity.StartTime, c.Entry.Identity.Link = earlier.StartTime, earlier.Link
		if who.GetPrincipal() == nil {
			c.Entry.Identity.Principal = earlier.Principal
		}
	}
}

// Decide records a live decision. The session's first fixes its route.
func (c *Change) Decide(who *v1.SessionHistory, call *storagev1.Call) {
	if !c.state.Identity.GetRouteFixed() {
		c.identify(who)
		c.Entry.Identity.RouteFixed = true
	}
	c.Entry.Call = call
	if call.Counted {
		c.Entry.Totals.ToolCalls++
	}
	if call.Denied && !c.state.request(call.Request, c.now).denied {
		c.Entry.Totals.Denials++
	}
}

// Offer adds to the tools that the session has been offered.
func (c *Change) Offer(tools []string) {
	for _, name := range tools {
		if _, known := slices.BinarySearch(c.state.Offered, name); !known {
			c.Entry.NewOfferedTools = append(c.Entry.NewOfferedTools, name)
		}
	}
}

// ReportCall records a call's outcome, and returns false if it already has one.
func (c *Change) ReportCall(r *v1.CallReport) (bool, error) {
	call, ok := c.state.calls[r.AuditId]
	if !ok {
		return false, ErrUnknownCall
	}
	if call.Reported {
		return false, nil
	}
	c.Entry.ReportedCall = r.AuditId
	c.Entry.Refund = r.Outcome == v1.Outcome_OUTCOME_NOT_EXECUTED
	if c.Entry.Refund {
		c.Refunded = c.state.decisionsOf(r.AuditId)
	} else {
		c.Entry.NewLabels = call.labelsIfRun
	}
	if slices.ContainsFunc(c.Refunded, func(call Call) bool { return call.Counted }) {
		totals := c.Entry.Totals
		totals.ToolCalls--
		if totals.ExceededBudget == ToolCalls {
			totals.ExceededBudget = ""
		}
	}
	return true, nil
}

// ReportModel adds a model call's tokens, and returns false if that call is already counted.
func (c *Change) ReportModel(r *v1.ModelReport) bool {
	id := digest.Of(r.Id)
	if c.state.modelCalls[string(id[:])] {
		return false
	}
	c.Entry.ModelCall = id[:]
	t := c.Entry.Totals
	t.ModelCalls++
	t.InputTokens = capped(t.InputTokens, r.InputTokens)
	t.OutputTokens = capped(t.OutputTokens, r.OutputTokens)
	return true
}

// End ends the session and with it any open approvals. It returns false if it had ended.
func (c *Change) End(state v1.EndState) bool {
	if c.state.Ended() {
		return false
	}
	c.Entry.Totals.EndState = state
	for _, a := range c.state.approvals.list {
		if isOpen(a, c.now) {
			c.expire(a)
		}
	}
	return true
}

// Abandon closes the session if it is open, and neither it nor a descendant has changed since a time or waits for an
// approval. Otherwise it returns nil.
func (t *Task) Abandon(since, now time.Time) *Change {
	s := t.Self.State
	isActive := func(m *Member) bool {
		waits := slices.ContainsFunc(m.State.approvals.list, func(a *storagev1.Approval) bool { return isOpen(a, now) })
		return (m == t.Self || m.Descends(t.Self)) && (waits || !m.State.Updated.Before(since))
	}
	if s.Identity == nil || s.Totals.EndState != open || slices.ContainsFunc(t.Members, isActive) {
		return nil
	}
	c := s.Change(nil, now)
	c.End(abandoned)
	return c
}

// capped adds two counts that are not negative, and does not wrap around.
func capped(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }
