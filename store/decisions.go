package store

import (
	"context"
	"slices"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// Decision returns a decision or an offer of tools, with its messages and what was added later.
func (s *Store) Decision(ctx context.Context, auditID string) (*v1.Decision, error) {
	record, err := s.decisionRecord(ctx, auditID)
	if err != nil {
		return nil, err
	}
	if err := s.restore(ctx, record, logMessages{}, 0); err != nil {
		return nil, err
	}
	return record.Decision, s.addLaterRecords(ctx, []*v1.Decision{record.Decision}, true)
}

// Brief returns a decision as it was made, without its messages.
func (s *Store) Brief(ctx context.Context, auditID string) (*v1.Decision, error) {
	record, err := s.decisionRecord(ctx, auditID)
	if err != nil {
		return nil, err
	}
	record.Decision.History.Messages = nil
	return record.Decision, nil
}

func (s *Store) decisionRecord(ctx context.Context, auditID string) (*storagev1.DecisionRecord, error) {
	id, err := uuid.Parse(auditID)
	if err != nil {
		return nil, ErrNotFound
	}
	var r audit.Record
	err = s.db.Quick.One(ctx, `SELECT `+tables.RecordColumns+`, body FROM records WHERE id = $1 AND kind IN ($2, $3, $4)`, []any{id, audit.Decision, audit.Offer, audit.Output}, tables.RecordFields(&r)...)
	if err != nil {
		return nil, err
	}
	record := &storagev1.DecisionRecord{}
	return record, s.db.OpenRecord(&r, record)
}

// addLaterRecords gives decisions their late judgements, their reports and their latest marks.
func (s *Store) addLaterRecords(ctx context.Context, decisions []*v1.Decision, withResults bool) error {
	byID := map[string]*v1.Decision{}
	ids := make([]string, len(decisions))
	for i, d := range decisions {
		byID[d.AuditId] = d
		ids[i] = d.AuditId
	}
	var r audit.Record
	return s.db.Slow.Each(ctx, `SELECT `+tables.RecordColumns+`, body FROM records WHERE subject = ANY ($1::text[]::uuid[]) ORDER BY id`, []any{ids}, tables.RecordFields(&r), func() error {
		d := byID[r.Subject.String()]
		if r.Kind == audit.Late {
			d.Late = &v1.LateJudgements{}
			return s.db.OpenRecord(&r, d.Late)
		}
		var event storagev1.EventRecord
		err := s.db.OpenRecord(&r, &event)
		if slices.Contains(r.Tags, later+tagMark) {
			d.Mark = event.GetMark()
			return err
		}
		d.Report = event.GetReport().GetCall()
		if d.Report != nil && !withResults {
			d.Report.Result = ""
		}
		return err
	})
}
