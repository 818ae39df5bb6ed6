package upkeep

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const (
	verifyPage = 1024
	// changeover is far longer than a replica takes to follow a rotation.
	changeover = 10 * time.Minute
)

// A batch is a link, and its records as far as they have been read.
type batch struct {
	audit.Link
	digests []digest.Sum
	// place is that of the last record, and reported means that a fault has been found in one.
	place    int32
	reported bool
}

// records checks each batch of a full join of batches and records. It is a full join since a batch
// may have no records, and a record that was added may have no batch.
func (v *verifier) records(ctx context.Context, join string, args ...any) error {
	// A cursor leaves the connection free for reading messages between pages.
	if _, err := v.tx.Exec(ctx, `DECLARE log NO SCROLL CURSOR FOR SELECT writer, sequence, hash, signature, place, `+tables.RecordColumns+`, body
		FROM `+join+` USING (writer, sequence) ORDER BY writer, sequence, place`, args...); err != nil {
		return err
	}
	for v.stopped == nil {
		read, err := v.readPage(ctx)
		if err != nil {
			return err
		}
		if err := v.checkMessages(ctx); err != nil {
			return err
		}
		v.tell(&v1.VerifyLogResponse{Event: &v1.VerifyLogResponse_Progress{Progress: v.summary.Records}})
		if read < verifyPage {
			break
		}
	}
	v.closeBatch()
	return v.stopped
}

// readPage checks the cursor's next rows, and returns how many there were.
func (v *verifier) readPage(ctx context.Context) (int64, error) {
	var l audit.Link
	var place *int32
	batchFields := []any{(*[16]byte)(&l.Writer), &l.Sequence, &l.Hash, &l.Signature, &place}
	skipRecord := make([]any, len(tables.RecordFields(&audit.Record{}))) // Its columns are NULL if there is no place.
	rows, _ := v.tx.Query(ctx, `FETCH `+strconv.Itoa(verifyPage)+` FROM log`, pgx.QueryExecModeDescribeExec)
	tag, err := pgx.ForEachRow(rows, append(batchFields, skipRecord...), func() error {
		if v.open == nil || l.Writer != v.open.Writer || l.Sequence != v.open.Sequence {
			v.closeBatch()
			v.open = &batch{Link: l}
		}
		if place == nil {
			return nil
		}
		r, err := scanRecord(rows, len(batchFields))
		if err != nil {
			return err
		}
		v.record(v.open, *place, r)
		return nil
	})
	return tag.RowsAffected(), err
}

// scanRecord reads the record that follows a number of other columns.
func scanRecord(row pgx.Rows, skip int) (*audit.Record, error) {
	r := &audit.Record{}
	var tags []*string // One that is NULL must be a fault, and not an error.
	fields := tables.RecordFields(r)
	fields[slices.Index(fields, any(&r.Tags))] = &tags
	if err := row.Scan(append(make([]any, skip), fields...)...); err != nil {
		return nil, err
	}
	r.Tags = make([]string, len(tags))
	for i, tag := range tags {
		if tag != nil {
			r.Tags[i] = *tag
		}
	}
	return r, nil
}

func (v *verifier) pruned(b *batch) bool {
	return b.Sequence > 0 && b.Sequence <= v.chain(b.Writer).checkpoint.Sequence
}

func (v *verifier) closeBatch() {
	switch b := v.open; {
	case b == nil || v.pruned(b) || b.Hash == nil:
	case b.Writer == audit.Changes:
		v.fault(b.Link, uuid.Nil, "batch %d was added under the writer of the changes", b.Sequence)
	default:
		v.advance(b.Link, b.digests, b.reported)
	}
}

func (v *verifier) record(b *batch, place int32, r *audit.Record) {
	fault := func(what string, args ...any) {
		b.reported = true
		v.fault(b.Link, r.ID, "record %s in %s "+what, append([]any{r.ID, b.Link}, args...)...)
	}
	if v.pruned(b) { // It is about to be deleted.
		if !audit.TimeOf(r.ID).Before(v.prunedBefore) {
			fault("stands behind a checkpoint that does not cover its time")
		}
		return
	}
	v.summary.Records++
	plain, sum, err := v.db.Keys.Read(r)
	erasedUnder, erasureLogged := v.erasures[r.Erasure]
	retired, isRetired := v.retired[v.db.Keys.Generation(b.Signature)]
	switch {
	case err != nil:
		fault("has been changed or forged: it does not open with its columns")
	case b.Hash == nil:
		fault("has no signed batch: it was added or moved, or the batch was removed")
	case r.Erasure != 0 && (!erasureLogged || v.db.Keys.Generation(r.Body) < erasedUnder):
		fault("is marked as erased by change %d, which did not erase it", r.Erasure)
	case isRetired && audit.TimeOf(r.ID).Sub(retired) > changeover:
		fault("%v", audit.ErrRetired)
	case place > b.place+1:
		fault("follows a gap: the record at place %d was removed or moved", b.place+1)
	case r.Erasure != 0:
		v.summary.ErasedRecords++
	default:
		v.noteLog(b.Link, r, plain)
	}
	b.digests = append(b.digests, sum)
	b.place = place
}
