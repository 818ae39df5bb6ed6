package store

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// AddMark records a reviewer's mark on a decision of an agent, and gives it its time.
func (s *Store) AddMark(ctx context.Context, agent, keyID string, m *v1.Mark) error {
	subject, err := uuid.Parse(m.AuditId)
	if err != nil {
		return ErrNotFound
	}
	id := audit.NewID(time.Now())
	m.CreateTime = timestamppb.New(audit.TimeOf(id))
	event := &storagev1.EventRecord{KeyId: keyID, Event: &storagev1.EventRecord_Mark{Mark: m}}
	if err := s.Commit(ctx, Write{ID: id, Agent: agent, Subject: subject, Event: event}); err != nil {
		return err
	}
	return s.Upkeep().EraseAfter(ctx, subject)
}

// A Marked is a mark and its decision, which has no messages.
type Marked struct {
	Mark     *v1.Mark
	Decision *v1.Decision
}

// Marks lists the marks of one source on decisions of these agents, or of all, from a time on. The latest come first.
// It leaves out those that were replaced, and those whose decisions were erased or pruned, so a page may be short.
func (s *Store) Marks(ctx context.Context, agents []string, source v1.MarkSource, since *timestamppb.Timestamp, p Page) (list []Marked, next string, err error) {
	w := &postgres.Where{}
	w.Agents(agents)
	w.Period(since, nil)
	var marks []*v1.Mark
	if source == v1.MarkSource_MARK_SOURCE_APPROVER {
		marks, next, err = s.approversMarks(ctx, w, p)
	} else {
		marks, next, err = s.reviewersMarks(ctx, w, p)
	}
	if err != nil {
		return nil, "", err
	}
	decisions, err := s.decisionsOf(ctx, marks)
	for _, m := range marks {
		d := decisions[m.AuditId]
		if d == nil || since != nil && d.CreateTime.AsTime().Before(since.AsTime()) {
			continue
		}
		if m.Source == v1.MarkSource_MARK_SOURCE_APPROVER || proto.Equal(m, d.Mark) {
			list = append(list, Marked{m, d})
		}
	}
	return list, next, err
}

func (s *Store) reviewersMarks(ctx context.Context, w *postgres.Where, p Page) (marks []*v1.Mark, next string, err error) {
	w.And("tags @> ARRAY[?::text] AND erasure IS NULL", later+tagMark)
	records, next, err := s.db.Records(ctx, tables.RecordQuery{Where: w, NewestFirst: true, Size: p.Size, After: p.After})
	if err != nil {
		return nil, "", err
	}
	for i := range records {
		var event storagev1.EventRecord
		if err := s.db.OpenRecord(&records[i], &event); err != nil {
			return nil, "", err
		}
		marks = append(marks, event.GetMark())
	}
	return marks, next, nil
}

func (s *Store) approversMarks(ctx context.Context, w *postgres.Where, p Page) (marks []*v1.Mark, next string, err error) {
	w.And("status <> ?::integer", int32(session.Pending))
	after, err := uuid.Parse(p.After)
	w.AndIf(err == nil, "id < ?", after)
	found, err := s.db.Approvals(ctx, s.db.Slow, time.Now(), `SELECT a.id::text, body FROM approvals a`+w.String()+`ORDER BY a.id DESC LIMIT `+strconv.Itoa(p.Size), w.Args()...)
	for _, stored := range found {
		if a := stored.Approval; a.ResolveTime != nil {
			marks = append(marks, &v1.Mark{
				AuditId: stored.AuditId, Right: a.Status == session.Rejected, Note: a.Note, Reviewer: a.Approver,
				CreateTime: a.ResolveTime, Source: v1.MarkSource_MARK_SOURCE_APPROVER,
			})
		}
	}
	if len(found) == p.Size {
		next = found[len(found)-1].Approval.Id
	}
	return marks, next, err
}

// decisionsOf returns the decisions that marks are about, by audit ID, without their content.
func (s *Store) decisionsOf(ctx context.Context, marks []*v1.Mark) (map[string]*v1.Decision, error) {
	var ids []string
	for _, m := range marks {
		ids = append(ids, m.AuditId)
	}
	byID := map[string]*v1.Decision{}
	var r audit.Record
	err := s.db.Slow.Each(ctx, `SELECT `+tables.RecordColumns+`, body FROM records WHERE id = ANY ($1::text[]::uuid[]) AND erasure IS NULL`,
		[]any{ids}, tables.RecordFields(&r), func() error {
			var record storagev1.DecisionRecord
			if err := s.db.OpenRecord(&r, &record); err != nil {
				return err
			}
			d := record.Decision
			d.History, d.Proposal = &v1.SessionHistory{Agent: d.History.Agent}, nil
			if d.Output != nil {
				d.Output = &v1.CheckedOutput{}
			}
			byID[d.AuditId] = d
			return nil
		})
	if err != nil {
		return nil, err
	}
	return byID, s.addLaterRecords(ctx, slices.Collect(maps.Values(byID)), false)
}
