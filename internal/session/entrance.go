package session

import (
	"cmp"
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A Log names the log of a session, or else of a task.
type Log struct {
	Session Name
	Task    TaskName
}

// Logs gives the state of any log. It returns nil for one that is not at hand.
type Logs func(Log) *State

// ErrNotAtHand means that Logs returned nil. The caller fetches those logs, and tries again.
var ErrNotAtHand = errors.New("a log of the task is not at hand")

// An Entrance is how one request meets its session's task. Making one changes no state.
type Entrance struct {
	// Task is as it stands once the request has joined it.
	*Task
	// Who is the request's, with its task and what it takes from its parent. It is nil after Locate.
	Who *v1.SessionHistory
	// Behind has the logs that lack what another says they have. If they are current, something was erased.
	Behind []Log

	logs   Logs
	acting *storagev1.Acting
	// links has the new link of each member that has one.
	links map[*Member]*storagev1.Link
	// left has the tasks whose members move into this one.
	left   []TaskName
	byName map[Name]*Member
}

// Locate finds the task of a request that has no history, and so joins none.
func Locate(logs Logs, name Name) (*Entrance, error) {
	state := logs(Log{Session: name})
	if state == nil {
		return nil, ErrNotAtHand
	}
	e := &Entrance{Task: Alone(name, state), logs: logs}
	e.Name = TaskOf(state.Link())
	if !e.Shared() {
		return e, nil
	}
	if err := e.addTaskOf(e.Self); err != nil {
		return nil, err
	}
	e.findParents()
	return e, nil
}

// add returns the member of a name, or nil if its log is not at hand.
func (e *Entrance) add(name Name) *Member {
	if e.byName == nil {
		e.byName = map[Name]*Member{e.Self.Name: e.Self}
	}
	if m := e.byName[name]; m != nil {
		return m
	}
	state := e.logs(Log{Session: name})
	if state == nil {
		return nil
	}
	m := &Member{Name: name, State: state}
	e.byName[name] = m
	e.Members = append(e.Members, m)
	return m
}

// addTaskOf adds the members of the task that m is in, which should list it.
func (e *Entrance) addTaskOf(m *Member) error {
	task := TaskOf(m.State.Link())
	if task == (TaskName{}) {
		return nil
	}
	if err := e.addTask(task); err != nil {
		return err
	}
	log := e.logs(Log{Task: task})
	if number, isListed := log.roster.numbers[m.Name]; !isListed || log.roster.steps[number] < m.State.steps {
		e.Behind = append(e.Behind, Log{Task: task})
		e.Erased = e.Erased || !isListed
	}
	return nil
}

func (e *Entrance) addTask(task TaskName) (err error) {
	log := e.logs(Log{Task: task})
	if log == nil {
		return ErrNotAtHand
	}
	e.Erased = e.Erased || log.Ended()
	for i, name := range log.roster.names {
		switch m := e.add(name); {
		case m == nil:
			err = ErrNotAtHand // It goes on, so that the caller learns of them all.
		case m.State.steps < log.roster.steps[i] || !InTask(m.State.Link()):
			e.Behind = append(e.Behind, Log{Session: name})
			e.Erased = true
		case m.State.steps > log.roster.steps[i]:
			e.Behind = append(e.Behind, Log{Task: task})
		}
	}
	return err
}

// linkOf returns a member's link as it stands once the request has joined.
func (e *Entrance) linkOf(m *Member) *storagev1.Link {
	if link := e.links[m]; link != nil {
		return link
	}
	return m.State.Link()
}

// findParents leaves out a link that would close a cycle, which only logs of different ages can show.
func (e *Entrance) findParents() {
	for _, m := range e.Members {
		m.Parent = nil
	}
	for _, m := range e.Members {
		if parent := e.byName[NameOf(e.linkOf(m).GetParent())]; parent != nil && parent != m && !parent.Descends(m) {
			m.Parent = parent
		}
	}
}

// An Entry is one for another log than the request's own, which is committed with that.
type Entry struct {
	Log   Log
	Entry *storagev1.SessionEntry
}

// Complete adds to a change what the request does to its session's place, and returns the entries for other logs.
func (e *Entrance) Complete(c *Change) (others []Entry) {
	if e.acting != nil && !isSameActing(e.acting, e.Self.State.acting) {
		c.Entry.Acting = e.acting
	}
	if link := e.links[e.Self]; link != nil {
		c.Entry.Identity = withLink(e.Self, c.Entry.Identity, link, c.Entry.Time)
	}
	if !e.Shared() {
		return nil
	}
	changed := []*Member{e.Self}
	for _, m := range e.Members {
		if entry := e.entryFor(m, c); entry != nil {
			changed = append(changed, m)
			others = append(others, Entry{Log{Session: m.Name}, entry})
		}
	}
	others = append(others, e.progress(e.Name, changed, c.Entry.Time))
	for _, task := range e.left { // A writer that still goes by it must be stale.
		others = append(others, e.progress(task, changed, c.Entry.Time))
	}
	return others
}

// entryFor returns what a change does to another member, or nil.
func (e *Entrance) entryFor(m *Member, c *Change) *storagev1.SessionEntry {
	entry, link := e.RoomFor(m, c), e.links[m]
	if m == e.Self || link == nil {
		return entry
	}
	entry = cmp.Or(entry, c.beside(m))
	entry.Identity = withLink(m, nil, link, c.Entry.Time)
	return entry
}

// RoomFor returns the entry by which a refund makes room in the budget of an ancestor, or nil.
func (t *Task) RoomFor(m *Member, c *Change) *storagev1.SessionEntry {
	if !c.Entry.Refund || m.State.Totals.GetExceededBudget() != ToolCalls || !t.Self.Descends(m) {
		return nil
	}
	entry := c.beside(m)
	entry.Totals.ExceededBudget = ""
	return entry
}

// beside returns an entry for another member that leaves it as it is.
func (c *Change) beside(m *Member) *storagev1.SessionEntry {
	entry := &storagev1.SessionEntry{Time: c.Entry.Time, Totals: &v1.Totals{}}
	proto.Merge(entry.Totals, m.State.Totals)
	return entry
}

// withLink takes the identity that the change gives a member, or nil if it gives none.
func withLink(m *Member, id *storagev1.Identity, link *storagev1.Link, now *timestamppb.Timestamp) *storagev1.Identity {
	switch {
	case id != nil:
	case m.State.Identity != nil:
		id = proto.CloneOf(m.State.Identity)
	default:
		id = &storagev1.Identity{Agent: m.Agent, SessionId: m.ID, StartTime: now}
	}
	id.Link = link
	return id
}

func (e *Entrance) progress(task TaskName, changed []*Member, now *timestamppb.Timestamp) Entry {
	log := e.logs(Log{Task: task})
	entry := &storagev1.SessionEntry{Time: now, Totals: log.Totals}
	next := int32(len(log.roster.names)) //nolint:gosec // There are at most MaxMembers.
	for _, m := range changed {
		p := &storagev1.Progress{Steps: m.State.steps + 1}
		number, isListed := log.roster.numbers[m.Name]
		switch {
		case isListed:
			p.Member = number
		case task != e.Name || log.Ended():
			continue
		default:
			p.Member, p.Name = next, m.Proto()
			next++
		}
		entry.Progress = append(entry.Progress, p)
	}
	return Entry{Log{Task: task}, entry}
}
