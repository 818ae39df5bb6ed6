package decider

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// sessions are the logs of one request: its own session's, and those of its task as it comes to know them.
type sessions struct {
	store *store.Store
	// own is nil if the request has no log. name is zero if it has no session.
	own  *store.Session
	name session.Name

	others map[session.Log]*store.Session
	// all has own and others in the order of locking, which is the same for every request.
	all      []*store.Session
	isLocked bool
	// wanted has the logs that were asked for, and are not among them.
	wanted []session.Log
	// doubted has those that may be behind though no task's log says so: a parent, or one that a commit wrote to.
	doubted []session.Log
}

// open takes a name whose ID may be empty. The caller must release the sessions.
func (d *Decider) open(name session.Name) *sessions {
	ss := &sessions{store: d.Store}
	if name.ID != "" {
		ss.name = name
		ss.setOwn(d.Store.Log(session.Log{Session: name}))
	}
	return ss
}

func (ss *sessions) setOwn(own *store.Session) { ss.own, ss.all = own, []*store.Session{own} }

func (ss *sessions) hasSession() bool { return ss.name.ID != "" }

func (ss *sessions) release() {
	for _, s := range ss.all {
		s.Release()
	}
}

// lock locks all or none.
func (ss *sessions) lock(ctx context.Context) error {
	for i, s := range ss.all {
		if err := s.Lock(ctx); err != nil {
			for _, locked := range ss.all[:i] {
				locked.Unlock()
			}
			return err
		}
	}
	ss.isLocked = true
	return nil
}

func (ss *sessions) unlock() {
	if !ss.isLocked {
		return
	}
	for _, s := range ss.all {
		s.Unlock()
	}
	ss.isLocked = false
}

// get returns nil for a log that is not among them.
func (ss *sessions) get(log session.Log) *store.Session {
	if log == (session.Log{Session: ss.name}) {
		return ss.own
	}
	return ss.others[log]
}

func (ss *sessions) stateOf(log session.Log) *session.State {
	if s := ss.get(log); s != nil {
		return s.State()
	}
	ss.wanted = append(ss.wanted, log)
	return nil
}

// addWanted lets go of all first, so that no two requests can wait for each other.
func (ss *sessions) addWanted(ctx context.Context) error {
	ss.unlock()
	if ss.others == nil {
		ss.others = map[session.Log]*store.Session{}
	}
	for _, log := range ss.wanted {
		if ss.get(log) == nil {
			ss.others[log] = ss.store.Log(log)
			ss.all = append(ss.all, ss.others[log])
		}
	}
	ss.wanted = nil
	slices.SortFunc(ss.all, (*store.Session).Compare)
	return ss.lock(ctx)
}

// An entry finds a request's task among the logs, or refuses the request.
type entry func(session.Logs) (*session.Entrance, error)

// enter locks the logs of the request's task, and loads those that another shows to be behind. With load it
// makes sure that all are current. The entrance is nil without a session.
func (ss *sessions) enter(ctx context.Context, find entry, load bool) (e *session.Entrance, refused, err error) {
	if !ss.hasSession() {
		return nil, nil, nil
	}
	var loaded map[*store.Session]bool
	if load {
		loaded = map[*store.Session]bool{}
	}
	for {
		e, refused = find(ss.stateOf)
		if errors.Is(refused, session.ErrNotAtHand) {
			if err := ss.addWanted(ctx); err != nil {
				return nil, nil, err
			}
			continue
		}
		next := e.Behind
		if load {
			next = append(ss.unloaded(loaded), next...)
		}
		changed, err := ss.load(ctx, next, loaded)
		if err != nil || !changed {
			return e, refused, err
		}
	}
}

// unloaded leaves out the other members, of whose changes their task's log tells.
func (ss *sessions) unloaded(loaded map[*store.Session]bool) []session.Log {
	logs := append([]session.Log{{Session: ss.name}}, ss.doubted...)
	for log := range ss.others {
		if log.Session == (session.Name{}) {
			logs = append(logs, log)
		}
	}
	return slices.DeleteFunc(logs, func(log session.Log) bool { return ss.get(log) == nil || loaded[ss.get(log)] })
}

// load catches up with what other replicas have written. loaded may be nil.
func (ss *sessions) load(ctx context.Context, logs []session.Log, loaded map[*store.Session]bool) (changed bool, err error) {
	for i, log := range logs {
		if slices.Contains(logs[:i], log) {
			continue
		}
		s := ss.get(log)
		before := s.Version()
		if err := s.Sync(ctx); err != nil {
			return false, err
		}
		changed = changed || s.Version() != before
		if loaded != nil {
			loaded[s] = true
		}
	}
	return changed, nil
}

// complete gives a write its session, and what it does to the task's other logs. e may be nil.
func (ss *sessions) complete(w *store.Write, e *session.Entrance) {
	w.Session = ss.own
	if w.Change == nil {
		return
	}
	for _, other := range e.Complete(w.Change) {
		w.Others = append(w.Others, store.Other{Session: ss.get(other.Log), Entry: other.Entry})
		ss.doubted = append(ss.doubted, other.Log)
	}
}

// memory returns a member's, which its session keeps from now on.
func (ss *sessions) memory(name session.Name) *engine.Memory {
	return store.Parsed[engine.Memory](ss.get(session.Log{Session: name}).Texts())
}

// keptMemory returns nil unless the request's own session keeps one.
func (ss *sessions) keptMemory() *engine.Memory {
	if texts := ss.own.KeptTexts(); texts != nil && texts.Parsed != nil {
		return texts.Parsed.(*engine.Memory)
	}
	return nil
}

// clock returns the time of a task's next record, as Postgres keeps it. t may be nil.
func clock(t *engine.Task) time.Time {
	now := time.Now().UTC().Truncate(time.Microsecond)
	if t == nil {
		return now
	}
	return t.Next(now)
}
