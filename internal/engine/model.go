package engine

import (
	"fmt"
	"slices"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

// Show returns what a history that goes to a model does to its session, or nil if the agent is unknown.
func (c *Conversation) Show(t *Task, now time.Time) *session.Change {
	if c.agent.Own == nil {
		return nil
	}
	c.enter(t, new([]Need))
	change := t.State().Change(c.who, now)
	change.Remember(c.reading(t))
	return change
}

// StopModel says why a session's model must not be asked, or returns nil. A session that is only out of calls may still answer.
func (a Agent) StopModel(t *Task, change *session.Change, stops *Stops, now time.Time) *v1.Finding {
	if stop := stops.find(t.Who, t, nil, now); stop != nil {
		return &v1.Finding{Code: v1.Code_CODE_STOPPED, Message: "An operator has stopped this agent."}
	}
	ended := &v1.Finding{Code: v1.Code_CODE_SESSION_ENDED, Message: "This session has ended."}
	if t.Erased || t.State().Ended() && !a.Own.inTest() {
		return ended
	}
	if stopped := t.Stopped(); stopped != nil {
		if p := t.Agent(stopped.Agent).Own; p == nil || !p.inTest() {
			return ended
		}
	}
	for _, m := range slices.AppendSeq([]*session.Member{t.Self}, t.Self.Ancestors()) {
		p, route, subject := a.Own, t.State().Route(t.Who.Route), "This session"
		if m != t.Self {
			p, route, subject = t.Agent(m.Agent).Own, m.State.Identity.GetRoute(), "The session that this one works for"
		}
		if p == nil || p.inTest() {
			continue
		}
		if over := change.OutOfTokensOrTime(t.Task, m, p.budget(route)); over != "" {
			return &v1.Finding{Code: v1.Code_CODE_BUDGET_EXCEEDED, Message: fmt.Sprintf("%s has used up its budget of %s.", subject, budgetNames[over])}
		}
	}
	return nil
}
