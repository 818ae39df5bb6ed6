package decider

import (
	"context"
	"time"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/store"
)

// commit is the way of every record to the store, so telemetry shows exactly what was stored. entrance may be nil.
func (d *Decider) commit(ctx context.Context, c Caller, w *store.Write, entrance *session.Entrance) error {
	start := time.Now()
	e := &telemetry.Event{Agent: w.Agent, SessionID: w.SessionID, Began: start, Decision: w.Decision, Report: w.Event.GetReport(), Late: w.Late}
	if entrance != nil {
		e.Task = entrance.Task
	}
	if !c.Began.IsZero() {
		e.Began = c.Began
	}
	if e.Report.GetCall() != nil && w.Subject == uuid.Nil { // The call's outcome has been counted.
		e.Report = nil
	}
	var before session.State
	if w.Change != nil {
		before = *w.Session.State()
	}
	if err := d.Store.Commit(ctx, *w); err != nil {
		return err
	}
	d.Telemetry.Committed(time.Since(start))
	if w.Change != nil {
		describeChange(e, &before, w.Session.State())
		for _, a := range w.Change.Entry.Approvals {
			e.Approvals = append(e.Approvals, a.Approval)
		}
		if e.Change.BudgetHit != "" && e.Change.Principal != "" {
			d.noteHit(budgetHit{w.Agent, w.SessionID, e.Change.Principal})
		}
	}
	e.Redact = func(text string) string {
		r, err := d.Catalog.Redactor(ctx, d.Catalog.Latest(), e.Agent, start)
		if err != nil {
			return "[REDACTED]"
		}
		return r.Redact(text, "")
	}
	d.Telemetry.Record(ctx, e)
	return nil
}

// describeSession gives a record the session as its task has it. t may be nil.
func describeSession(d *v1.Decision, t *engine.Task) {
	if t != nil {
		d.History, d.InTask = t.Who, t.Shared()
	}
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
