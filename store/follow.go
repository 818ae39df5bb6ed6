package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// batchesAtOnce is how many of one writer's are sent between two cursors.
const batchesAtOnce = 256

// A Follower exports the log by its chains, and not by time. So it misses no entry, however late that is committed.
type Follower struct {
	export
	cursor *storagev1.Cursor
	// reached is told of the cursor once all that it stands for has been yielded.
	reached func(*storagev1.Cursor) error
}

// Follow takes a cursor that is empty at first, and the rest as Export does.
func (s *Store) Follow(agents []string, f *v1.ExportLogRequest, from *storagev1.Cursor, yield func(*v1.LogEntry) error, reached func(*storagev1.Cursor) error) *Follower {
	return &Follower{export: export{Store: s, agents: agents, filter: f, yield: yield}, cursor: from, reached: reached}
}

// CatchUp yields all that has been committed since the cursor.
func (f *Follower) CatchUp(ctx context.Context) error {
	heads, err := f.heads(ctx)
	if err != nil {
		return err
	}
	if f.cursor.Change == "" {
		f.cursor = &storagev1.Cursor{Batches: maps.Clone(heads.Batches), Change: heads.Change, CatchingUpAfter: new(""), StartTime: f.filter.StartTime}
	}
	if f.cursor.Batches == nil {
		f.cursor.Batches = map[string]int64{}
	}
	if f.cursor.CatchingUpAfter != nil {
		if err := f.sendPast(ctx); err != nil {
			return err
		}
	}
	for _, writer := range slices.Sorted(maps.Keys(heads.Batches)) {
		for f.cursor.Batches[writer] < heads.Batches[writer] {
			if err := f.sendBatches(ctx, writer, min(heads.Batches[writer], f.cursor.Batches[writer]+batchesAtOnce)); err != nil {
				return err
			}
		}
	}
	if f.cursor.Change >= heads.Change {
		return nil
	}
	return f.sendChanges(ctx, heads)
}

// heads returns the end of every chain.
func (f *Follower) heads(ctx context.Context) (*storagev1.Cursor, error) {
	heads := &storagev1.Cursor{}
	err := f.db.Quick.One(ctx, `WITH RECURSIVE heads AS (
			(SELECT writer, sequence FROM batches ORDER BY writer DESC, sequence DESC LIMIT 1)
			UNION ALL SELECT next.* FROM heads, LATERAL (
				SELECT writer, sequence FROM batches WHERE writer < heads.writer ORDER BY writer DESC, sequence DESC LIMIT 1) AS next)
		SELECT (SELECT coalesce(jsonb_object_agg(writer, sequence), '{}') FROM heads), coalesce((SELECT id FROM changes ORDER BY sequence DESC LIMIT 1), $1)::text`,
		[]any{uuid.Nil}, &heads.Batches, &heads.Change)
	return heads, err
}

// sendPast yields what stood in the log when the export began.
func (f *Follower) sendPast(ctx context.Context) error {
	f.onlyRecords = func(w *postgres.Where) { w.And("sequence <= (?::jsonb ->> writer::text)::bigint", f.cursor.Batches) }
	f.onlyChanges = func(w *postgres.Where) { w.And("id <= ?::uuid", f.cursor.Change) }
	err := f.all(ctx, *f.cursor.CatchingUpAfter, func(after string) error {
		f.cursor.CatchingUpAfter = &after
		return f.reached(f.cursor)
	})
	if err != nil {
		return err
	}
	f.cursor.CatchingUpAfter = nil
	return f.reached(f.cursor)
}

// sendBatches yields a writer's up to a sequence number, and tells of any that have gone.
func (f *Follower) sendBatches(ctx context.Context, writer string, to int64) error {
	from := f.cursor.Batches[writer]
	const these = "writer = $1 AND sequence > $2 AND sequence <= $3"
	var first, last string
	err := f.db.Quick.One(ctx, `SELECT coalesce(min(first_id::text COLLATE "C"), $4), coalesce(max(last_id::text COLLATE "C"), $4) FROM batches WHERE `+these,
		[]any{writer, from, to, uuid.Nil.String()}, &first, &last)
	if err != nil {
		return err
	}
	f.onlyRecords = func(w *postgres.Where) {
		w.And("writer = ?::uuid AND sequence > ? AND sequence <= ? AND id BETWEEN ?::uuid AND ?::uuid", writer, from, to, first, last)
	}
	f.onlyChanges = func(w *postgres.Where) { w.And("false") }
	if err := f.all(ctx, "", nil); err != nil {
		return err
	}
	var left int64
	if err := f.db.Quick.One(ctx, `SELECT count(*) FROM batches WHERE `+these, []any{writer, from, to}, &left); err != nil {
		return err
	}
	if left < to-from {
		if err := f.tellOfLoss(); err != nil {
			return err
		}
	}
	f.cursor.Batches[writer] = to
	return f.reached(f.cursor)
}

func (f *Follower) tellOfLoss() error {
	now, lost := time.Now(), &v1.LogEntry_Damage{Damage: "entries were deleted before this export reached them"}
	return f.yield(&v1.LogEntry{Id: audit.NewID(now).String(), CreateTime: timestamppb.New(now), Content: lost})
}

func (f *Follower) sendChanges(ctx context.Context, heads *storagev1.Cursor) error {
	f.onlyRecords = func(w *postgres.Where) { w.And("false") }
	f.onlyChanges = func(w *postgres.Where) { w.And("id > ?::uuid AND id <= ?::uuid", f.cursor.Change, heads.Change) }
	if err := f.all(ctx, "", nil); err != nil {
		return err
	}
	switch isLost, err := f.passPruned(ctx, heads); {
	case err != nil:
		return err
	case isLost:
		if err := f.tellOfLoss(); err != nil {
			return err
		}
	}
	f.cursor.Change = heads.Change
	return f.reached(f.cursor)
}

// passPruned moves the cursor past the writers that have no batch left, and reports whether one had any that were not sent.
func (f *Follower) passPruned(ctx context.Context, heads *storagev1.Cursor) (isLost bool, _ error) {
	var r audit.Record
	err := f.db.Slow.Each(ctx, `SELECT `+tables.ChangeColumns+` FROM changes WHERE id > $1::uuid AND id <= $2::uuid AND kind = 6`,
		[]any{f.cursor.Change, heads.Change}, tables.ChangeFields(&r), func() error {
			var record storagev1.ChangeRecord
			if f.db.OpenRecord(&r, &record) != nil || record.Change.GetPruning() == nil { // A damaged one has been yielded as that.
				return nil
			}
			for _, checkpoint := range record.Change.Heads {
				if _, isLeft := heads.Batches[checkpoint.Writer]; !isLeft && checkpoint.Writer != audit.Changes.String() {
					isLost = isLost || f.cursor.Batches[checkpoint.Writer] < checkpoint.Sequence
					f.cursor.Batches[checkpoint.Writer] = max(f.cursor.Batches[checkpoint.Writer], checkpoint.Sequence)
				}
			}
			return nil
		})
	return isLost, err
}
