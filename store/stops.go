package store

import (
	"context"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// ChangeStops logs a change that makes or deletes a stop. The log is all that holds one.
func (s *Store) ChangeStops(ctx context.Context, c *v1.Change) error {
	return s.db.Configure(ctx, func(ctx context.Context, tx *tables.ConfigTx) (refusal, err error) {
		if err := tx.Fence(ctx); err != nil {
			return nil, err
		}
		return nil, tx.Record(ctx, c)
	})
}

// StopChanges returns those after the change with an ID, which may be empty, oldest first. It fails if one is damaged.
func (s *Store) StopChanges(ctx context.Context, after string) (changes []*v1.Change, err error) {
	var r audit.Record
	last, _ := uuid.Parse(after)
	err = s.db.Quick.Each(ctx, `SELECT `+tables.ChangeColumns+` FROM changes WHERE kind = 8 AND id > $1 ORDER BY id`, []any{last}, tables.ChangeFields(&r), func() error {
		var record storagev1.ChangeRecord
		err := s.db.OpenRecord(&r, &record)
		changes = append(changes, record.Change)
		return err
	})
	return changes, err
}
