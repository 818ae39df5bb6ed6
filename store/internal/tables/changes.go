package tables

import (
	"cmp"
	"context"
	"errors"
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
	RevisionTexts = `SELECT ARRAY[agent, revision::text, (extract(epoch FROM created_at) * 1e6)::bigint::text, key_id, summary,
		coalesce(encode(sha256(policy), 'hex'), ''), coalesce(encode(sha256(source), 'hex'), '')] FROM revisions`
	KeyTexts = `SELECT ARRAY[id::text, encode(hash, 'hex'), name, to_json(scopes)::text, to_json(agents)::text, creator_id,
		coalesce((extract(epoch FROM revoked_at) * 1e6)::bigint::text, '')]
		|| array_remove(ARRAY[(extract(epoch FROM retired_at) * 1e6)::bigint::text, to_json(nullif(task_agents, '{}'))::text,
			(extract(epoch FROM expires_at) * 1e6)::bigint::text, encode(sealed, 'hex')], NULL) FROM keys`
	DataTexts = `SELECT ARRAY[name, version::text, (extract(epoch FROM created_at) * 1e6)::bigint::text, key_id, bytes::text, entries::text, tokens::text,
		coalesce(encode(body_hash, 'hex'), '')] FROM data_versions`
)

// KeyOf returns the key that a change is about, or nil.
func KeyOf(c *v1.Change) *v1.Key {
	return cmp.Or(c.GetKeyCreated(), c.GetKeyRevoked(), c.GetKeyRetired(), c.GetKeyRestored())
}

// Record gives a change its ID and sequence number, and adds it to the chain. The row of its policy, key
// or data must already be as the change leaves it.
func (tx *ConfigTx) Record(ctx context.Context, c *v1.Change) (err error) {
	head := audit.Link{Writer: audit.Changes}
	var last uuid.UUID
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
	if stop := cmp.Or(c.GetStopCreated(), c.GetStopDeleted()); stop != nil {
		r.Kind, r.Agent = audit.Stop, stop.Agent
	}
	c.Id = r.ID.String()
	c.Sequence = head.Sequence + 1
	c.CreateTime = timestamppb.New(audit.TimeOf(r.ID))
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

func (tx *ConfigTx) rowDigest(ctx context.Context, c *v1.Change) (_ []byte, err error) {
	var texts []string
	if p := c.GetPolicy(); p != nil {
		err = tx.QueryRow(ctx, RevisionTexts+` WHERE agent = $1 AND revision = $2`, p.Agent, p.Revision).Scan(&texts)
	} else if k := KeyOf(c); k != nil {
		err = tx.QueryRow(ctx, KeyTexts+` WHERE id = $1`, k.Id).Scan(&texts)
	} else if d := c.GetData(); d != nil {
		err = tx.QueryRow(ctx, DataTexts+` WHERE name = $1 AND version = $2`, d.Name, d.Version).Scan(&texts)
	} else {
		return nil, nil
	}
	sum := digest.Of(texts...)
	return sum[:], err
}

// RecordChange logs a change that alters no policy or key, and gives it its ID and sequence number.
func (db *DB) RecordChange(ctx context.Context, c *v1.Change) error {
	return db.Configure(ctx, func(ctx context.Context, tx *ConfigTx) (refusal, err error) { return nil, tx.Record(ctx, c) })
}

// ChangeColumns are those that ChangeFields reads.
const ChangeColumns = `id, kind, agent, body`

// ChangeFields returns where to scan ChangeColumns.
func ChangeFields(r *audit.Record) []any {
	return []any{(*[16]byte)(&r.ID), (*int16)(&r.Kind), &r.Agent, &r.Body}
}
