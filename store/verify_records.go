package store

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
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
	// place is that of the last record, and named means that a fault in one has been reported.
	place int32
	named bool
}

// records checks each batch of a full join of batches and records. It is a full join since a batch
// may have no records, and a record that was added may have no batch.
func (v *verifier) records(ctx context.Context, join string, args ...any) error {
	// A cursor leaves the connection free for reading messages between pages.
	if _, err := v.tx.Exec(ctx, `DECLARE log NO SCROLL CURSOR FOR SELECT writer, sequence, hash, signature, place, `+recordColumns+`, body
		FROM `+join+` USING (writer, sequence) ORDER BY writer, sequence, place`, args...); err != nil {
		return err
	}
	var open *batch
	for read := verifyPage; read == verifyPage && v.stopped == nil; {
		var l audit.Link
		var place *int32
		var r audit.Record
		fields := recordFields(&r)
		rows, _ := v.tx.Query(ctx, `FETCH `+strconv.Itoa(verifyPage)+` FROM log`, pgx.QueryExecModeDescribeExec)
		tag, err := pgx.ForEachRow(rows, append([]any{(*[16]byte)(&l.Writer), &l.Sequence, &l.Hash, &l.Signature, &place}, make([]any, len(fields))...), func() error {
			if open == nil || l.Writer != open.Writer || l.Sequence != open.Sequence {
				v.closeBatch(open)
				open = &batch{Link: l}
			}
			if place == nil {
				return nil
			}
			return v.scanRecord(rows, open, *place)
		})
		if err == nil {
			err = v.checkMessages(ctx)
		}
		if read = int(tag.RowsAffected()); err != nil {
			return err
		}
		v.tell(&v1.VerifyLogResponse{Event: &v1.VerifyLogResponse_Progress{Progress: v.summary.Records}})
	}
	v.closeBatch(open)
	return v.stopped
}

func (v *verifier) scanRecord(row pgx.Rows, b *batch, place int32) error {
	var r audit.Record
	var tags []*string // One that is NULL must be a fault, and not an error.
	fields := recordFields(&r)
	fields[8] = &tags
	err := row.Scan(append(make([]any, 5), fields...)...)
	for _, tag := range tags {
		if r.Tags = append(r.Tags, ""); tag != nil {
			r.Tags[len(r.Tags)-1] = *tag
		}
	}
	if err == nil {
		v.record(b, place, &r)
	}
	return err
}

func (v *verifier) pruned(b *batch) bool {
	return b.Sequence > 0 && b.Sequence <= v.chain(b.Writer).checkpoint.Sequence
}

func (v *verifier) closeBatch(b *batch) {
	switch {
	case b == nil || v.pruned(b) || b.Hash == nil:
	case b.Writer == audit.Changes:
		v.fault(b.Link, uuid.Nil, "batch %d was added under the writer of the changes", b.Sequence)
	default:
		v.advance(b.Link, b.digests, b.named)
	}
}

func (v *verifier) record(b *batch, place int32, r *audit.Record) {
	fault := func(what string, args ...any) {
		b.named = true
		v.fault(b.Link, r.ID, "record %s in %s "+what, append([]any{r.ID, b.Link}, args...)...)
	}
	if v.pruned(b) { // It is about to be deleted.
		if !audit.TimeOf(r.ID).Before(v.prunedBefore) {
			fault("stands behind a checkpoint that does not cover its time")
		}
		return
	}
	v.summary.Records++
	plain, sum, err := v.keys.Read(r)
	erasedUnder, erasureLogged := v.erasures[r.Erasure]
	retired, isRetired := v.retired[v.keys.Generation(b.Signature)]
	switch {
	case err != nil:
		fault("has been changed or forged: it does not open with its columns")
	case b.Hash == nil:
		fault("has no signed batch: it was added or moved, or the batch was removed")
	case r.Erasure != 0 && (!erasureLogged || v.keys.Generation(r.Body) < erasedUnder):
		fault("is marked as erased by change %d, which did not erase it", r.Erasure)
	case isRetired && audit.TimeOf(r.ID).Sub(retired) > changeover:
		fault("%v", audit.ErrRetired)
	case place > b.place+1:
		fault("follows a gap: the record at place %d was removed or moved", b.place+1)
	case r.Erasure != 0:
		v.summary.ErasedRecords++
	default:
		v.logs.note(b.Link, r, plain)
	}
	b.digests, b.place = append(b.digests, sum), place
}
