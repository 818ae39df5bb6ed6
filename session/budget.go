package session

import (
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The budgets that a session can go over, as Totals.exceeded_budget names them.
const (
	ToolCalls = "tool_calls"
	Tokens    = "tokens"
	WallClock = "wall_clock"
	Denials   = "denials"
)

// OverBudget returns the budget that leaves no room for another call, or "". The session then
// stays over it, whatever a later policy says. b may be nil.
func (c *Change) OverBudget(b *v1.Budget) string {
	t := c.Entry.Totals
	switch {
	case t.ExceededBudget != "" || b == nil:
	// A refund undoes only ToolCalls, so the others come first.
	case b.Tokens != nil && max(t.TokensUsed, capped(t.InputTokens, t.OutputTokens)) > *b.Tokens:
		t.ExceededBudget = Tokens
	case b.WallClock != nil && c.state.Elapsed(c.now) >= b.WallClock.AsDuration():
		t.ExceededBudget = WallClock
	case b.Denials != nil && t.Denials >= *b.Denials:
		t.ExceededBudget = Denials
	case b.ToolCalls != nil && t.ToolCalls >= *b.ToolCalls:
		t.ExceededBudget = ToolCalls
	}
	return t.ExceededBudget
}
