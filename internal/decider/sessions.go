package decider

import (
	"context"
	"time"

	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// sessions are those of one request. Requests that share several must list them in the same order.
type sessions []*store.Session

// open returns the session with an ID, or none for "". The caller must release them.
func (d *Decider) open(agent, id string) sessions {
	if id == "" {
		return nil
	}
	return sessions{d.Store.Session(agent, id)}
}

func (ss sessions) release() {
	for _, s := range ss {
		s.Release()
	}
}

// lock locks all or none.
func (ss sessions) lock(ctx context.Context) error {
	for i, s := range ss {
		if err := s.Lock(ctx); err != nil {
			ss[:i].unlock()
			return err
		}
	}
	return nil
}

func (ss sessions) unlock() {
	for _, s := range ss {
		s.Unlock()
	}
}

// load catches up with what other replicas have written.
func (ss sessions) load(ctx context.Context) error {
	for _, s := range ss {
		if err := s.Sync(ctx); err != nil {
			return err
		}
	}
	return nil
}

// own returns the session that the request names, or nil.
func (ss sessions) own() *store.Session {
	if len(ss) == 0 {
		return nil
	}
	return ss[0]
}

// state returns that of the request's own session, or nil.
func (ss sessions) state() *session.State {
	if len(ss) == 0 {
		return nil
	}
	return ss.own().State()
}

// clock returns the time as Postgres keeps it. Within a session it only goes forward, whatever
// the clocks of replicas say, so the session's records sort in the order of their effects.
func clock(state *session.State) time.Time {
	now := time.Now().UTC().Truncate(time.Microsecond)
	if state != nil && !now.After(state.Updated) {
		return state.Updated.Add(time.Microsecond)
	}
	return now
}
