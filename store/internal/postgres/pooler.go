package postgres

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
)

var beginReadCommitted = beginStatement(pgx.TxOptions{})

// sendWithSettings sends a batch as one transaction that first makes its settings, all in one round
// trip. The next result to be read is that of the batch's own first statement.
func (p Pool) sendWithSettings(ctx context.Context, set string, b *pgx.Batch) pgx.BatchResults {
	var whole pgx.Batch
	whole.Queue(beginReadCommitted)
	whole.Queue(set)
	whole.QueuedQueries = append(whole.QueuedQueries, b.QueuedQueries...)
	whole.Queue("COMMIT")
	results := p.pool.SendBatch(ctx, &whole)
	for range 2 {
		_, _ = results.Exec() // An error comes again with each later result.
	}
	return results
}

func (p Pool) queryWithSettings(ctx context.Context, sql string, args []any) pgx.Rows {
	set := setForTransaction
	if len(args) > 0 && args[0] == planForValues { // A batch takes no mode for one statement.
		set += ", set_config('plan_cache_mode', 'force_custom_plan', true)"
		args = args[1:]
	}
	var b pgx.Batch
	b.Queue(sql, args...)
	results := p.sendWithSettings(ctx, set, &b)
	rows, _ := results.Query()
	return &batchRows{Rows: rows, results: results}
}

// batchRows are the rows of a batch's only query. They end with the batch, whose commit can still fail.
type batchRows struct {
	pgx.Rows
	// results is nil once it has been closed, with the outcome err.
	results pgx.BatchResults
	err     error
}

func (r *batchRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *batchRows) Close() {
	if r.results == nil {
		return
	}
	r.Rows.Close()
	r.err = r.results.Close()
	r.results = nil
}

func (r *batchRows) Err() error { return cmp.Or(r.Rows.Err(), r.err) }

// firstRow is the pgx.Row of a query's rows.
type firstRow struct{ rows pgx.Rows }

func (r firstRow) Scan(into ...any) error {
	err := pgx.ErrNoRows
	if r.rows.Next() {
		err = r.rows.Scan(into...)
	}
	r.rows.Close()
	return cmp.Or(r.rows.Err(), err)
}
