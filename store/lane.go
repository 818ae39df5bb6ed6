package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A lane is a pool of connections, and the time that a query has in it. Whatever it runs has the
// settings that the store relies on.
type lane struct {
	pool *pgxpool.Pool
	// sendsSettings has each transaction bring them, since behind a pooler none outlasts one.
	sendsSettings bool
	limit         time.Duration
}

const (
	quickLimit = 5 * time.Second
	slowLimit  = 2 * time.Minute
)

func (t target) openLane(ctx context.Context, limit time.Duration) (lane, error) {
	pool, err := pgxpool.NewWithConfig(ctx, t.config.Copy())
	return lane{pool, t.pooled, limit}, err
}

func (l lane) Close() { l.pool.Close() }

// each runs a query, and calls row each time that it has filled into.
func (l lane) each(ctx context.Context, sql string, args, into []any, row func() error) error {
	ctx, cancel := context.WithTimeout(ctx, l.limit)
	defer cancel()
	rows, _ := l.Query(ctx, sql, args...)
	var own error
	_, err := pgx.ForEachRow(rows, into, func() error { own = row(); return own })
	if own != nil {
		return own
	}
	return failure(err)
}

// one is each for a query that must find a row.
func (l lane) one(ctx context.Context, sql string, args []any, into ...any) error {
	ctx, cancel := context.WithTimeout(ctx, l.limit)
	defer cancel()
	return failure(l.QueryRow(ctx, sql, args...).Scan(into...))
}

// exec runs a statement that returns nothing.
func (l lane) exec(ctx context.Context, sql string, args ...any) error {
	return l.each(ctx, sql, args, nil, nil)
}

// The methods below are as in pgx, and each takes one round trip.

func (l lane) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	if l.sendsSettings {
		options = withSettings(options)
	}
	return l.pool.BeginTx(ctx, options)
}

func (l lane) SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults {
	if l.sendsSettings {
		return l.sendWithSettings(ctx, setForTransaction, b)
	}
	return l.pool.SendBatch(ctx, b)
}

func (l lane) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if l.sendsSettings {
		rows := l.queryWithSettings(ctx, sql, args)
		return rows, rows.Err()
	}
	return l.pool.Query(ctx, sql, args...)
}

func (l lane) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if l.sendsSettings {
		return firstRow{l.queryWithSettings(ctx, sql, args)}
	}
	return l.pool.QueryRow(ctx, sql, args...)
}
