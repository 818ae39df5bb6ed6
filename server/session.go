package server

import (
	"context"
	"errors"
	"time"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// lock fails if the database did while it waited, or each request in line would wait as long again.
func (s *Server) lock(ctx context.Context, sess *store.Session) error {
	if err := sess.Lock(ctx); err != nil {
		return err
	}
	_, err := s.catalog.current(ctx)
	if err != nil {
		sess.Unlock()
	}
	return err
}

// changeSession commits what edit puts in a write, and calls it again if the session was not
// current. If edit leaves the write without a change, nothing is stored and the result is false.
func (s *Server) changeSession(ctx context.Context, agent, id string, edit func(*store.Write, *session.State, time.Time) error) (bool, error) {
	sess := s.store.Session(agent, id)
	defer sess.Release()
	if err := s.lock(ctx, sess); err != nil {
		return false, err
	}
	defer sess.Unlock()
	for synced := false; ; synced = true {
		now := clock(sess.State())
		w := store.Write{ID: audit.NewID(now), Agent: agent, SessionID: id, Session: sess}
		err := edit(&w, sess.State(), now)
		if err == nil && w.Change != nil {
			if err := s.commit(ctx, w); !errors.Is(err, store.ErrStale) {
				return err == nil, err
			}
		} else if synced {
			return false, err
		}
		if err := sess.Sync(ctx); err != nil {
			return false, err
		}
	}
}
