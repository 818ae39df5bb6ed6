package store

import (
	"context"
	"errors"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// silentPage is how many sessions one look takes in.
const silentPage = 256

// SilentSessions returns open sessions with no change since a time, and whether there may be more.
// A call does not update its session's row, which would slow every commit. So this reads the latest
// entry of each session that may be silent, and notes in the row when to look again. A session that
// it returns is not returned again, by any replica, until as long a silence has passed once more.
func (s *Store) SilentSessions(ctx context.Context, since time.Time) (silent []*storagev1.Identity, more bool, err error) {
	var log, identityBody, entryBody []byte
	var version int32
	var active [][]byte
	var times []time.Time
	var damage error
	looked := 0
	err = s.db.Slow.Each(ctx, `WITH due AS (
				UPDATE sessions SET quiet_since = $2 WHERE log = ANY (ARRAY (
					SELECT log FROM sessions WHERE end_state = 0 AND coalesce(quiet_since, started_at) < $1
					ORDER BY coalesce(quiet_since, started_at) LIMIT $3 FOR UPDATE SKIP LOCKED))
				RETURNING log, body)
			SELECT due.log, due.body, e.Version, e.Body
			FROM due, LATERAL (SELECT version, body FROM session_log WHERE log = due.log AND live ORDER BY version DESC LIMIT 1) AS e`,
		[]any{since, time.Now(), silentPage}, []any{&log, &identityBody, &version, &entryBody}, func() error {
			looked++
			identity := &storagev1.Identity{}
			entry, err := s.db.OpenEntry(log, version, entryBody)
			if err := errors.Join(err, s.db.Unseal(identityBody, tables.IdentityPlace(log), identity)); err != nil {
				damage = err
				return nil
			}
			if last := entry.Time.AsTime(); last.Before(since) {
				silent = append(silent, identity)
			} else {
				active = append(active, log)
				times = append(times, last)
			}
			return nil
		})
	if err == nil && active != nil {
		// It skips locked rows, so that it cannot deadlock with a commit. Those are only looked at a little late.
		err = s.db.Slow.Exec(ctx, `UPDATE sessions s SET quiet_since = a.last FROM unnest($1::bytea[], $2::timestamptz[]) AS a (log, last)
			WHERE s.log = a.log AND s.log = ANY (ARRAY (SELECT log FROM sessions WHERE log = ANY ($1) FOR UPDATE SKIP LOCKED))`, active, times)
	}
	return silent, looked == silentPage, errors.Join(err, damage)
}

// AddBudgetHit returns in how many of the agent's sessions, with this one, the principal has hit a budget within the window.
func (s *Store) AddBudgetHit(ctx context.Context, agent, sessionID, principal string, window time.Duration) (n int, err error) {
	now := time.Now()
	err = s.db.Slow.One(ctx, `WITH added AS (INSERT INTO budget_hits VALUES ($1, $2, $3) ON CONFLICT DO NOTHING),
				expired AS (DELETE FROM budget_hits WHERE (principal, log) IN (SELECT principal, log FROM budget_hits WHERE at < $4 FOR UPDATE SKIP LOCKED))
			SELECT 1 + count(*) FROM (SELECT FROM budget_hits WHERE principal = $1 AND log <> $2 AND at >= $4 LIMIT 10000) AS others`,
		[]any{s.db.Hash("budget hit", agent, principal), s.db.LogHash(agent, sessionID), now, now.Add(-window)}, &n)
	return n, err
}
