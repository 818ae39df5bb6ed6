package server

import (
	"context"
	"time"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/store"
)

// commit is the way of every record to the store, so telemetry shows exactly what was stored.
func (s *Server) commit(ctx context.Context, w store.Write) error {
	start := time.Now()
	e := &telemetry.Event{Agent: w.Agent, SessionID: w.SessionID, Began: start, Decision: w.Decision, Report: w.Event.GetReport(), Late: w.Late}
	if c, ok := ctx.Value(callerKey{}).(caller); ok {
		e.Began = c.began
	}
	if e.Report.GetCall() != nil && w.Subject == uuid.Nil { // The call's outcome has been counted.
		e.Report = nil
	}
	var before session.State
	if w.Change != nil {
		before = *w.Session.State()
	}
	if err := s.store.Commit(ctx, w); err != nil {
		return err
	}
	s.telemetry.Committed(time.Since(start))
	if w.Change != nil {
		describeChange(e, &before, w.Session.State())
		for _, a := range w.Change.Entry.Approvals {
			e.Approvals = append(e.Approvals, a.Approval)
		}
		if e.Change.BudgetHit != "" && e.Change.Principal != "" {
			s.noteHit(budgetHit{w.Agent, w.SessionID, e.Change.Principal})
		}
	}
	e.Redact = func(text string) string {
		r, err := s.patterns.redactor(ctx, s.catalog.latest.Load(), e.Agent, start)
		if err != nil {
			return "[REDACTED]"
		}
		return r.Redact(text, "")
	}
	s.telemetry.Record(ctx, e)
	return nil
}

// describeChange reads only the exported fields of before, which is a shallow copy.
func describeChange(e *telemetry.Event, before, after *session.State) {
	id := after.Identity
	c := &telemetry.Change{
		Principal: id.Principal.GetId(), Route: id.Route, Start: id.StartTime.AsTime(), Offered: after.Offered, Totals: after.Totals,
		FirstCall: id.RouteFixed && !before.Identity.GetRouteFixed(),
	}
	if before.Totals.GetExceededBudget() == "" {
		c.BudgetHit = after.Totals.ExceededBudget
	}
	switch e.Report.GetEnd().GetState() {
	case v1.EndState_END_STATE_UNSPECIFIED:
	case v1.EndState_END_STATE_ABANDONED:
		c.Active = after.Elapsed(before.Updated)
	default:
		c.Active = after.Elapsed(after.Updated)
	}
	if after.Totals.ExceededBudget == "" && e.Report.GetEnd().GetState() == v1.EndState_END_STATE_BUDGET {
		c.BudgetHit = telemetry.OwnBudget
	}
	reported, _ := after.Call(e.Report.GetCall().GetAuditId())
	e.Change, e.Tool = c, reported.Tool
}
