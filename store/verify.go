package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/interlock-pdp/interlock/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// Verify checks every record against its writer's chain, and returns how many there are. It cannot
// see that the end of a chain was cut off: that needs a head from the server's log.
func (s *Store) Verify(ctx context.Context) (records int64, err error) {
	var head, open, link audit.Link
	var digests []digest.Sum
	closeBatch := func() (err error) {
		if open.Sequence == 0 {
			return nil
		}
		if head.Writer != open.Writer {
			head = audit.Link{Writer: open.Writer}
		}
		if err = s.keys.Check(head, open, digests); err != nil {
			err = fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		head, digests = open, digests[:0]
		return err
	}
	// A batch may have no records, and a record that was added may have no batch.
	rows, _ := s.slow.Query(ctx, `SELECT writer, sequence, hash, signature, id IS NOT NULL, `+recordColumns+`, body
		FROM batches FULL JOIN records USING (writer, sequence) ORDER BY writer, sequence, place`)
	var hasRecord bool
	var r audit.Record
	var damage error
	_, err = pgx.ForEachRow(rows, []any{&link.Writer, &link.Sequence, &link.Hash, &link.Signature, &hasRecord, nil, nil, nil, nil, nil, nil, nil, nil, nil, nil}, func() error {
		if link.Writer != open.Writer || link.Sequence != open.Sequence {
			if damage = closeBatch(); damage != nil {
				return damage
			}
			open = link
		}
		if !hasRecord {
			return nil
		}
		err := rows.Scan(append(make([]any, 5), recordFields(&r)...)...)
		records, digests = records+1, append(digests, r.Digest())
		return err
	})
	if damage == nil && err != nil {
		return records, failure(err)
	}
	if damage == nil {
		damage = closeBatch()
	}
	return records, damage
}
