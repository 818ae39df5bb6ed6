package store

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// A standby guards against commits that can be read on the primary, and that a failover would lose.
//
// Postgres shows a commit that its synchronous standby lacks once the wait for it is cancelled, as
// the driver does when it gives up a connection, and also after a crash. So finding a row does not
// prove it durable. Locking it does: the lock is logged after the row, and its commit waits in turn.
type standby struct {
	// cancelled counts the commits that succeeded with a warning that they did not wait.
	cancelled atomic.Int64
}

// hasStandby is an SQL condition.
const hasStandby = `current_setting('synchronous_standby_names') <> ''`

// hearWarnings is an SQL condition that always holds, and lets the commit's warning through.
const hearWarnings = `set_config('client_min_messages', 'notice', true) IS NOT NULL`

func (s *standby) notice(_ *pgconn.PgConn, n *pgconn.Notice) {
	if n.Routine == "SyncRepWaitForLSN" { // The message may be translated.
		s.cancelled.Add(1)
	}
}

// confirm returns once the standby has a row, which is given as a table and a WHERE clause.
func (s *standby) confirm(ctx context.Context, pool postgres.Pool, row string, args ...any) error {
	before := s.cancelled.Load()
	err := pool.One(ctx, `SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)
		FROM `+row+` FOR KEY SHARE`, args, nil)
	if errors.Is(err, ErrNotFound) || err == nil && s.cancelled.Load() != before {
		return fmt.Errorf("%w: a commit has not reached the standby", ErrUnavailable)
	}
	return err
}

// sendDurably is send, but returns no hash that the standby may lack.
func (w *writer) sendDurably(link audit.Link, items []*item, retry bool) (hash []byte, stale []int32, err error) {
	before := w.standby.cancelled.Load()
	hash, stale, err = w.send(link, items)
	if hash == nil || !retry && w.standby.cancelled.Load() == before {
		return hash, stale, err
	}
	err = w.standby.confirm(context.Background(), w.pool,
		`batches WHERE writer = $1 AND sequence = $2 AND hash = $3`, nullable(link.Writer), link.Sequence, hash)
	if err != nil {
		return nil, nil, err
	}
	return hash, nil, nil
}
