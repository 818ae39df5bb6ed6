package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
)

// session erases one session as far as it has come. Its log keeps its length and gains an end:
// were it deleted, the session would start again with fresh budgets.
func (e *eraser) session(ctx context.Context, agent, id string) error {
	log := e.logHash(agent, id)
	if e.done[string(log)] {
		return nil
	}
	e.done[string(log)] = true
	e.counts.Sessions++
	version, last, err := e.fence(ctx, agent, id)
	if err == nil {
		err = e.sessionApprovals(ctx, agent, id)
	}
	if err == nil && e.change != 0 {
		err = e.blankLog(ctx, log, version)
	}
	shared := false
	for _, own := range []bool{false, true} {
		if err != nil {
			return err
		}
		err = e.eachPage(ctx, func(w *where) {
			w.and(true, "session = ? AND agent = ? AND erasure IS NULL AND id <= ?", e.sessionHash(id), column(agent), last)
		}, func(records []audit.Record) error {
			return e.bury(ctx, slices.DeleteFunc(records, func(r audit.Record) bool {
				principal := e.principalOf(&r)
				shared = shared || principal != "" && principal != e.principal
				return (principal == e.principal) != own
			}))
		})
	}
	if shared {
		e.counts.SharedSessions++
	}
	if err != nil || e.change == 0 {
		return err
	}
	return e.slow.exec(ctx, `WITH hits AS (DELETE FROM budget_hits WHERE log = $1) DELETE FROM sessions WHERE log = $1`, log)
}

func (e *eraser) principalOf(r *audit.Record) string {
	var record storagev1.DecisionRecord
	if r.Kind == audit.Event || e.openRecord(r, &record) != nil {
		return ""
	}
	return record.Decision.History.GetPrincipal().GetId()
}

// fence ends a session, which makes every replica's copy of it stale. It returns the last entry
// and the last record from before.
func (e *eraser) fence(ctx context.Context, agent, id string) (version int32, last uuid.UUID, err error) {
	for log := e.logHash(agent, id); ; {
		var messages int32
		err := e.slow.one(ctx, `SELECT coalesce(max(version), 0), coalesce(max(first_message + message_count), 0),
				(SELECT id FROM records WHERE session = $2 AND agent = $3 ORDER BY id DESC LIMIT 1)
			FROM session_log WHERE log = $1`, []any{log, e.sessionHash(id), column(agent)}, &version, &messages, &last)
		if err != nil || version == 0 || e.change == 0 {
			return version, last, err
		}
		now := timestamppb.Now()
		body, err := e.seal(&storagev1.SessionEntry{
			Erases: true, Time: now, Totals: &v1.Totals{EndState: v1.EndState_END_STATE_ERASED},
			Identity: &storagev1.Identity{Agent: agent, RouteFixed: true, StartTime: now},
		}, entryPlace(log, version+1))
		if err == nil { // The update keeps retention from deleting the log meanwhile.
			err = e.slow.one(ctx, `WITH kept AS (UPDATE session_log SET used_at = now() WHERE log = $1 AND version = $2 RETURNING log)
				INSERT INTO session_log SELECT log, $2 + 1, $3, 0, true, $4 FROM kept ON CONFLICT DO NOTHING RETURNING true`, []any{log, version, messages, body}, new(bool))
		}
		if !errors.Is(err, ErrNotFound) {
			return version, last, err
		}
	}
}

func (e *eraser) sessionApprovals(ctx context.Context, agent, id string) error {
	now := time.Now()
	found, err := e.approvals(ctx, e.slow, now, `SELECT id::text, body FROM approvals WHERE session = $1 AND agent = $2`, e.sessionHash(id), column(agent))
	for _, a := range found {
		if a.SessionId == "" { // It is erased already.
			continue
		}
		if e.counts.Approvals++; e.change == 0 || err != nil {
			continue
		}
		left := approvalRemains(a, now)
		var body []byte
		if body, err = e.seal(left, approvalPlace(a.Approval.Id)); err == nil {
			err = e.slow.exec(ctx, `UPDATE approvals SET status = $2, expires_at = $3, body = $4 WHERE id = $1`,
				a.Approval.Id, int32(left.Approval.Status), left.Approval.ExpireTime.AsTime(), body)
		}
	}
	return err
}

// blankLog empties a log's entries up to a version. Each keeps its place and its count of messages.
func (e *eraser) blankLog(ctx context.Context, log []byte, upTo int32) error {
	for row := (entryRow{}); ; {
		var versions []int32
		var bodies, chunks [][]byte
		err := e.slow.each(ctx, `SELECT version, first_message, message_count FROM session_log WHERE log = $1 AND version > $2 AND version <= $3 ORDER BY version LIMIT $4`,
			[]any{log, row.version, upTo, searchPage}, []any{&row.version, &row.first, &row.count}, func() error {
				body, err := e.seal(&storagev1.SessionEntry{Fingerprints: make([]byte, sha256.Size*int(max(row.count, 0)))}, entryPlace(log, row.version))
				chunk, other := e.seal(&storagev1.MessageChunk{Erased: row.count}, messagesPlace(log, row.first))
				if row.count == 0 {
					chunk = nil
				}
				versions, bodies, chunks = append(versions, row.version), append(bodies, body), append(chunks, chunk)
				return cmp.Or(err, other)
			})
		if err == nil && versions != nil {
			err = e.slow.exec(ctx, `UPDATE session_log l SET live = false, body = b.body, messages = b.messages
				FROM unnest($2::integer[], $3::bytea[], $4::bytea[]) AS b (version, body, messages) WHERE log = $1 AND l.version = b.version`, log, versions, bodies, chunks)
		}
		if err != nil || len(versions) < searchPage {
			return err
		}
	}
}
