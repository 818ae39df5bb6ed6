package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// ErrWouldHideDamage refuses to delete records that do not verify, since that would hide the fault.
var ErrWouldHideDamage = errors.New("the records to be deleted do not verify")

// A Retention says what to delete.
type Retention struct {
	// Before must be further back than a retry or a commit in progress can reach.
	Before time.Time
	// SpendsBefore must be further back than any window reaches.
	SpendsBefore time.Time
	// Without Confirm, Prune only counts.
	Confirm, DespiteDamage bool
	KeyID                  string
}

// Prune verifies the start of each chain, signs a checkpoint for it, and deletes it with the state
// that has expired. The log verifies at every step, and a later call finishes one that was cut short.
func (u *Upkeep) Prune(ctx context.Context, r Retention) (*v1.PruneLogResponse, error) {
	var oldestOpen uuid.UUID
	err := u.db.Slow.One(ctx, `SELECT id FROM approvals WHERE status <= 2 AND expires_at > $1 AND id < $2 ORDER BY id LIMIT 1`, []any{time.Now(), audit.FirstID(r.Before)}, &oldestOpen)
	if err == nil { // It has the time of its decision, which an approver must be able to read.
		r.Before = audit.TimeOf(oldestOpen)
	} else if !errors.Is(err, postgres.ErrNotFound) {
		return nil, err
	}
	// A batch's records are close in time unless a clock jumped, so at first only a day is looked through.
	p, err := u.plan(ctx, r.Before, audit.FirstID(r.Before.Add(24*time.Hour)))
	if err == nil && p.Faults > 0 {
		p, err = u.plan(ctx, r.Before, uuid.Max)
	}
	if err != nil {
		return nil, err
	}
	if p.Faults > 0 && !r.DespiteDamage {
		return nil, fmt.Errorf("%w: %s", ErrWouldHideDamage, p.firstFault)
	}
	counts := &v1.PruneLogResponse{Pruning: p.Pruning}
	if err := u.db.Slow.One(ctx, `SELECT count(*) FROM data_versions WHERE body IS NOT NULL AND `+replacedBefore, []any{r.Before}, &counts.DataVersions); err != nil {
		return nil, err
	}
	if r.Confirm && (len(p.checkpoint) > 0 || counts.DataVersions > 0) {
		if err := u.db.RecordChange(ctx, &v1.Change{KeyId: r.KeyID, Event: &v1.Change_Pruning{Pruning: p.Pruning}, Heads: p.checkpoint}); err != nil {
			return nil, err
		}
	}
	e := expiry{db: u.db, Retention: r, plan: p, counts: counts}
	return e.counts, e.run(ctx)
}

// A plan is what a pruning deletes.
type plan struct {
	*v1.Pruning
	firstFault string
	// checkpoint has the chains that it takes further.
	checkpoint []*v1.Head
	// writers and lasts give the last batch to delete of each chain, under this checkpoint or an
	// earlier one. None of their records is as late as until.
	writers []uuid.UUID
	lasts   []int64
	until   time.Time
}

// plan takes each chain up to its last batch that is wholly before a time. It takes a batch with
// a record between that time and horizon not to be.
func (u *Upkeep) plan(ctx context.Context, before time.Time, horizon uuid.UUID) (*plan, error) {
	p := &plan{Pruning: &v1.Pruning{BeforeTime: timestamppb.New(before)}, until: before}
	cutoff := audit.FirstID(before)
	v := u.newVerifier(func(event *v1.VerifyLogResponse) error {
		p.firstFault = cmp.Or(p.firstFault, event.GetFault().GetMessage())
		return nil
	})
	v.logs = nil
	err := v.inSnapshot(ctx, func() error {
		if err := v.changes(ctx); err != nil {
			return err
		}
		var writers []uuid.UUID
		var lasts []int64
		err := v.tx.QueryRow(ctx, `SELECT array_agg(writer), array_agg(least(last, next - 1))
			FROM (SELECT writer, max(sequence) AS last FROM records WHERE id < $1 GROUP BY writer) AS older
			LEFT JOIN (SELECT writer, min(sequence) AS next FROM records WHERE id >= $1 AND id < $2 GROUP BY writer) AS newer USING (writer)`,
			cutoff, horizon).Scan(&writers, &lasts)
		if err != nil || writers == nil {
			return err
		}
		const upToLast = `JOIN unnest($1::uuid[], $2::bigint[]) AS p (writer, last) USING (writer) WHERE sequence <= last`
		return v.records(ctx, `(SELECT * FROM batches `+upToLast+`) AS b FULL JOIN (SELECT * FROM records `+upToLast+` AND id < $3) AS r`, writers, lasts, cutoff)
	})
	p.Records = v.summary.Records
	p.Faults = v.summary.Faults
	if v.prunedBefore.After(before) {
		p.until = v.prunedBefore
	}
	for writer, c := range v.chains {
		last := c.checkpoint
		if writer != audit.Changes && c.head.Sequence > last.Sequence && u.db.Keys.Signed(c.head) {
			last = c.head
			p.checkpoint = append(p.checkpoint, c.head.Head())
		}
		if last.Sequence > 0 {
			p.writers = append(p.writers, writer)
			p.lasts = append(p.lasts, last.Sequence)
		}
	}
	return p, err
}
