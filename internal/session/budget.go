package session

import (
	"slices"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The budgets that a session can go over, as Totals.exceeded_budget names them.
const (
	ToolCalls = "tool_calls"
	Tokens    = "tokens"
	WallClock = "wall_clock"
	Denials   = "denials"
)

// OverBudget returns the budget that leaves the session no room for another call, or "". It then
// stays over it, whatever a later policy says. b may be nil.
func (c *Change) OverBudget(t *Task, b *v1.Budget) string {
	totals := c.Entry.Totals
	if totals.ExceededBudget == "" && b != nil {
		totals.ExceededBudget = t.useOf(t.Self, totals, totals).over(b, c.now)
	}
	return totals.ExceededBudget
}

// AncestorOverBudget is OverBudget for one of the session's ancestors, which it leaves as it is.
func (c *Change) AncestorOverBudget(t *Task, ancestor *Member, b *v1.Budget) string {
	totals := ancestor.State.Totals
	if exceeded := totals.GetExceededBudget(); exceeded != "" || b == nil {
		return exceeded
	}
	return t.useOf(ancestor, totals, c.Entry.Totals).over(b, c.now)
}

// OutOfTokensOrTime returns Tokens or WallClock if the session or the ancestor m can afford no request to a model, and
// otherwise "". b may be nil.
func (c *Change) OutOfTokensOrTime(t *Task, m *Member, b *v1.Budget) string {
	totals := m.State.Totals
	if m == t.Self {
		totals = c.Entry.Totals
	}
	if over := totals.GetExceededBudget(); over == Tokens || over == WallClock {
		return over
	}
	if b == nil {
		return ""
	}
	over := t.useOf(m, totals, c.Entry.Totals).over(&v1.Budget{Tokens: b.Tokens, WallClock: b.WallClock}, c.now)
	if over != "" && m == t.Self {
		totals.ExceededBudget = over
	}
	return over
}

// TokensUsed returns those of the session itself.
func (c *Change) TokensUsed() int64 { return tokensOf(c.Entry.Totals) }

// A use is what counts against one session's budget.
type use struct {
	state                      *State
	toolCalls, tokens, denials int64
	// waits has the approvals of its descendants.
	waits []*storagev1.Approval
}

func ownUse(s *State, t *v1.Totals) use {
	return use{state: s, toolCalls: t.GetToolCalls(), tokens: tokensOf(t), denials: t.GetDenials()}
}

func tokensOf(t *v1.Totals) int64 {
	return max(t.GetTokensUsed(), capped(t.GetInputTokens(), t.GetOutputTokens()))
}

// useOf adds what a member's descendants have used to its own totals. self has the totals of the
// request's session, with any tokens that the request tells of.
func (t *Task) useOf(m *Member, totals, self *v1.Totals) use {
	u := ownUse(m.State, totals)
	for _, other := range t.Members {
		if !other.Descends(m) {
			continue
		}
		used := other.State.Totals
		if other == t.Self {
			used = self
		}
		u.toolCalls += used.GetToolCalls() + other.State.uncounted
		u.tokens = capped(u.tokens, tokensOf(used))
		u.waits = append(u.waits, other.State.approvals.list...)
	}
	return u
}

// over tries ToolCalls last, since a refund undoes only that.
func (u use) over(b *v1.Budget, now time.Time) string {
	switch {
	case b == nil:
	case b.Tokens != nil && u.tokens > *b.Tokens:
		return Tokens
	case b.WallClock != nil && u.elapsed(now) >= b.WallClock.AsDuration():
		return WallClock
	case b.Denials != nil && u.denials >= *b.Denials:
		return Denials
	case b.ToolCalls != nil && u.toolCalls >= *b.ToolCalls:
		return ToolCalls
	}
	return ""
}

func (u use) elapsed(now time.Time) time.Duration {
	if len(u.waits) == 0 {
		return u.state.Elapsed(now)
	}
	waits := slices.Concat(u.state.approvals.list, u.waits)
	slices.SortFunc(waits, func(a, b *storagev1.Approval) int {
		return a.Approval.CreateTime.AsTime().Compare(b.Approval.CreateTime.AsTime())
	})
	return u.state.elapsedWithout(waits, now)
}
