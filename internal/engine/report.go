package engine

import (
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

// Report returns what a report does to a session, or nil if the session has had it before. Of a
// second report on a call, only what its result shows counts.
func (a Agent) Report(t *Task, r *v1.ReportRequest, now time.Time) (c *session.Change, err error) {
	state := t.State()
	c = state.Change(&v1.SessionHistory{Agent: r.Agent, SessionId: r.SessionId}, now)
	var changed bool
	switch call := r.GetCall(); {
	case call != nil:
		if changed, err = c.ReportCall(call); err != nil {
			return nil, err
		}
		decided, _ := state.Call(call.AuditId)
		showedMore := c.Remember(a.readResult(t, session.Reading{Tainted: state.Totals.GetTainted()}, decided.Tool, call.Result))
		isNewResult := c.ReportResult(t.Task, decided, call)
		changed = changed || showedMore || isNewResult
	case r.GetModel() != nil:
		changed = c.ReportModel(r.GetModel())
	default:
		changed = c.End(r.GetEnd().GetState())
	}
	if !changed {
		return nil, nil
	}
	return c, nil
}
