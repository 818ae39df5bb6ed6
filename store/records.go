package store

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/internal/audit"
)

// recordColumns are those that recordFields reads, but for the body.
const recordColumns = `id, kind, coalesce(subject, '00000000-0000-0000-0000-000000000000') AS subject, agent, session, tool, verdict, test, tags, coalesce(erasure, 0) AS erasure`

func recordFields(r *audit.Record) []any {
	return []any{(*[16]byte)(&r.ID), (*int16)(&r.Kind), (*[16]byte)(&r.Subject), &r.Agent, &r.Session, &r.Tool, &r.Verdict, &r.Test, &r.Tags, &r.Erasure, &r.Body}
}

// openRecord gives the remains of a record that was erased.
func (s *Store) openRecord(r *audit.Record, into proto.Message) error {
	plain, _, err := s.keys.Read(r)
	if err := decode(plain, err, into); err != nil {
		return fmt.Errorf("record %s: %w", r.ID, err)
	}
	return nil
}

// PageBytes keeps a page within the 4 MiB that gRPC clients accept by default.
const PageBytes = 2 << 20

// A Page asks for the items that follow one.
type Page struct {
	Size int
	// After is the `next` of the page before, or empty.
	After string
}

// records returns one page of records, which is cut short if they are large. Each must also
// meet exactly one of either, if given: with OR in their place, no index would serve.
func (s *Store) records(ctx context.Context, w *where, newestFirst bool, p Page, either ...string) (found []audit.Record, next string, err error) {
	order, beyond := "id", "id > ?"
	if newestFirst {
		order, beyond = "id DESC", "id < ?"
	}
	after, err := uuid.Parse(p.After)
	w.and(err == nil, beyond, after)
	if either == nil {
		either = []string{"true"}
	}
	first, parts := ` ORDER BY `+order+` LIMIT `+strconv.Itoa(p.Size+1), make([]string, len(either))
	for i, condition := range either {
		parts[i] = `(SELECT * FROM records` + w.String() + `AND ` + condition + first + `)`
	}
	var r audit.Record
	err = s.slow.each(ctx, `SELECT `+recordColumns+`, CASE WHEN sum(octet_length(body)) OVER page <= `+strconv.Itoa(PageBytes)+` OR row_number() OVER page = 1 THEN body END
			FROM (`+strings.Join(parts, " UNION ALL ")+`) AS r
			WINDOW page AS (ORDER BY `+order+`)`+first,
		w.args(), recordFields(&r), func() error {
			if r.Body != nil && len(found) < p.Size {
				found = append(found, r)
			} else {
				next = found[len(found)-1].ID.String()
			}
			return nil
		})
	return found, next, err
}
