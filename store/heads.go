package store

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
)

// logHead puts the end of a chain outside Postgres, where cutting the log cannot reach it.
func logHead(log *slog.Logger, l audit.Link) {
	h := l.Head()
	log.Info(audit.HeadMessage, "writer", h.Writer, "sequence", h.Sequence, "hash", h.Hash, "signature", h.Signature)
}

// Heads lists the latest link of each chain, that of the changes first. After is a writer.
func (s *Store) Heads(ctx context.Context, p Page) (heads []*v1.Head, err error) {
	after, err := uuid.Parse(p.After)
	if err != nil {
		l := audit.Link{Writer: audit.Changes}
		err := s.slow.each(ctx, `SELECT sequence, hash, signature FROM changes ORDER BY sequence DESC LIMIT 1`, nil, []any{&l.Sequence, &l.Hash, &l.Signature}, func() error {
			heads = append(heads, l.Head())
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	more, err := writerHeads(ctx, s.slow, after, p.Size)
	return append(heads, more...), failure(err)
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// writerHeads skips from writer to writer in the index. With most 0 it returns all.
func writerHeads(ctx context.Context, db querier, after uuid.UUID, most int) (heads []*v1.Head, err error) {
	rows, _ := db.Query(ctx, `WITH RECURSIVE w (writer) AS (
			SELECT $1::uuid UNION ALL SELECT (SELECT writer FROM batches WHERE writer > w.writer ORDER BY writer LIMIT 1) FROM w WHERE writer IS NOT NULL)
		SELECT b.writer, sequence, hash, signature FROM w, LATERAL (SELECT * FROM batches WHERE writer = w.writer ORDER BY sequence DESC LIMIT 1) AS b
		WHERE w.writer <> $1 ORDER BY b.writer LIMIT nullif($2, 0)`, after, most)
	var l audit.Link
	_, err = pgx.ForEachRow(rows, []any{&l.Writer, &l.Sequence, &l.Hash, &l.Signature}, func() error {
		heads = append(heads, l.Head())
		return nil
	})
	return heads, err
}

// anchorInterval is long, since the chain of changes is never pruned.
const anchorInterval = time.Hour

// anchorHeads notes this replica's heads in the chain of changes, so that no chain can be removed
// or cut without cutting that one too. It does so for a new chain, every anchorInterval, and when
// heads is closed.
func (s *Store) anchorHeads(heads <-chan audit.Link) {
	waiting := map[uuid.UUID]*v1.Head{}
	var anchored uuid.UUID
	anchor := func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), quickLimit)
		defer cancel()
		if len(waiting) == 0 {
			return false
		}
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
			if waiting[l.Writer] = l.Head(); l.Writer != anchored && anchor() {
				anchored = l.Writer
			}
		}
	}
}
