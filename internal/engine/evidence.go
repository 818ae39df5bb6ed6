package engine

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/guard"
)

// evidence leaves out the agent's own words, which prove nothing.
func (a *ProposedAnswer) evidence() *guard.Evidence {
	if a.gathered != nil {
		return a.gathered
	}
	e := &guard.Evidence{}
	for i, m := range a.history.Messages {
		switch call, answers := a.history.CallOf(i); {
		case answers:
			t := a.agent.Own.tool(call.Proposal.Tool)
			c := guard.Call{
				Tool: t.Name, ID: call.Proposal.CallId, Arguments: call.Proposal.Arguments, Result: m.Text,
				IsRead: t.Effect == v1.Effect_EFFECT_READ, OK: a.past.OK(i), Blocked: a.past.IsFeedback(i),
			}
			if tools := a.agent.Own.mayBe(t.Name); len(tools) > 0 {
				c.MayBe, c.IsRead = tools[0].Name, tools[0].Effect == v1.Effect_EFFECT_READ
			}
			e.Calls = append(e.Calls, c)
		case a.history.Untrusted(i), a.past.IsChild() && m.Role != v1.Role_ROLE_ASSISTANT:
			e.Passages = append(e.Passages, m.Text)
		case m.Role != v1.Role_ROLE_ASSISTANT:
			e.Said = append(e.Said, m.Text)
		}
	}
	a.gathered = e
	return e
}

// findActions returns what the names of the policy's writing tools say that they do.
func (p *Policy) findActions() (all guard.Actions) {
	for _, t := range p.tools {
		if t.Effect != v1.Effect_EFFECT_READ {
			all |= guard.ActionsOf(t.Name)
		}
	}
	return all
}
