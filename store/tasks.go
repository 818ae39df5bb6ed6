package store

import (
	"context"
	"slices"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// Task outlines the sessions of the task that one is in, each followed by its descendants.
func (s *Store) Task(ctx context.Context, name session.Name) ([]*v1.Session, error) {
	var w postgres.Where
	log := s.db.LogHash(name.Agent, name.ID)
	w.And("log IN (SELECT ?::bytea UNION SELECT log FROM sessions WHERE task = (SELECT task FROM sessions WHERE log = ?))", log, log)
	newestFirst, _, err := s.outlines(ctx, &w, session.MaxMembers, false)
	if err != nil {
		return nil, err
	}
	if len(newestFirst) == 0 {
		return nil, ErrNotFound
	}
	isListed := map[session.Name]bool{}
	for _, one := range newestFirst {
		isListed[session.NameOf(one)] = true
	}
	children := map[session.Name][]*v1.Session{}
	for _, one := range slices.Backward(newestFirst) {
		var parent session.Name
		if isListed[session.NameOf(one.Parent)] {
			parent = session.NameOf(one.Parent)
		}
		children[parent] = append(children[parent], one)
	}
	var ordered []*v1.Session
	var addChildren func(parent session.Name)
	addChildren = func(parent session.Name) {
		for _, child := range children[parent] {
			ordered = append(ordered, child)
			addChildren(session.NameOf(child))
		}
	}
	addChildren(session.Name{})
	return ordered, nil
}

// A StoredTask is the logs of a task's members, which it can show as they stood at any time. It is not safe for concurrent use.
type StoredTask struct {
	members []*recording
	byName  map[session.Name]*recording
	erased  bool
}

// A recording is one session's log, with a copy that has come only so far.
type recording struct {
	*Session
	name    session.Name
	entries []*storagev1.SessionEntry
}

// ReadTask reads the task that a session is in now.
func (s *Store) ReadTask(ctx context.Context, name session.Name) (*StoredTask, error) {
	own, err := s.readRecording(ctx, name)
	if err != nil {
		return nil, err
	}
	t := &StoredTask{members: []*recording{own}, byName: map[session.Name]*recording{name: own}}
	task := s.db.TaskHash(session.TaskOf(own.linkAt(endOfTime)))
	if task == nil {
		return t, nil
	}
	log := s.copyForSearch(task)
	if err := log.Sync(ctx); err != nil {
		return nil, err
	}
	t.erased = !slices.Contains(log.state.Members(), name)
	for _, other := range log.state.Members() {
		if other == name {
			continue
		}
		r, err := s.readRecording(ctx, other)
		if err != nil {
			return nil, err
		}
		t.members, t.byName[other] = append(t.members, r), r
		t.erased = t.erased || !session.InTask(r.linkAt(endOfTime))
	}
	return t, nil
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

func (s *Store) readRecording(ctx context.Context, name session.Name) (*recording, error) {
	r := &recording{Session: s.copyForSearch(s.db.LogHash(name.Agent, name.ID)), name: name}
	var version int32
	var body []byte
	return r, s.db.Slow.Each(ctx, `SELECT version, body FROM session_log WHERE log = $1 ORDER BY version`, []any{r.log}, []any{&version, &body}, func() error {
		if int(version) != len(r.entries)+1 {
			return errMissingEntry(len(r.entries) + 1)
		}
		entry, err := s.db.OpenEntry(r.log, version, body)
		if entry.GetShowing() != nil {
			entry.Showing.Aside = nil // Showings reads it if it is needed.
		}
		r.entries = append(r.entries, entry)
		return err
	})
}

// linkAt takes in an entry of that very time, by which the session may have joined.
func (r *recording) linkAt(at time.Time) (link *storagev1.Link) {
	for _, e := range r.entries {
		if e.Identity != nil && !e.Time.AsTime().After(at) {
			link = e.Identity.Link
		}
	}
	return link
}

func (r *recording) goTo(at time.Time) {
	if !r.state.Updated.Before(at) {
		r.forget()
	}
	for _, e := range r.entries[r.version:] {
		if e.Time != nil && !e.Time.AsTime().Before(at) {
			return
		}
		r.apply(e, nil, at)
	}
}

// Names returns those of all members.
func (t *StoredTask) Names() (names []session.Name) {
	for _, r := range t.members {
		names = append(names, r.name)
	}
	return names
}

// Last returns the time of a member's latest change.
func (t *StoredTask) Last(name session.Name) time.Time {
	for _, e := range slices.Backward(t.byName[name].entries) {
		if e.Time != nil {
			return e.Time.AsTime()
		}
	}
	return time.Time{}
}

// At returns the task as a member's request met it at a time. It is valid until the next call.
func (t *StoredTask) At(self session.Name, at time.Time) *session.Task {
	task := &session.Task{Name: session.TaskOf(t.byName[self].linkAt(at)), Erased: t.erased}
	members, parents := map[session.Name]*session.Member{}, map[session.Name]session.Name{}
	for _, r := range t.members {
		if link := r.linkAt(at); r.name == self || task.Shared() && session.TaskOf(link) == task.Name {
			r.goTo(at)
			members[r.name], parents[r.name] = &session.Member{Name: r.name, State: r.state}, session.NameOf(link.GetParent())
			task.Members = append(task.Members, members[r.name])
		}
	}
	for name, m := range members {
		m.Parent = members[parents[name]]
	}
	task.Self = members[self]
	return task
}

// Session returns a member's copy, as At left it. It needs no lock, and is nil for any other session.
func (t *StoredTask) Session(name session.Name) *Session {
	if r := t.byName[name]; r != nil {
		return r.Session
	}
	return nil
}
