package store

import (
	"context"
	"encoding/hex"
	"math"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
)

// Erase puts tombstones in place of a principal's decisions, and erases whole each session that
// the principal took part in, since its messages are shared. Without Confirm it only counts.
//
// No column names a decision's principal, so it reads every decision. What leads to the principal
// is erased last, so a later call finishes one that was cut short.
func (s *Store) Erase(ctx context.Context, r *v1.ErasePrincipalRequest, keyID string) (*v1.Erasure, error) {
	e := eraser{Store: s, principal: r.PrincipalId, done: map[string]bool{}}
	e.counts = &v1.Erasure{Pseudonym: hex.EncodeToString(s.principalHash(r.PrincipalId)), Reason: r.Reason}
	if r.Confirm {
		start := &v1.Change{KeyId: keyID, Event: &v1.Change_Erasure{Erasure: e.counts}}
		if err := s.RecordChange(ctx, start); err != nil {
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
	return e.counts, s.RecordChange(ctx, &v1.Change{KeyId: keyID, Event: &v1.Change_Erasure{Erasure: e.counts}})
}

type eraser struct {
	*Store
	principal string
	// change is the sequence number of the erasure's change, or 0 in a dry run.
	change int64
	counts *v1.Erasure
	// done has the logs of the sessions that have been erased.
	done map[string]bool
}

// ownSessions also finds a session whose records of the principal have been pruned.
func (e *eraser) ownSessions(ctx context.Context) error {
	var found []*storagev1.Identity
	var log, body []byte
	err := e.slow.each(ctx, `SELECT log, body FROM sessions WHERE principal = $1`, []any{e.principalHash(e.principal)}, []any{&log, &body}, func() error {
		if id := (&storagev1.Identity{}); e.open(body, identityPlace(log), id) == nil { // A damaged one is found by its records.
			found = append(found, &storagev1.Identity{Agent: id.Agent, SessionId: id.SessionId})
		}
		return nil
	})
	for i := 0; i < len(found) && err == nil; i++ {
		err = e.session(ctx, found[i].Agent, found[i].SessionId)
	}
	return err
}

func (e *eraser) decisions(ctx context.Context) error {
	return e.eachPage(ctx, func(w *where) {
		w.and(true, "erasure IS NULL AND kind IN (?, ?, ?)", audit.Decision, audit.Offer, audit.Output)
	}, func(records []audit.Record) error {
		var alone []audit.Record
		for i := range records {
			var record storagev1.DecisionRecord
			err := e.openRecord(&records[i], &record)
			switch who := record.Decision.GetHistory(); {
			case err != nil:
				e.counts.UnreadableRecords++
				continue
			case who.GetPrincipal().GetId() != e.principal:
			case who.SessionId != "":
				err = e.session(ctx, who.Agent, who.SessionId)
			default:
				if alone = append(alone, records[i]); record.Log != nil && e.change != 0 {
					err = e.blankLog(ctx, record.Log, math.MaxInt32)
				}
			}
			if err != nil {
				return err
			}
		}
		return e.bury(ctx, alone)
	})
}

// eachPage reads the records that a selection leaves, oldest first.
func (s *Store) eachPage(ctx context.Context, selection func(*where), take func([]audit.Record) error) error {
	for page := (Page{Size: searchPage}); ; {
		var w where
		selection(&w)
		records, next, err := s.records(ctx, &w, false, page)
		if err == nil {
			err = take(records)
		}
		if page.After = next; err != nil || next == "" {
			return err
		}
	}
}

// bury replaces records with tombstones, and before them their late judgements, which have no session.
func (e *eraser) bury(ctx context.Context, records []audit.Record) error {
	var decisions, ids []uuid.UUID
	var bodies [][]byte
	for i := range records {
		r, body := &records[i], bodyOf(records[i].Kind)
		if e.openRecord(r, body) != nil { // A tombstone would give the damage a seal.
			if r.Kind == audit.Event || r.Kind == audit.Late {
				e.counts.UnreadableRecords++
			}
			continue
		}
		remains, err := proto.Marshal(remainsOf(body))
		if err != nil {
			return err
		}
		e.keys.Erase(r, e.change, remains)
		if ids, bodies = append(ids, r.ID), append(bodies, r.Body); r.Kind == audit.Decision || r.Kind == audit.Output {
			decisions = append(decisions, r.ID)
		}
	}
	if decisions != nil {
		err := e.eachPage(ctx, func(w *where) {
			w.and(true, "erasure IS NULL AND kind = ? AND subject = ANY (?)", audit.Late, decisions)
		},
			func(late []audit.Record) error { return e.bury(ctx, late) })
		if err != nil {
			return err
		}
	}
	if e.counts.Records += int64(len(ids)); e.change == 0 || ids == nil {
		return nil
	}
	return e.slow.exec(ctx, `UPDATE records r SET body = t.body, erasure = $3 FROM unnest($1::uuid[], $2::bytea[]) AS t (id, body)
		WHERE r.id = t.id AND erasure IS NULL`, ids, bodies, e.change)
}
