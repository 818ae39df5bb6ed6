package engine

import (
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/provenance"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A Task is a request's session among the others of its task. A request with no session has none.
type Task struct {
	*session.Task
	// Who, if set, is the request's with what it takes from its parent.
	Who *v1.SessionHistory
	// Agent gives the policies of a member.
	Agent func(name string) Agent
	// Memory gives a member's, which may be behind. If it is nil, rules know only the history at hand.
	Memory func(session.Name) *Memory
}

// Alone returns the task of a session that is in none, and keeps no memory. state may be nil.
func Alone(state *session.State) *Task {
	if state == nil {
		return nil
	}
	return &Task{Task: session.Alone(session.Name{}, state)}
}

// State returns that of the request's own session. t may be nil.
func (t *Task) State() *session.State {
	if t == nil {
		return nil
	}
	return t.Self.State
}

var noSession = Alone(&session.State{})

// enter has the conversation go by a task, which may be nil. A memory that rules find to be behind is added to needs.
func (c *Conversation) enter(t *Task, needs *[]Need) {
	if t == nil {
		return
	}
	if t.Who != nil {
		c.who = t.Who
	}
	if t.Memory == nil {
		return
	}
	// Any other session's text is asked for too seldom to be worth keeping.
	if t.Shared() || c.agent.readsHistory() || c.agent.hidesValues() {
		memory := t.Memory(t.Self.Name)
		c.past, c.sensitive = memory.readBy(c.agent), &memory.sensitive
	}
	c.past.Turn(c.history, t.Task, func(m *session.Member) (*provenance.Index, error) { return t.recall(m, needs) })
}

func (t *Task) recall(m *session.Member, needs *[]Need) (*provenance.Index, error) {
	if t.Erased || t.ShownBytes() > session.MaxShownBytes {
		return nil, provenance.ErrForgotten
	}
	memory := t.Memory(m.Name)
	past := memory.readBy(t.Agent(m.Agent))
	if memory.showings >= m.State.Showings {
		return past.Index, nil
	}
	isAsked := slices.ContainsFunc(*needs, func(n Need) bool {
		asked, isMemory := n.(*MemoryNeed)
		return isMemory && asked.memory == memory
	})
	if !isAsked {
		*needs = append(*needs, &MemoryNeed{Session: m.Name, From: memory.showings, To: m.State.Showings, memory: memory})
	}
	return nil, provenance.ErrNotRecalled
}

func (d *decision) isChild() bool { return d.task.Self.Parent != nil }

func (d *decision) isStopped() bool { return d.task.Erased || d.task.Stopped() != nil }

// checkTask holds the call to what binds its task and its ancestors. Their policies' modes count, and not its own.
func (d *decision) checkTask() {
	if d.task.Erased {
		d.add(nil, nil, deny, v1.Code_CODE_SESSION_ENDED, "This session's task has ended.")
		return
	}
	if stopped := d.task.Stopped(); stopped != nil {
		d.add(d.task.Agent(stopped.Agent).Own, nil, deny, v1.Code_CODE_SESSION_ENDED, "The session that started this one has been stopped.")
	}
	if d.isUndeclaredRead() || d.retry.Counted() || d.retry.Uncounted() {
		return
	}
	for ancestor := range d.task.Self.Ancestors() {
		if d.verdict() == deny {
			return
		}
		p := d.task.Agent(ancestor.Agent).Own
		var b *v1.Budget
		if p != nil {
			b = p.budget(ancestor.State.Identity.GetRoute())
		}
		if over := d.Change.AncestorOverBudget(d.task.Task, ancestor, b); over != "" {
			const format = "The agent %.128q, which this session works for, has used up its budget of %s, so make no more calls and answer with what you have."
			d.add(p, nil, deny, v1.Code_CODE_BUDGET_EXCEEDED, fmt.Sprintf(format, ancestor.Agent, budgetNames[over]))
		}
	}
}

// uncounted returns that of a storagev1.Call.
func (d *decision) uncounted(isCounted bool) int32 {
	switch {
	case isCounted && d.retry.Uncounted():
		return -1
	case !isCounted && d.retry == nil && d.mayRun(d.verdict()) && !d.isUndeclaredRead():
		return 1
	}
	return 0
}
