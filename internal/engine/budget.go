package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/schema"
	"github.com/interlock-pdp/interlock/internal/session"
)

func (c *compiler) compileBudgets() {
	c.budgets = map[string]*v1.Budget{}
	for i, b := range c.Source.Budgets {
		path := fmt.Sprintf("budgets[%d]", i)
		switch {
		case c.budgets[b.Route] != nil && b.Route == "":
			c.errorf(path, "there is already a default budget; give this one a route")
		case c.budgets[b.Route] != nil:
			c.errorf(path+".route", "the route %q already has a budget", b.Route)
		case b.Route != "" && c.checkName(path+".route", "route", b.Route) && strings.Contains(b.Route, "*"):
			c.errorf(path+".route", "a route is matched exactly; leave it out for the default budget")
		}
		c.budgets[b.Route] = b
		for _, field := range []struct {
			key string
			n   *int64
		}{{session.ToolCalls, b.ToolCalls}, {session.Tokens, b.Tokens}, {session.Denials, b.Denials}, {"repeats", b.Repeats}} {
			switch {
			case field.n == nil:
			case *field.n < 0:
				c.errorf(path+"."+field.key, "%s cannot be negative", field.key)
			case *field.n == 0 && (field.n == b.Denials || field.n == b.Repeats):
				c.warnf(path+"."+field.key, "%s: 0 allows no call at all; the strictest useful value is 1", field.key)
			}
		}
		if b.WallClock != nil && (b.WallClock.CheckValid() != nil || b.WallClock.AsDuration() < 0) {
			c.errorf(path+".wall_clock", "wall_clock cannot be negative")
		}
	}
	base := c.budgets[""]
	if base == nil {
		base = &v1.Budget{}
	}
	for route, b := range c.budgets {
		c.budgets[route] = &v1.Budget{
			ToolCalls: cmp.Or(b.ToolCalls, base.ToolCalls), Tokens: cmp.Or(b.Tokens, base.Tokens), WallClock: cmp.Or(b.WallClock, base.WallClock),
			Denials: cmp.Or(b.Denials, base.Denials), Repeats: cmp.Or(b.Repeats, base.Repeats),
		}
		if proto.Size(c.budgets[route]) == 0 {
			delete(c.budgets, route)
		}
	}
}

// budget returns nil if a route has none.
func (p *Policy) budget(route string) *v1.Budget { return cmp.Or(p.budgets[route], p.budgets[""]) }

func (d *decision) checkSession() bool {
	if d.state.Ended() {
		d.stop(v1.Code_CODE_SESSION_ENDED, "This session has ended.")
		return false
	}
	if d.Change != nil {
		return true
	}
	if d.agent.Own.budget(d.facts.Route) != nil {
		d.stop(v1.Code_CODE_SESSION_REQUIRED, "A budget applies to this call, so the request needs a session_id.")
		return false
	}
	if l := d.limitWithinSession(); l != nil {
		d.needSession(l)
		return false
	}
	return true
}

var budgetNames = map[string]string{
	session.ToolCalls: "tool calls", session.Tokens: "tokens", session.WallClock: "time", session.Denials: "denied calls",
}

func (d *decision) checkBudget() bool {
	if d.Change == nil {
		return true
	}
	b := d.agent.Own.budget(d.facts.Route)
	if over := d.overBudget(b); over != "" {
		d.stop(v1.Code_CODE_BUDGET_EXCEEDED, fmt.Sprintf("This session has used up its budget of %s, so make no more calls and answer with what you have.", budgetNames[over]))
		return false
	}
	if b == nil || b.Repeats == nil || d.facts.Args == nil {
		return true
	}
	d.likeness = d.tool.likenessOf(d.facts.Args)
	if d.loops(*b.Repeats) {
		d.stop(v1.Code_CODE_LOOP_DETECTED, "This call repeats earlier ones that brought nothing new, so use their results or try something else.")
		return false
	}
	return true
}

func (d *decision) overBudget(b *v1.Budget) string {
	if d.retry.Counted() {
		return d.retry.OverBudget(b)
	}
	return d.Change.OverBudget(d.task.Task, b)
}

// loops reports whether the call has been made too often, with nothing new to excuse it.
func (d *decision) loops(most int64) bool {
	switch {
	case most == 0:
		return true
	case d.retry.Counted() || d.state.Repeats(d.likeness) < most:
		return false
	}
	return !d.state.NewWriteSince(d.likeness) && !d.makesProgress()
}

func (t *tool) likenessOf(args map[string]any) *storagev1.Likeness {
	if t.effect() == v1.Effect_EFFECT_READ {
		return session.LikenessOf(t.Name, args)
	}
	return session.LikenessOfWrite(t.Name, args)
}

// makesProgress reports whether the last two results of this call in the history show any.
func (d *decision) makesProgress() bool {
	var results []session.Result
	for i := len(d.history.Calls) - 1; i >= 0 && len(results) < 2; i-- {
		call := d.history.Calls[i]
		if call.Result < 0 || !d.mayBeThisTool(call.Proposal.Tool) || d.past.IsFeedback(call.Result) {
			continue
		}
		args, fault := schema.ParseArguments(call.Proposal.Arguments, d.agent.Limits.ArgumentBytes, d.agent.Limits.ArgumentDepth)
		if fault == nil && session.Alike(d.tool.likenessOf(d.tool.schema.WithDefaults(args)), d.likeness) {
			m := d.history.Messages[call.Result]
			results = append(results, session.Result{Text: m.Text, Failed: !m.Running && !d.past.OK(call.Result)})
		}
	}
	return len(results) == 2 && session.ShowsProgress(results[0], results[1], d.tool.effect() == v1.Effect_EFFECT_READ)
}

// mayBeThisTool takes a past call in any group, since a caller that proposes TOOL may record GROUP.TOOL.
func (d *decision) mayBeThisTool(name string) bool {
	isThis := func(t *tool) bool { return t.Name == d.tool.Name }
	return isThis(d.agent.Own.tool(name)) || slices.ContainsFunc(d.agent.Own.mayBe(name), isThis)
}
