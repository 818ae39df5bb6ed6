package store

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// These give what a change's row digest covers, starting with the row's key. Stored digests depend on them.
const (
	revisionTexts = `SELECT ARRAY[agent, revision::text, (extract(epoch FROM created_at) * 1e6)::bigint::text, key_id, summary,
		coalesce(encode(sha256(policy), 'hex'), ''), coalesce(encode(sha256(source), 'hex'), '')] FROM revisions`
	keyTexts = `SELECT ARRAY[id::text, encode(hash, 'hex'), name, to_json(scopes)::text, to_json(agents)::text, creator_id,
		coalesce((extract(epoch FROM revoked_at) * 1e6)::bigint::text, '')]
		|| array_remove(ARRAY[(extract(epoch FROM retired_at) * 1e6)::bigint::text], NULL) FROM keys`
)

// keyOf returns the key that a change is about, or nil.
func keyOf(c *v1.Change) *v1.Key {
	return cmp.Or(c.GetKeyCreated(), c.GetKeyRevoked(), c.GetKeyRetired(), c.GetKeyRestored())
}

// record gives a change its ID and sequence number, and adds it to the chain. A policy's or a key's
// row must already be as the change leaves it.
func (tx *configTx) record(ctx context.Context, c *v1.Change) (err error) {
	head, last := audit.Link{Writer: audit.Changes}, uuid.Nil
	err = tx.QueryRow(ctx, `SELECT sequence, hash, id FROM changes ORDER BY sequence DESC LIMIT 1`).Scan(&head.Sequence, &head.Hash, &last)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	at := time.Now()
	if earliest := audit.TimeOf(last).Add(time.Microsecond); at.Before(earliest) { // IDs sort as the chain does, whatever clocks say.
		at = earliest
	}
	r := audit.Record{ID: audit.NewID(at), Kind: audit.Change, Agent: c.GetPolicy().GetAgent()}
	if c.Event == nil {
		r.Kind = audit.Anchor
	}
	c.Id, c.Sequence, c.CreateTime = r.ID.String(), head.Sequence+1, timestamppb.New(audit.TimeOf(r.ID))
	rowDigest, err := tx.rowDigest(ctx, c)
	if err != nil {
		return err
	}
	plain, err := proto.Marshal(&storagev1.ChangeRecord{Change: c, RowDigest: rowDigest})
	if err != nil {
		return err
	}
	r.Body = tx.keys.Seal(plain, r.Place())
	tx.head = tx.keys.Extend(head, []digest.Sum{r.Digest()})
	_, err = tx.Exec(ctx, `INSERT INTO changes VALUES ($1, $2, $3, $4, $5, $6, $7)`, c.Sequence, r.ID, r.Kind, r.Agent, r.Body, tx.head.Hash, tx.head.Signature)
	return err
}

func (tx *configTx) rowDigest(ctx context.Context, c *v1.Change) (_ []byte, err error) {
	var texts []string
	if p := c.GetPolicy(); p != nil {
		err = tx.QueryRow(ctx, revisionTexts+` WHERE agent = $1 AND revision = $2`, p.Agent, p.Revision).Scan(&texts)
	} else if k := keyOf(c); k != nil {
		err = tx.QueryRow(ctx, keyTexts+` WHERE id = $1`, k.Id).Scan(&texts)
	} else {
		return nil, nil
	}
	sum := digest.Of(texts...)
	return sum[:], err
}

// RecordChange logs a change that alters no policy or key, and gives it its ID and sequence number.
func (s *Store) RecordChange(ctx context.Context, c *v1.Change) error {
	return s.configure(ctx, func(ctx context.Context, tx *configTx) (refusal, err error) { return nil, tx.record(ctx, c) })
}

// changeColumns are those that changeFields reads.
const changeColumns = `id, kind, agent, body`

func changeFields(r *audit.Record) []any {
	return []any{(*[16]byte)(&r.ID), (*int16)(&r.Kind), &r.Agent, &r.Body}
}

// changeRecords returns the first few rows of the chain of changes in an order.
func (s *Store) changeRecords(ctx context.Context, w *where, order string, most int) (found []audit.Record, err error) {
	var r audit.Record
	err = s.slow.each(ctx, `SELECT `+changeColumns+` FROM changes`+w.String()+`ORDER BY `+order+` LIMIT `+strconv.Itoa(most), w.args(), changeFields(&r), func() error {
		found = append(found, r)
		return nil
	})
	return found, err
}

// Changes lists the changes to these agents' policies, or all changes, newest first. It leaves out
// anchors and heads, and ignores the filter's own agent and paging. After is a change's ID.
func (s *Store) Changes(ctx context.Context, agents []string, f *v1.ListChangesRequest, p Page) ([]*v1.Change, error) {
	var w where
	w.agents(agents)
	w.period(f.StartTime, f.EndTime)
	w.and(true, "kind = ?", audit.Change)
	after, err := uuid.Parse(p.After)
	w.and(err == nil, "id < ?", after)
	records, err := s.changeRecords(ctx, &w, "id DESC", p.Size)
	if err != nil {
		return nil, err
	}
	changes := make([]*v1.Change, len(records))
	for i := range records {
		var record storagev1.ChangeRecord
		if err := s.openRecord(&records[i], &record); err != nil {
			return nil, err
		}
		changes[i], record.Change.Heads = record.Change, nil
	}
	return changes, nil
}
