package upkeep

import (
	"context"
	"encoding/hex"
	"math"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// Erase puts tombstones in place of a principal's decisions, and erases whole each session that
// the principal took part in, since its messages are shared. Without Confirm it only counts.
//
// No column names a decision's principal, so it reads every decision. What leads to the principal
// is erased last, so a later call finishes one that was cut short.
func (u *Upkeep) Erase(ctx context.Context, r *v1.ErasePrincipalRequest, keyID string) (*v1.Erasure, error) {
	e := eraser{db: u.db, principal: r.PrincipalId, done: map[string]bool{}}
	e.counts = &v1.Erasure{Pseudonym: hex.EncodeToString(u.db.PrincipalHash(r.PrincipalId)), Reason: r.Reason}
	if r.Confirm {
		start := &v1.Change{KeyId: keyID, Event: &v1.Change_Erasure{Erasure: e.counts}}
		if err := u.db.RecordChange(ctx, start); err != nil {
			return nil, err
		}
		e.change = start.Sequence
	}
	if err := e.ownSessions(ctx); err != nil {
		return nil, err
	}
	if err := e.decisions(ctx); err != nil || !r.Confirm {
		return e.counts, err
	}
	e.counts.Finished = true
	return e.counts, u.db.RecordChange(ctx, &v1.Change{KeyId: keyID, Event: &v1.Change_Erasure{Erasure: e.counts}})
}

// erasePage is how many records or entries one statement erases.
const erasePage = 1000

type eraser struct {
	db        *tables.DB
	principal string
	// change is the sequence number of the erasure's change, or 0 in a dry run.
	change int64
	counts *v1.Erasure
	// done has the logs of the sessions that have been erased.
	done map[string]bool
}

func (e *eraser) isDryRun() bool { return e.change == 0 }

// ownSessions also finds a session whose records of the principal have been pruned.
func (e *eraser) ownSessions(ctx context.Context) error {
	var found []*storagev1.Identity
	var log, body []byte
	err := e.db.Slow.Each(ctx, `SELECT log, body FROM sessions WHERE principal = $1`, []any{e.db.PrincipalHash(e.principal)}, []any{&log, &body}, func() error {
		var id storagev1.Identity
		if err := e.db.Unseal(body, tables.IdentityPlace(log), &id); err == nil { // A damaged one is found by its records.
			found = append(found, &storagev1.Identity{Agent: id.Agent, SessionId: id.SessionId})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range found {
		if err := e.session(ctx, id.Agent, id.SessionId); err != nil {
			return err
		}
	}
	return nil
}

func (e *eraser) decisions(ctx context.Context) error {
	return e.eachPage(ctx, e.principalsDecisions, "kind IN (?, ?, ?)", audit.Decision, audit.Offer, audit.Output)
}

// principalsDecisions erases those of a page of decisions that are the principal's, with their sessions.
func (e *eraser) principalsDecisions(ctx context.Context, records []audit.Record) error {
	var sessionless []audit.Record
	for i := range records {
		var record storagev1.DecisionRecord
		if err := e.db.OpenRecord(&records[i], &record); err != nil {
			e.counts.UnreadableRecords++
			continue
		}
		who := record.Decision.GetHistory()
		if who.GetPrincipal().GetId() != e.principal {
			continue
		}
		if who.SessionId != "" {
			if err := e.session(ctx, who.Agent, who.SessionId); err != nil {
				return err
			}
			continue
		}
		sessionless = append(sessionless, records[i])
		if record.Log != nil {
			if err := e.blankLog(ctx, record.Log, math.MaxInt32); err != nil {
				return err
			}
		}
	}
	return e.eraseRecords(ctx, sessionless)
}

// eachPage reads the records that meet a condition and are not yet erased, oldest first.
func (e *eraser) eachPage(ctx context.Context, take func(context.Context, []audit.Record) error, condition string, values ...any) error {
	after := ""
	for {
		var w postgres.Where
		w.And("erasure IS NULL AND "+condition, values...)
		records, next, err := e.db.Records(ctx, tables.RecordQuery{Where: &w, Size: erasePage, After: after})
		if err != nil {
			return err
		}
		if err := take(ctx, records); err != nil {
			return err
		}
		if next == "" {
			return nil
		}
		after = next
	}
}

// EraseAfter is for whoever has just added a record to a decision. If an erasure has taken the decision meanwhile, it takes the record too.
func (u *Upkeep) EraseAfter(ctx context.Context, decision uuid.UUID) error {
	e := eraser{db: u.db, counts: &v1.Erasure{}}
	err := u.db.Slow.One(ctx, `SELECT coalesce(max(erasure), 0) FROM records WHERE id = $1`, []any{decision}, &e.change)
	if err != nil || e.change == 0 {
		return err
	}
	return e.eraseAdditions(ctx, []uuid.UUID{decision})
}

// eraseAdditions erases the late judgements and the marks of some decisions, which have no session.
func (e *eraser) eraseAdditions(ctx context.Context, decisions []uuid.UUID) error {
	if decisions == nil {
		return nil
	}
	return e.eachPage(ctx, e.eraseRecords, "session IS NULL AND subject = ANY (?)", decisions)
}

// eraseRecords replaces records with tombstones. What adds to them goes before, since they lead to
// it, and again afterwards, since more may have been added meanwhile.
func (e *eraser) eraseRecords(ctx context.Context, records []audit.Record) error {
	var decisions, ids []uuid.UUID
	var tombstones [][]byte
	for i := range records {
		r := &records[i]
		body := tables.BodyOf(r.Kind)
		if err := e.db.OpenRecord(r, body); err != nil { // A tombstone would give the damage a seal.
			if r.Kind == audit.Event || r.Kind == audit.Late {
				e.counts.UnreadableRecords++
			}
			continue
		}
		remains, err := proto.Marshal(remainsOf(body))
		if err != nil {
			return err
		}
		e.db.Keys.Erase(r, e.change, remains)
		ids = append(ids, r.ID)
		tombstones = append(tombstones, r.Body)
		if r.Kind == audit.Decision || r.Kind == audit.Output {
			decisions = append(decisions, r.ID)
		}
	}
	if err := e.eraseAdditions(ctx, decisions); err != nil {
		return err
	}
	e.counts.Records += int64(len(ids))
	if e.isDryRun() || ids == nil {
		return nil
	}
	err := e.db.Slow.Exec(ctx, `UPDATE records r SET body = t.body, erasure = $3 FROM unnest($1::uuid[], $2::bytea[]) AS t (id, body)
		WHERE r.id = t.id AND erasure IS NULL`, ids, tombstones, e.change)
	if err != nil {
		return err
	}
	return e.eraseAdditions(ctx, decisions)
}
