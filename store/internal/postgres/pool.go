package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A Pool is a set of connections, and the time that a query has on them. Whatever it runs has the
// settings that the store relies on.
type Pool struct {
	pool *pgxpool.Pool
	// sendsSettings has each transaction bring them, since behind a pooler none outlasts one.
	sendsSettings bool
	pooled        bool
	limit         time.Duration
}

// The time limits for a query that a decision waits for, and for any other.
const (
	QuickLimit = 5 * time.Second
	SlowLimit  = 2 * time.Minute
)

// OpenPool returns a pool whose queries each have this long.
func (t Target) OpenPool(ctx context.Context, limit time.Duration) (Pool, error) {
	pool, err := pgxpool.NewWithConfig(ctx, t.config.Copy())
	return Pool{pool: pool, sendsSettings: t.pooled, pooled: t.pooled, limit: limit}, err
}

// OpenForWriter returns a pool of one connection that is never pinged, since a failed batch is tried
// again. Behind a pooler it leaves out the settings while the defaults suit: see [Pool.DistrustDefaults].
func (t Target) OpenForWriter(ctx context.Context) (Pool, error) {
	config := t.config.Copy()
	config.MinConns = 0
	config.MinIdleConns = 0
	config.MaxConns = 1
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return Pool{pool: pool, sendsSettings: t.pooled && !t.suitable, pooled: t.pooled, limit: QuickLimit}, err
}

// DistrustDefaults has the pool send the settings from now on, if it is behind a pooler. A default
// that has changed since the start can only fail a commit, so the writer calls it on a failure.
func (p *Pool) DistrustDefaults() { p.sendsSettings = p.pooled }

// Close waits for the connections that are in use.
func (p Pool) Close() { p.pool.Close() }

// Each runs a query, and calls row each time that it has filled into.
func (p Pool) Each(ctx context.Context, sql string, args, into []any, row func() error) error {
	ctx, cancel := context.WithTimeout(ctx, p.limit)
	defer cancel()
	rows, _ := p.Query(ctx, sql, args...)
	var rowErr error
	_, err := pgx.ForEachRow(rows, into, func() error {
		rowErr = row()
		return rowErr
	})
	if rowErr != nil {
		return rowErr
	}
	return Failure(err)
}

// One is Each for a query that must find a row.
func (p Pool) One(ctx context.Context, sql string, args []any, into ...any) error {
	ctx, cancel := context.WithTimeout(ctx, p.limit)
	defer cancel()
	return Failure(p.QueryRow(ctx, sql, args...).Scan(into...))
}

// Exec runs a statement that returns nothing.
func (p Pool) Exec(ctx context.Context, sql string, args ...any) error {
	return p.Each(ctx, sql, args, nil, nil)
}

// BeginTx is as in pgx, and takes one round trip.
func (p Pool) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	if p.sendsSettings {
		options = withSettings(options)
	}
	return p.pool.BeginTx(ctx, options)
}

// SendBatch is as in pgx, and takes one round trip.
func (p Pool) SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults {
	if p.sendsSettings {
		return p.sendWithSettings(ctx, setForTransaction, b)
	}
	return p.pool.SendBatch(ctx, b)
}

// Query is as in pgx, and takes one round trip.
func (p Pool) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if p.sendsSettings {
		rows := p.queryWithSettings(ctx, sql, args)
		return rows, rows.Err()
	}
	return p.pool.Query(ctx, sql, args...)
}

// QueryRow is as in pgx, and takes one round trip.
func (p Pool) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if p.sendsSettings {
		return firstRow{p.queryWithSettings(ctx, sql, args)}
	}
	return p.pool.QueryRow(ctx, sql, args...)
}
