package upkeep

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// An expiry deletes in short transactions, so that no decision waits long for one of its locks.
const (
	expireRows  = 5000
	expireGroup = 256
	expireData  = 32
)

// An expiry carries out a plan whose checkpoint has been stored. Without Confirm it only counts.
type expiry struct {
	db *tables.DB
	Retention
	plan   *plan
	counts *v1.PruneLogResponse
}

// run deletes nothing before all that refers to it.
func (e *expiry) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{e.approvals, e.chains, e.sessions, e.spends, e.data} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// deleteAll deletes the rows of a table that meet a condition, and counts them. It goes by an
// indexed column, so that no round has to pass over what the rounds before it deleted.
func (e *expiry) deleteAll(ctx context.Context, table, by, condition string, args ...any) (total int64, err error) {
	if !e.Confirm {
		err = e.db.Slow.One(ctx, `SELECT count(*) FROM `+table+` WHERE `+condition, args, &total)
		return total, err
	}
	var reached *string
	for {
		var w postgres.Where
		for _, arg := range args { // The condition numbers its own parameters.
			w.Param(arg)
		}
		w.And(condition)
		w.AndIf(reached != nil, by+" >= ?", reached)
		var n int64
		err := e.db.Slow.One(ctx, fmt.Sprintf(`WITH gone AS (DELETE FROM %[1]s WHERE ctid = ANY (ARRAY (
				SELECT ctid FROM %[1]s %[3]s ORDER BY %[2]s LIMIT %[4]d FOR UPDATE SKIP LOCKED)) RETURNING %[2]s AS key)
			SELECT count(*), (SELECT gone.key::text FROM gone ORDER BY gone.key DESC LIMIT 1) FROM gone`, table, by, &w, expireRows), w.Args(), &n, &reached)
		total += n
		if err != nil || n < expireRows {
			return total, err
		}
	}
}

func (e *expiry) approvals(ctx context.Context) (err error) {
	e.counts.Approvals, err = e.deleteAll(ctx, "approvals", "id", "id < $1", audit.FirstID(e.Before))
	return err
}

// data leaves each version's row, which its change vouches for.
func (e *expiry) data(ctx context.Context) error {
	for left := e.counts.DataVersions; e.Confirm && left > 0; left -= expireData {
		err := e.db.Slow.Exec(ctx, `UPDATE data_versions SET body = NULL WHERE (name, version) IN (
			SELECT name, version FROM data_versions WHERE body IS NOT NULL AND `+replacedBefore+` LIMIT $2)`, e.Before, expireData)
		if err != nil {
			return err
		}
	}
	return nil
}

// underCheckpoint is true of a record that the plan deletes.
const underCheckpoint = `coalesce(sequence <= ($2::bigint[])[array_position($1::uuid[], writer)], false)`

func (e *expiry) chains(ctx context.Context) error {
	p := e.plan
	if !e.Confirm {
		return nil
	}
	if _, err := e.deleteAll(ctx, "records", "id", underCheckpoint+" AND id < $3", p.writers, p.lasts, audit.FirstID(p.until)); err != nil {
		return err
	}
	for i, writer := range p.writers {
		if _, err := e.deleteAll(ctx, "batches", "sequence", "writer = $1 AND sequence <= $2", writer, p.lasts[i]); err != nil {
			return err
		}
	}
	_, err := e.deleteAll(ctx, "budget_hits", "at", "at < $1", e.Before)
	return err
}

// sessions deletes the logs that no remaining record can rely on: the store renews a log's
// used_at before it writes to one that has lain idle for KeepInterval. A member of a task stays as long as the task does.
func (e *expiry) sessions(ctx context.Context) error {
	unusedSince := e.Before
	var oldest uuid.UUID
	err := e.db.Slow.One(ctx, `SELECT id FROM records WHERE NOT `+underCheckpoint+` ORDER BY id LIMIT 1`, []any{e.plan.writers, e.plan.lasts}, &oldest)
	if err == nil && audit.TimeOf(oldest).Before(unusedSince) {
		unusedSince = audit.TimeOf(oldest)
	} else if err != nil && !errors.Is(err, postgres.ErrNotFound) {
		return err
	}
	unusedSince = unusedSince.Add(-2 * tables.KeepInterval) // The second is for clocks that differ.

	return e.inGroups(ctx, `WITH RECURSIVE l (log) AS (
				SELECT $1::bytea UNION ALL SELECT (SELECT log FROM session_log WHERE log > l.log ORDER BY log LIMIT 1) FROM l WHERE log IS NOT NULL)
			SELECT log, greatest((SELECT used_at FROM session_log WHERE log = page.log ORDER BY version DESC LIMIT 1),
				(SELECT used_at FROM session_log WHERE log = (SELECT task FROM sessions WHERE log = page.log) ORDER BY version DESC LIMIT 1)) < $2
			FROM (SELECT log FROM l WHERE log > $1 LIMIT $3) AS page ORDER BY log`, unusedSince, e.deleteSessions)
}

func (e *expiry) deleteSessions(ctx context.Context, logs [][]byte, unusedSince time.Time) error {
	if !e.Confirm {
		e.counts.Sessions += int64(len(logs))
		return nil
	}
	n, err := e.afterLocking(ctx, `SELECT FROM session_log WHERE log = ANY ($1) ORDER BY log, version FOR UPDATE`, `
		WITH unused AS (SELECT log FROM session_log WHERE log = ANY ($1) GROUP BY log HAVING max(used_at) < $2),
			entries AS (DELETE FROM session_log WHERE log IN (SELECT log FROM unused)),
			outlines AS (DELETE FROM sessions WHERE log IN (SELECT log FROM unused))
		SELECT count(*) FROM unused`, logs, unusedSince)
	e.counts.Sessions += n
	return err
}

func (e *expiry) spends(ctx context.Context) (err error) {
	if !e.Confirm {
		e.counts.Spends, err = e.deleteAll(ctx, "spends", "at", "at < $1", e.SpendsBefore)
		return err
	}
	return e.inGroups(ctx, `SELECT counter, coalesce((SELECT min(at) FROM spends WHERE counter = c.counter) < $2, true)
			FROM counters c WHERE counter > $1 ORDER BY counter LIMIT $3`, e.SpendsBefore, e.deleteSpends)
}

// deleteSpends keeps each counter's total equal to its spends after its horizon. Its last round,
// which finds no spend to delete, deletes the counters that have none.
func (e *expiry) deleteSpends(ctx context.Context, counters [][]byte, before time.Time) error {
	for {
		n, err := e.afterLocking(ctx, `SELECT FROM counters WHERE counter = ANY ($1) ORDER BY counter FOR UPDATE`, `
			WITH gone AS (DELETE FROM spends WHERE ctid = ANY (ARRAY (
					SELECT ctid FROM spends WHERE counter = ANY ($1) AND at < $2 LIMIT `+strconv.Itoa(expireRows)+`)) RETURNING counter, at, amount),
				lowered AS (UPDATE counters c SET total = total - coalesce((SELECT sum(amount) FROM gone WHERE counter = c.counter AND at > c.horizon), 0)
					WHERE counter IN (SELECT counter FROM gone)),
				emptied AS (DELETE FROM counters c WHERE counter = ANY ($1) AND NOT EXISTS (SELECT FROM spends WHERE counter = c.counter))
			SELECT count(*) FROM gone`, counters, before)
		e.counts.Spends += n
		if err != nil || n == 0 {
			return err
		}
	}
}

// inGroups goes through a table's keys, and gives expire those of each group that are due. The query
// returns in order up to $3 keys after $1, each with whether it is due by the time $2.
func (e *expiry) inGroups(ctx context.Context, query string, before time.Time, expire func(ctx context.Context, keys [][]byte, before time.Time) error) error {
	key := []byte{}
	for {
		var due [][]byte
		var isDue bool
		read := 0
		err := e.db.Slow.Each(ctx, query, []any{key, before, expireGroup}, []any{&key, &isDue}, func() error {
			read++
			if isDue {
				due = append(due, key)
			}
			return nil
		})
		if err == nil && len(due) > 0 {
			err = expire(ctx, due, before)
		}
		if err != nil || read < expireGroup {
			return err
		}
	}
}

// afterLocking runs two statements as one transaction and one round trip. The second sees whatever
// the first had to wait for.
func (e *expiry) afterLocking(ctx context.Context, lock, change string, keys [][]byte, before time.Time) (n int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, postgres.SlowLimit)
	defer cancel()
	var b pgx.Batch
	b.Queue(lock, keys)
	b.Queue(change, keys, before).QueryRow(func(row pgx.Row) error { return row.Scan(&n) })
	err = e.db.Slow.SendBatch(ctx, &b).Close()
	return n, postgres.Failure(err)
}
