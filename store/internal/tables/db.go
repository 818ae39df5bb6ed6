// Package tables has what the store and its upkeep share: the connection pools, how rows are named
// and sealed, the chain of changes, and the reading of records. Stored data depends on its encodings.
package tables

import (
	"context"
	"log/slog"
	"sync"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// A DB is a database whose keyring has been opened. It is safe for concurrent use.
type DB struct {
	// Quick is for the queries that decisions wait for, so that no search can keep them waiting.
	Quick, Slow postgres.Pool
	Keys        *audit.Keys

	log      *slog.Logger
	indexKey []byte
	macs     sync.Pool // of HMACs with indexKey
}

// Open fails unless keys are those of this database.
func Open(ctx context.Context, target postgres.Target, keys *audit.Keys, log *slog.Logger) (*DB, error) {
	quick, err := target.OpenPool(ctx, postgres.QuickLimit)
	if err != nil {
		return nil, err
	}
	slow, err := target.OpenPool(ctx, postgres.SlowLimit)
	if err != nil {
		quick.Close()
		return nil, err
	}
	db := &DB{Quick: quick, Slow: slow, Keys: keys, log: log}
	if err := db.loadKeyring(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close disconnects.
func (db *DB) Close() {
	db.Quick.Close()
	db.Slow.Close()
}
