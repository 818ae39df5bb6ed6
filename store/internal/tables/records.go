package tables

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// RecordColumns are those that RecordFields reads, but for the body.
const RecordColumns = `id, kind, coalesce(subject, '00000000-0000-0000-0000-000000000000') AS subject, agent, session, tool, verdict, test, tags, coalesce(erasure, 0) AS erasure`

// RecordFields returns where to scan RecordColumns, and then the body.
func RecordFields(r *audit.Record) []any {
	return []any{(*[16]byte)(&r.ID), (*int16)(&r.Kind), (*[16]byte)(&r.Subject), &r.Agent, &r.Session, &r.Tool, &r.Verdict, &r.Test, &r.Tags, &r.Erasure, &r.Body}
}

// OpenRecord gives the remains of a record that was erased.
func (db *DB) OpenRecord(r *audit.Record, into proto.Message) error {
	plain, _, err := db.Keys.Read(r)
	if err == nil {
		err = proto.Unmarshal(plain, into)
	}
	if err != nil {
		return fmt.Errorf("record %s: %w", r.ID, damaged(into, err))
	}
	return nil
}

// BodyOf returns an empty message of the type that a kind of record holds.
func BodyOf(kind audit.Kind) proto.Message {
	switch kind {
	case audit.Event:
		return &storagev1.EventRecord{}
	case audit.Late:
		return &v1.LateJudgements{}
	case audit.Change, audit.Anchor, audit.Stop:
		return &storagev1.ChangeRecord{}
	default:
		return &storagev1.DecisionRecord{}
	}
}

// PageBytes bounds the bodies of a page of records, unless it has only one.
const PageBytes = 2 << 20

// A RecordQuery asks for one page of records.
type RecordQuery struct {
	Where *postgres.Where
	// Either, if set, has conditions of which a record must meet exactly one. With OR in their place, no index would serve.
	Either      []string
	NewestFirst bool
	Size        int
	// After is the `next` of the page before, or empty.
	After string
}

// Records returns a page, which is cut short if its records are large. It adds to q.Where.
func (db *DB) Records(ctx context.Context, q RecordQuery) (found []audit.Record, next string, err error) {
	order, beyond := "id", "id > ?"
	if q.NewestFirst {
		order, beyond = "id DESC", "id < ?"
	}
	if after, err := uuid.Parse(q.After); err == nil {
		q.Where.And(beyond, after)
	}
	if q.Either == nil {
		q.Either = []string{"true"}
	}
	first := ` ORDER BY ` + order + ` LIMIT ` + strconv.Itoa(q.Size+1)
	parts := make([]string, len(q.Either))
	for i, condition := range q.Either {
		parts[i] = `(SELECT * FROM records` + q.Where.String() + `AND ` + condition + first + `)`
	}
	var r audit.Record
	err = db.Slow.Each(ctx, `SELECT `+RecordColumns+`, CASE WHEN sum(octet_length(body)) OVER page <= `+strconv.Itoa(PageBytes)+` OR row_number() OVER page = 1 THEN body END
			FROM (`+strings.Join(parts, " UNION ALL ")+`) AS r
			WINDOW page AS (ORDER BY `+order+`)`+first,
		q.Where.Args(), RecordFields(&r), func() error {
			if r.Body != nil && len(found) < q.Size {
				found = append(found, r)
			} else {
				next = found[len(found)-1].ID.String()
			}
			return nil
		})
	return found, next, err
}
