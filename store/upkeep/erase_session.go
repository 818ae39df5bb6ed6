package upkeep

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// session erases one session as far as it has come. Its log keeps its length and gains an end:
// were it deleted, the session would start again with fresh budgets.
func (e *eraser) session(ctx context.Context, agent, id string) error {
	log := e.db.LogHash(agent, id)
	if e.done[string(log)] {
		return nil
	}
	e.done[string(log)] = true
	e.counts.Sessions++
	version, last, err := e.endSession(ctx, agent, id)
	if err != nil {
		return err
	}
	if err := e.task(ctx, session.Name{Agent: agent, ID: id}); err != nil {
		return err
	}
	if err := e.sessionApprovals(ctx, agent, id); err != nil {
		return err
	}
	if err := e.blankLog(ctx, log, version); err != nil {
		return err
	}
	if err := e.sessionRecords(ctx, agent, id, last); err != nil {
		return err
	}
	if e.isDryRun() {
		return nil
	}
	return e.db.Slow.Exec(ctx, `WITH hits AS (DELETE FROM budget_hits WHERE log = $1) DELETE FROM sessions WHERE log = $1`, log)
}

// endSession makes every replica's copy of a session stale. It returns the last entry and the last
// record from before.
func (e *eraser) endSession(ctx context.Context, agent, id string) (version int32, last uuid.UUID, err error) {
	now := timestamppb.Now()
	end := &storagev1.SessionEntry{
		Erases: true, Time: now, Totals: &v1.Totals{EndState: v1.EndState_END_STATE_ERASED},
		Identity: &storagev1.Identity{Agent: agent, RouteFixed: true, StartTime: now},
	}
	return e.endLog(ctx, e.db.LogHash(agent, id), session.Name{Agent: agent, ID: id}, end)
}

// endLog adds an entry to a log that has any. name is that of its session, or zero for a task's log.
func (e *eraser) endLog(ctx context.Context, log []byte, name session.Name, end *storagev1.SessionEntry) (version int32, last uuid.UUID, err error) {
	for {
		var messages int32
		err := e.db.Slow.One(ctx, `SELECT coalesce(max(version), 0), coalesce(max(first_message + message_count), 0),
				(SELECT id FROM records WHERE session = $2 AND agent = $3 ORDER BY id DESC LIMIT 1)
			FROM session_log WHERE log = $1`, []any{log, e.db.SessionHash(name.ID), postgres.Column(name.Agent)}, &version, &messages, &last)
		if err != nil || version == 0 || e.isDryRun() {
			return version, last, err
		}
		body, err := e.db.SealEntry(log, version+1, end)
		if err != nil {
			return version, last, err
		}
		// The update keeps retention from deleting the log meanwhile.
		err = e.db.Slow.One(ctx, `WITH kept AS (UPDATE session_log SET used_at = now() WHERE log = $1 AND version = $2 RETURNING log)
			INSERT INTO session_log SELECT log, $2 + 1, $3, 0, true, $4 FROM kept ON CONFLICT DO NOTHING RETURNING true`, []any{log, version, messages, body}, new(bool))
		logHasChanged := errors.Is(err, postgres.ErrNotFound)
		if !logHasChanged {
			return version, last, err
		}
	}
}

func (e *eraser) sessionApprovals(ctx context.Context, agent, id string) error {
	now := time.Now()
	found, err := e.db.Approvals(ctx, e.db.Slow, now, `SELECT id::text, body FROM approvals WHERE session = $1 AND agent = $2`, e.db.SessionHash(id), postgres.Column(agent))
	if err != nil {
		return err
	}
	for _, a := range found {
		if a.SessionId == "" { // It is erased already.
			continue
		}
		e.counts.Approvals++
		if e.isDryRun() {
			continue
		}
		left := approvalRemains(a, now)
		body, err := e.db.Seal(left, tables.ApprovalPlace(a.Approval.Id))
		if err != nil {
			return err
		}
		err = e.db.Slow.Exec(ctx, `UPDATE approvals SET status = $2, expires_at = $3, body = $4 WHERE id = $1`,
			a.Approval.Id, int32(left.Approval.Status), left.Approval.ExpireTime.AsTime(), body)
		if err != nil {
			return err
		}
	}
	return nil
}

// blankLog empties a log's entries up to a version. Each keeps its place and its count of messages.
func (e *eraser) blankLog(ctx context.Context, log []byte, upTo int32) error {
	if e.isDryRun() {
		return nil
	}
	row := tables.EntryRow{Log: log}
	for {
		var versions []int32
		var bodies, chunks [][]byte
		err := e.db.Slow.Each(ctx, `SELECT version, first_message, message_count FROM session_log WHERE log = $1 AND version > $2 AND version <= $3 ORDER BY version LIMIT $4`,
			[]any{log, row.Version, upTo, erasePage}, []any{&row.Version, &row.First, &row.Count}, func() error {
				body, chunk, err := e.blankEntry(&row)
				versions = append(versions, row.Version)
				bodies = append(bodies, body)
				chunks = append(chunks, chunk)
				return err
			})
		if err != nil || len(versions) == 0 {
			return err
		}
		err = e.db.Slow.Exec(ctx, `UPDATE session_log l SET live = false, body = b.body, messages = b.messages
			FROM unnest($2::integer[], $3::bytea[], $4::bytea[]) AS b (version, body, messages) WHERE log = $1 AND l.version = b.version`, log, versions, bodies, chunks)
		if err != nil || len(versions) < erasePage {
			return err
		}
	}
}

// blankEntry returns what takes the place of an entry's body and of its messages.
func (e *eraser) blankEntry(row *tables.EntryRow) (body, messages []byte, err error) {
	fingerprints := make([]byte, sha256.Size*int(max(row.Count, 0)))
	body, err = e.db.SealEntry(row.Log, row.Version, &storagev1.SessionEntry{Fingerprints: fingerprints})
	if err != nil || row.Count == 0 {
		return body, nil, err
	}
	messages, err = e.db.Seal(&storagev1.MessageChunk{Erased: row.Count}, tables.MessagesPlace(row.Log, row.First))
	return body, messages, err
}

// sessionRecords erases a session's records up to last. The principal's own go in a second pass,
// since they are what leads to the session if the erasure is cut short.
func (e *eraser) sessionRecords(ctx context.Context, agent, id string, last uuid.UUID) error {
	shared := false
	for _, ownPass := range []bool{false, true} {
		erase := func(ctx context.Context, records []audit.Record) error {
			var chosen []audit.Record
			for _, r := range records {
				principal := e.principalOf(&r)
				isOwn := principal == e.principal
				if !isOwn && principal != "" {
					shared = true
				}
				if isOwn == ownPass {
					chosen = append(chosen, r)
				}
			}
			return e.eraseRecords(ctx, chosen)
		}
		if err := e.eachPage(ctx, erase, "session = ? AND agent = ? AND id <= ?", e.db.SessionHash(id), postgres.Column(agent), last); err != nil {
			return err
		}
	}
	if shared {
		e.counts.SharedSessions++
	}
	return nil
}

// principalOf returns "" for an event, and for a record that is damaged.
func (e *eraser) principalOf(r *audit.Record) string {
	if r.Kind == audit.Event {
		return ""
	}
	var record storagev1.DecisionRecord
	if err := e.db.OpenRecord(r, &record); err != nil {
		return ""
	}
	return record.Decision.History.GetPrincipal().GetId()
}
