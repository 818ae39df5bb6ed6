package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// Heads lists the latest link of each chain, that of the changes first. After is a writer.
func (s *Store) Heads(ctx context.Context, p Page) (heads []*v1.Head, err error) {
	after, err := uuid.Parse(p.After)
	if err != nil {
		l := audit.Link{Writer: audit.Changes}
		err := s.db.Slow.Each(ctx, `SELECT sequence, hash, signature FROM changes ORDER BY sequence DESC LIMIT 1`, nil, []any{&l.Sequence, &l.Hash, &l.Signature}, func() error {
			heads = append(heads, l.Head())
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	more, err := tables.WriterHeads(ctx, s.db.Slow, after, p.Size)
	return append(heads, more...), postgres.Failure(err)
}

// anchorInterval is long, since the chain of changes is never pruned.
const anchorInterval = time.Hour

// anchorHeads notes this replica's heads in the chain of changes, so that no chain can be removed
// or cut without cutting that one too. It does so for a new chain, every anchorInterval, and when
// heads is closed.
func (s *Store) anchorHeads(heads <-chan audit.Link) {
	waiting := map[uuid.UUID]*v1.Head{}
	var anchored uuid.UUID
	anchor := func() (done bool) {
		if len(waiting) == 0 {
			return false
		}
		ctx, cancel := context.WithTimeout(context.Background(), postgres.QuickLimit)
		defer cancel()
		if err := s.RecordChange(ctx, &v1.Change{Heads: slices.Collect(maps.Values(waiting))}); err != nil {
			s.log.Warn("the head of a chain could not be anchored", "error", err)
			return false
		}
		clear(waiting)
		return true
	}
	tick := time.NewTicker(anchorInterval)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			anchor()
		case l, open := <-heads:
			if !open {
				anchor()
				return
			}
			waiting[l.Writer] = l.Head()
			if l.Writer == anchored {
				continue
			}
			if done := anchor(); done {
				anchored = l.Writer
			}
		}
	}
}
