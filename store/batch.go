package store

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// An item is the rows of one Write, which are stored together or not at all.
type item struct {
	ctx  context.Context
	done chan error

	record    audit.Record
	digest    digest.Sum
	entries   []*tables.EntryRow
	spends    []spendRow
	sessions  []sessionRow
	approvals []approvalRow
	tallies   []tally
}

func (it *item) size() int {
	size := len(it.record.Body)
	for _, e := range it.entries {
		size += len(e.Body) + len(e.Messages)
	}
	return size
}

// The rows that few items have travel as JSON, under their columns' names.
type (
	spendRow struct {
		Item    int       `json:"item"`
		Counter bytea     `json:"counter"`
		At      time.Time `json:"at"`
		AuditID string    `json:"audit_id"`
		Amount  string    `json:"amount"`
		// Cutoff is zero in a refund, and Ceiling empty if there is none to keep.
		Cutoff  time.Time `json:"cutoff,omitzero"`
		Ceiling string    `json:"ceiling,omitzero"`
		// Earlier has closed counters that count towards the ceiling too.
		Earlier []bytea `json:"earlier,omitzero"`
	}
	sessionRow struct {
		Log       bytea     `json:"log"`
		StartedAt time.Time `json:"started_at"`
		Agent     string    `json:"agent"`
		Principal bytea     `json:"principal"`
		Route     string    `json:"route"`
		EndState  int32     `json:"end_state"`
		Task      bytea     `json:"task,omitzero"`
		Body      bytea     `json:"body"`
	}
	approvalRow struct {
		ID        string    `json:"id"`
		Agent     string    `json:"agent"`
		Session   bytea     `json:"session"`
		Status    int32     `json:"status"`
		ExpiresAt time.Time `json:"expires_at"`
		Body      bytea     `json:"body"`
	}
)

type bytea []byte

func (b bytea) MarshalText() ([]byte, error) { return hex.AppendEncode([]byte(`\x`), b), nil }

// columns holds a batch as the arguments of commit_batch.
type columns struct {
	id, subject       []pgtype.UUID
	kind, verdict     []int16
	test              []bool
	agent, tool, tags []string
	session, body     [][]byte

	item, version, first, count []int32
	live                        []bool
	log, entry, messages        [][]byte

	spends    []spendRow
	sessions  []sessionRow
	approvals []approvalRow
	tallies   []tally
}

func (c *columns) add(place int, it *item) {
	r := &it.record
	c.id = append(c.id, nullable(r.ID))
	c.subject = append(c.subject, nullable(r.Subject))
	c.kind = append(c.kind, int16(r.Kind))
	c.verdict = append(c.verdict, r.Verdict)
	c.test = append(c.test, r.Test)
	c.agent = append(c.agent, r.Agent)
	c.tool = append(c.tool, r.Tool)
	c.tags = append(c.tags, strings.Join(r.Tags, "\n"))
	c.session = append(c.session, r.Session)
	c.body = append(c.body, r.Body)
	for _, e := range it.entries {
		c.item = append(c.item, int32(place)) //nolint:gosec // A batch is short.
		c.log = append(c.log, e.Log)
		c.version = append(c.version, e.Version)
		c.first = append(c.first, e.First)
		c.count = append(c.count, e.Count)
		c.live = append(c.live, e.Live)
		c.entry = append(c.entry, e.Body)
		c.messages = append(c.messages, e.Messages)
	}
	for _, spend := range it.spends {
		spend.Item = place
		c.spends = append(c.spends, spend)
	}
	c.sessions = append(c.sessions, it.sessions...)
	c.approvals = append(c.approvals, it.approvals...)
	c.tallies = append(c.tallies, it.tallies...)
}

// empty keeps the lists' memory for the next batch, and lets go of the bodies.
func (c *columns) empty() {
	*c = columns{
		id: c.id[:0], subject: c.subject[:0], kind: c.kind[:0], verdict: c.verdict[:0], test: c.test[:0],
		agent: emptied(c.agent), tool: emptied(c.tool), tags: emptied(c.tags), session: emptied(c.session), body: emptied(c.body),
		tallies: emptied(c.tallies),
	}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

func nullable(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: id != uuid.Nil} }

func asJSON[Row any](rows []Row) json.RawMessage {
	if len(rows) == 0 {
		return nil
	}
	text, _ := json.Marshal(rows) // These types always encode.
	if bytes.Contains(text, []byte(`\u202`)) {
		return []byte(rawSeparators.Replace(string(text)))
	}
	return text
}

// rawSeparators undoes the only escapes beyond ASCII that Marshal writes for valid text. Postgres
// reads an escape apart from the client_encoding, and so might store it unlike the same text elsewhere.
var rawSeparators = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")

// send makes one attempt. It returns the hash that stands at the link's sequence number, or else
// the places of the items that are stale.
func (w *writer) send(link audit.Link, items []*item) (hash []byte, stale []int32, err error) {
	c := &w.columns
	defer c.empty()
	for place, it := range items {
		c.add(place, it)
	}
	ctx, cancel := context.WithTimeout(context.Background(), postgres.QuickLimit)
	defer cancel()
	err = w.pool.QueryRow(ctx, `SELECT stored, stale FROM commit_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
			$15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26) WHERE `+hearWarnings,
		nullable(link.Writer), link.Sequence, link.Hash, link.Signature,
		c.id, c.subject, c.kind, c.verdict, c.test, c.agent, c.session, c.tool, c.tags, c.body,
		c.item, c.log, c.version, c.first, c.count, c.live, c.entry, c.messages,
		asJSON(c.spends), asJSON(c.sessions), asJSON(c.approvals), asJSON(summed(c.tallies)),
	).Scan(&hash, &stale)
	if err != nil { // The row comes before the commit, which can still fail.
		return nil, nil, err
	}
	return hash, stale, nil
}
