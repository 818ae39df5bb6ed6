package store

import "context"

// CanCommit is false from when a commit or a probe fails until one works.
func (s *Store) CanCommit() bool { return !s.writer.isFailing.Load() }

// Probe keeps CanCommit true to the facts while no decision comes, as none does to a replica that is not ready.
// It writes nothing unless commits have been failing or there is a synchronous standby.
func (s *Store) Probe(ctx context.Context) error {
	w := s.writer
	if w.hasCommitted.Swap(false) && s.CanCommit() {
		return nil
	}
	err := s.tryCommit(ctx)
	if err == nil || ctx.Err() == nil && !w.hasCommitted.Load() {
		w.isFailing.Store(err != nil)
	}
	return err
}

func (s *Store) tryCommit(ctx context.Context) error {
	var replicated bool
	err := s.db.Quick.One(ctx, `SELECT `+hasStandby+` WHERE CASE WHEN $1 THEN probe_room() ELSE true END`, []any{!s.CanCommit()}, &replicated)
	if err != nil || !replicated {
		return err
	}
	return s.standby.confirm(ctx, s.db.Quick, `interlock_migrations WHERE version_id = 0`)
}
