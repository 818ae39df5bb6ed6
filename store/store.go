// Package store keeps policies, keys, the audit log and the state of sessions in Postgres.
//
// A decision is made from state in memory and costs one round trip: [Store.Commit] stores it only
// if that state is still current, and otherwise the caller decides again.
package store

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

// The errors that callers tell apart.
var (
	ErrNotFound = postgres.ErrNotFound
	// ErrStale means that nothing was stored, since what it was based on has changed.
	ErrStale = errors.New("the state has changed")
	// ErrUnavailable wraps a failure of the database. A write may or may not have been stored.
	ErrUnavailable = postgres.ErrUnavailable
	ErrOverloaded  = errors.New("too many decisions are waiting to be stored")
	// ErrDamaged wraps the reason why stored data cannot be trusted.
	ErrDamaged = tables.ErrDamaged
)

// A Store is one replica's view of the database. It is safe for concurrent use.
type Store struct {
	db       *tables.DB
	log      *slog.Logger
	writer   *writer
	sessions *cache
	// playbacks are found by their log and the cursor of their next page.
	playbacks *lru.Cache[string, *playback]
	anchoring sync.WaitGroup
	standby   standby
}

// Open connects, brings the schema up to date, and checks that keys are those of this database.
func Open(ctx context.Context, url string, keys *audit.Keys, log *slog.Logger) (*Store, error) {
	target, err := postgres.Connect(ctx, url, log)
	if err != nil {
		return nil, err
	}
	s := &Store{log: log, sessions: newCache(cacheBytes)}
	s.playbacks, _ = lru.New[string, *playback](pausedPlaybacks) // It fails only for a size of zero.
	target.OnNotice(s.standby.notice)
	s.db, err = tables.Open(ctx, target, keys, log)
	if err != nil {
		return nil, err
	}
	s.writer, err = startWriter(ctx, target, &s.standby, keys, log)
	if err != nil {
		s.db.Close()
		return nil, err
	}
	s.anchoring.Go(func() { s.anchorHeads(s.writer.heads) })
	return s, nil
}

// Close stores what is queued, and disconnects.
func (s *Store) Close() {
	s.writer.stop()
	s.anchoring.Wait()
	s.db.Close()
}

// Upkeep returns what verifies, erases and prunes this store's database.
func (s *Store) Upkeep() *upkeep.Upkeep { return upkeep.New(s.db) }

// FeedbackKey is the key that seals feedback on every replica. It outlasts a change of secret,
// as feedback lives on in histories.
func (s *Store) FeedbackKey() []byte {
	return append(s.db.Hash("feedback", "1"), s.db.Hash("feedback", "2")...)
}
