package session

import (
	"time"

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
	if t.ExceededBudget == "" {
		t.ExceededBudget = c.state.overBudget(t, b, c.now)
	}
	return t.ExceededBudget
}

// overBudget tries ToolCalls last, since a refund undoes only that.
func (s *State) overBudget(t *v1.Totals, b *v1.Budget, now time.Time) string {
	switch {
	case b == nil:
	case b.Tokens != nil && max(t.TokensUsed, capped(t.InputTokens, t.OutputTokens)) > *b.Tokens:
		return Tokens
	case b.WallClock != nil && s.Elapsed(now) >= b.WallClock.AsDuration():
		return WallClock
	case b.Denials != nil && t.Denials >= *b.Denials:
		return Denials
	case b.ToolCalls != nil && t.ToolCalls >= *b.ToolCalls:
		return ToolCalls
	}
	return ""
}
