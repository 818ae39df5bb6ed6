package session

import (
	"iter"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Name is that of one session.
type Name struct{ Agent, ID string }

// NameOf takes a SessionName, a SessionHistory or the like, which may be nil.
func NameOf(n interface {
	GetAgent() string
	GetSessionId() string
}) Name {
	return Name{n.GetAgent(), n.GetSessionId()}
}

// Proto returns nil for the zero Name.
func (n Name) Proto() *v1.SessionName {
	if n == (Name{}) {
		return nil
	}
	return &v1.SessionName{Agent: n.Agent, SessionId: n.ID}
}

// A TaskName is a task's ID, or else the session at its root. The zero value is no task.
type TaskName struct {
	ID   string
	Root Name
}

// TaskOf takes a link that may be nil.
func TaskOf(link *storagev1.Link) TaskName { return TaskName{link.GetTaskId(), NameOf(link.GetRoot())} }

// Link returns the session's place in a task, or nil.
func (s *State) Link() *storagev1.Link { return s.Identity.GetLink() }

// InTask reports whether a link names a task.
func InTask(link *storagev1.Link) bool { return TaskOf(link) != TaskName{} }

// A Member is one session of a task.
type Member struct {
	Name
	State *State
	// Parent is nil for a session that no other started.
	Parent *Member
}

// Ancestors yields the member's parent, and then each further one.
func (m *Member) Ancestors() iter.Seq[*Member] {
	return func(yield func(*Member) bool) {
		for a := m.Parent; a != nil; a = a.Parent {
			if !yield(a) {
				return
			}
		}
	}
}

// Descends reports whether m is a child of ancestor, or of one of its descendants.
func (m *Member) Descends(ancestor *Member) bool {
	for a := range m.Ancestors() {
		if a == ancestor {
			return true
		}
	}
	return false
}

// A Task is the sessions that work on one request, as one of them sees them. A session in no task is its only member.
type Task struct {
	Self    *Member
	Members []*Member
	// Name is zero for a session in no task.
	Name TaskName
	// Erased means that a member has been erased, so that nobody knows what the task has read or spent.
	Erased bool
}

// Alone returns the task of a session that is in none.
func Alone(name Name, state *State) *Task {
	all := &struct {
		task    Task
		self    Member
		members [1]*Member
	}{self: Member{Name: name, State: state}}
	all.members[0] = &all.self
	all.task = Task{Self: &all.self, Members: all.members[:]}
	return &all.task
}

// Shared reports whether the session is in a task.
func (t *Task) Shared() bool { return t.Name != TaskName{} }

// Tainted reports whether any member has read outsiders' text, or may have.
func (t *Task) Tainted() bool {
	return t.Erased || slices.ContainsFunc(t.Members, func(m *Member) bool { return m.State.Totals.GetTainted() })
}

// Labels returns those of all members, sorted.
func (t *Task) Labels() []string {
	labels := t.Self.State.Labels
	for _, m := range t.Members {
		if m != t.Self {
			labels = union(labels, m.State.Labels)
		}
	}
	return labels
}

// Sensitive returns the values that any member's results have shown.
func (t *Task) Sensitive() []*storagev1.SensitiveValue {
	values := slices.Clip(t.Self.State.Sensitive)
	for _, m := range t.Members {
		if m != t.Self {
			values = append(values, m.State.Sensitive...)
		}
	}
	return values
}

// Counted returns what the limit of a claim with no window has counted.
func (t *Task) Counted(c Claim) *apd.Decimal {
	total := c.Total(t.Self.State.Spent)
	for _, m := range t.Members {
		if m != t.Self && len(m.State.spent) > 0 {
			total = add(total, c.Total(m.State.Spent))
		}
	}
	return total
}

// Call returns a live decision of any member.
func (t *Task) Call(auditID string) (Call, bool) {
	for _, m := range t.Members {
		if call, ok := m.State.Call(auditID); ok {
			return call, true
		}
	}
	return Call{}, false
}

// Next returns now, or else the first moment after the latest change to any member. So time in a task only goes
// forward, whatever the clocks of replicas say, and its records sort in the order of their effects.
func (t *Task) Next(now time.Time) time.Time {
	for _, m := range t.Members {
		if !now.After(m.State.Updated) {
			now = m.State.Updated.Add(time.Microsecond)
		}
	}
	return now
}

// Stopped returns the ancestor whose end covers its descendants, or nil. One that only finished does not: a
// workflow's node goes on after the agent that fed it.
func (t *Task) Stopped() *Member {
	for a := range t.Self.Ancestors() {
		if end := a.State.Totals.GetEndState(); end == v1.EndState_END_STATE_USER || end == v1.EndState_END_STATE_ERASED {
			return a
		}
	}
	return nil
}
