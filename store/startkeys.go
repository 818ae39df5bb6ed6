package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A StartKey is the admin key that a server is started with.
type StartKey struct {
	Secret string
	// SelfMade means that the operator gave none, and the server keeps this one in its data directory.
	SelfMade bool
}

// AddStartKey adds or restores a key, retires those that servers were started with before, and
// returns it. A key that was revoked stays so, and retires none. One that is self-made retires only
// its like, so that a variable which is left unset locks nobody out.
func (s *Store) AddStartKey(ctx context.Context, k *v1.Key, start StartKey) (*v1.Key, error) {
	hash := s.HashKey(start.Secret)
	err := s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		if err := s.addKey(ctx, tx, k, hash); err != nil {
			return nil, err
		}
		marked, err := tx.Exec(ctx, `UPDATE keys SET started = true, self_made = $2 WHERE hash = $1 AND `+managesAll, hash[:], start.SelfMade)
		if err != nil || marked.RowsAffected() == 0 {
			return nil, err
		}
		restored, err := changeKeys(ctx, tx, `retired_at = NULL WHERE hash = $1 AND retired_at IS NOT NULL`, hash[:])
		if err != nil {
			return nil, err
		}
		retired, err := changeKeys(ctx, tx, `retired_at = now() WHERE hash <> $1 AND (started OR creator_id = '')
			AND retired_at IS NULL AND revoked_at IS NULL AND (self_made OR NOT $2)`, hash[:], start.SelfMade)
		if err != nil {
			return nil, err
		}
		var changes []*v1.Change
		for _, key := range restored {
			changes = append(changes, &v1.Change{Event: &v1.Change_KeyRestored{KeyRestored: key}})
		}
		for _, key := range retired {
			changes = append(changes, &v1.Change{Event: &v1.Change_KeyRetired{KeyRetired: key}})
		}
		for _, change := range changes {
			if err := tx.Record(ctx, change); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	return s.key(ctx, "hash = ?", hash[:])
}

// changeKeys takes what follows SET in an update, and returns the keys that it changed.
func changeKeys(ctx context.Context, tx *tables.ConfigTx, update string, args ...any) ([]*v1.Key, error) {
	rows, _ := tx.Query(ctx, `UPDATE keys SET `+update+` RETURNING id::text, name, scopes`, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*v1.Key, error) {
		k := &v1.Key{}
		err := row.Scan(&k.Id, &k.Name, &k.Scopes)
		return k, err
	})
}
