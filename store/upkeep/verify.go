package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// mostFaults is how many faults are named. The rest are only counted.
const mostFaults = 1000

// Verify checks one snapshot of the log, and that it reaches each of heads. It yields faults and
// progress. Its memory does not grow with the number of records.
func (u *Upkeep) Verify(ctx context.Context, heads []audit.Link, yield func(*v1.VerifyLogResponse) error) (*v1.Verification, error) {
	v := u.newVerifier(yield)
	return v.summary, v.inSnapshot(ctx, func() error {
		v.expectGiven(heads)
		if err := cmp.Or(v.changes(ctx), v.configuration(ctx)); err != nil {
			return err
		}
		if err := v.records(ctx, `batches FULL JOIN records`); err != nil {
			return err
		}
		v.missingEnds()
		return nil
	})
}

// A verifier reads the chain of changes first, since that says what to expect of the others.
type verifier struct {
	db      *tables.DB
	tx      pgx.Tx
	summary *v1.Verification
	yield   func(*v1.VerifyLogResponse) error
	// stopped is the error of yield.
	stopped error

	chains map[uuid.UUID]*chain
	// open is the batch whose records are being read.
	open *batch
	// prunedBefore is the latest time that a checkpoint has.
	prunedBefore time.Time
	// erasures has the generation of each erasure's secret, and retired when each generation ended.
	erasures map[int64]int
	retired  map[int]time.Time
	// rows has the digests of the revisions and keys that the changes lead to.
	rows map[string]string
	// logs is nil if messages are not checked.
	logs *logChecker
}

func (u *Upkeep) newVerifier(yield func(*v1.VerifyLogResponse) error) *verifier {
	return &verifier{
		db: u.db, summary: &v1.Verification{}, yield: yield, logs: &logChecker{},
		chains: map[uuid.UUID]*chain{}, erasures: map[int64]int{}, retired: map[int]time.Time{}, rows: map[string]string{},
	}
}

func (v *verifier) inSnapshot(ctx context.Context, check func() error) error {
	err := pgx.BeginTxFunc(ctx, v.db.Slow, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		v.tx = tx
		if _, err := tx.Exec(ctx, `SET LOCAL cursor_tuple_fraction = 1`); err != nil {
			return err
		}
		return check()
	})
	return cmp.Or(v.stopped, postgres.Failure(err))
}

// each calls row each time that it has filled into.
func (v *verifier) each(ctx context.Context, sql string, args, into []any, row func()) error {
	rows, _ := v.tx.Query(ctx, sql, args...)
	_, err := pgx.ForEachRow(rows, into, func() error {
		row()
		return v.stopped
	})
	return err
}

// fault takes the link and the record that are at fault, either of which may be zero.
func (v *verifier) fault(at audit.Link, record uuid.UUID, format string, args ...any) {
	v.summary.Faults++
	if v.summary.Faults > mostFaults {
		return
	}
	f := &v1.Fault{Message: fmt.Sprintf(format, args...), Sequence: at.Sequence}
	if at.Sequence != 0 {
		f.Writer = at.Writer.String()
	}
	if record != uuid.Nil {
		f.AuditId = record.String()
	}
	v.tell(&v1.VerifyLogResponse{Event: &v1.VerifyLogResponse_Fault{Fault: f}})
}

func (v *verifier) tell(event *v1.VerifyLogResponse) {
	if v.stopped == nil {
		v.stopped = v.yield(event)
	}
}
