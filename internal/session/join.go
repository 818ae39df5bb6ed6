package session

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// The limits of one task.
const (
	MaxMembers = 1000
	// MaxDepth bounds a session's ancestors.
	MaxDepth = 16
)

// An Arrival is a request with a history.
type Arrival struct {
	// Who needs no messages.
	Who *v1.SessionHistory
	Key Key
	// Decides is false for a list of tools, which fixes a session's task only by naming it.
	Decides bool
	// IsKnown, if set, tells whether an agent has a policy.
	IsKnown func(agent string) bool
}

// Enter finds the task of a request, or the one that it joins. An error other than ErrNotAtHand is a
// refusal. The entrance then still says what is behind.
func Enter(logs Logs, a Arrival) (*Entrance, error) {
	e, err := Locate(logs, NameOf(a.Who))
	if err != nil {
		return nil, err
	}
	own := e.Self.State
	namesTask := a.Who.TaskId != "" || a.Who.Parent != nil
	switch {
	case own.Totals.GetEndState() == v1.EndState_END_STATE_ERASED: // Its link is gone, and it can call nothing.
	case own.isFixed():
		err = checkSame(own.Link(), a.Who)
	case namesTask:
		err = e.join(a)
	case a.Decides:
		link := e.newLink(e.Self)
		link.Fixed = true
	}
	if err == nil {
		err = e.CheckKey(a.Key)
	}
	if err == nil {
		err = e.inherit(a)
	}
	return e, err
}

func (s *State) isFixed() bool {
	if link := s.Link(); link != nil {
		return link.Fixed
	}
	return s.Identity.GetRouteFixed()
}

func checkSame(link *storagev1.Link, who *v1.SessionHistory) error {
	switch {
	case who.TaskId != "" && who.TaskId != link.GetTaskId():
		return refusal.Invalid("history.task_id is not that of this session, which its first request fixed")
	case who.Parent != nil && NameOf(who.Parent) != NameOf(link.GetParent()):
		return refusal.Invalid("history.parent is not that of this session, which its first request fixed")
	}
	return nil
}

// newLink returns the link that the request gives a member, which starts as the one that it has.
func (e *Entrance) newLink(m *Member) *storagev1.Link {
	if e.links[m] == nil {
		link := &storagev1.Link{}
		proto.Merge(link, m.State.Link())
		link.Fixed = m.State.isFixed()
		put(&e.links, m, link)
	}
	return e.links[m]
}

// join makes one task of the session's own, its parent's and the one that it names, as far as there are any.
func (e *Entrance) join(a Arrival) error {
	brought := slices.Clone(e.Members)
	var parent *Member
	if a.Who.Parent != nil {
		if parent = e.add(NameOf(a.Who.Parent)); parent == nil {
			return ErrNotAtHand
		}
		if err := e.addTaskOf(parent); err != nil {
			return err
		}
	}
	if a.Who.TaskId != "" {
		if err := e.addTask(TaskName{ID: a.Who.TaskId}); err != nil {
			return err
		}
	}
	e.findParents()
	// Consent comes first, so that no other refusal tells of a task that the key has no part in.
	if err := e.checkConsent(a.Key); err != nil {
		return err
	}
	switch {
	case slices.Contains(brought, parent) && (parent == e.Self || parent.Descends(e.Self)):
		return refusal.Invalid("history.parent is this session or one of its descendants, which would make a cycle")
	case parent != nil && a.IsKnown != nil && !a.IsKnown(parent.Agent):
		return refusal.Invalid("history.parent names the agent %.128q, which has no policy", parent.Agent)
	case len(e.Members) > MaxMembers:
		return refusal.OverLimit("sessions in the task", len(e.Members), MaxMembers)
	}
	task, err := e.taskToJoin(a.Who.TaskId, parent)
	if err != nil {
		return err
	}
	if e.logs(Log{Task: task}) == nil {
		return ErrNotAtHand
	}
	e.moveTo(task)
	link := e.newLink(e.Self)
	link.Parent, link.Fixed = a.Who.Parent, true
	e.findParents()
	return e.checkDepth()
}

// taskToJoin takes the ID that the request names. A task can gain one only while its root is not fixed.
func (e *Entrance) taskToJoin(named string, parent *Member) (TaskName, error) {
	own := e.Self.State.Link().GetTaskId()
	if own != "" && named != "" && own != named {
		return TaskName{}, refusal.Invalid("history.task_id is not the one that this session's child named")
	}
	id := cmp.Or(own, named)
	if parent == nil {
		return TaskName{ID: id}, nil
	}
	root := parent
	for a := range parent.Ancestors() {
		root = a
	}
	switch parents := parent.State.Link().GetTaskId(); {
	case id == "" && parents == "":
		return TaskName{Root: root.Name}, nil
	case id == "" || id == parents:
		return TaskName{ID: parents}, nil
	case parents == "" && !root.State.isFixed():
		return TaskName{ID: id}, nil
	}
	return TaskName{}, refusal.Invalid("history.task_id is not that of the parent, and a session is in its parent's task")
}

func (e *Entrance) moveTo(task TaskName) {
	e.Name = task
	for _, m := range e.Members {
		from := TaskOf(m.State.Link())
		if from == task {
			continue
		}
		if from != (TaskName{}) && !slices.Contains(e.left, from) {
			e.left = append(e.left, from)
		}
		link := e.newLink(m)
		link.TaskId, link.Root = task.ID, task.Root.Proto()
	}
}

func (e *Entrance) checkDepth() error {
	for _, m := range e.Members {
		if depth := len(slices.Collect(m.Ancestors())); depth > MaxDepth {
			return refusal.OverLimit("ancestors of a session", depth, MaxDepth)
		}
	}
	return nil
}
