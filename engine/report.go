package engine

import (
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/rules"
	"github.com/interlock-pdp/interlock/session"
)

// Report returns what a report does to a session, or nil if the session has had it before.
func (a Agent) Report(state *session.State, r *v1.ReportRequest, now time.Time) (c *session.Change, err error) {
	c = state.Change(&v1.SessionHistory{Agent: r.Agent, SessionId: r.SessionId}, now)
	var changed bool
	switch call := r.GetCall(); {
	case call != nil:
		changed, err = c.ReportCall(call)
		if totals := c.Entry.Totals; changed && !totals.Tainted && call.Result != "" {
			decided, _ := state.Call(call.AuditId)
			totals.Tainted = rules.Taints(a.Own.Tool(decided.Tool), call.Result, a.Key)
		}
	case r.GetModel() != nil:
		changed = c.ReportModel(r.GetModel())
	default:
		changed = c.End(r.GetEnd().GetState())
	}
	if !changed {
		return nil, err
	}
	return c, nil
}
