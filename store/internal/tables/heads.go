package tables

import (
	"context"
	"log/slog"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
)

// LogHead puts the end of a chain outside Postgres, where cutting the log cannot reach it.
func LogHead(log *slog.Logger, l audit.Link) {
	h := l.Head()
	log.Info(audit.HeadMessage, "writer", h.Writer, "sequence", h.Sequence, "hash", h.Hash, "signature", h.Signature)
}

// A Querier is a pool or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// WriterHeads skips from writer to writer in the index. With most 0 it returns all.
func WriterHeads(ctx context.Context, q Querier, after uuid.UUID, most int) (heads []*v1.Head, err error) {
	rows, _ := q.Query(ctx, `WITH RECURSIVE w (writer) AS (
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
