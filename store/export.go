package store

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
)

var entryKinds = map[audit.Kind]v1.EntryKind{
	audit.Decision: v1.EntryKind_ENTRY_KIND_CALL, audit.Output: v1.EntryKind_ENTRY_KIND_OUTPUT, audit.Offer: v1.EntryKind_ENTRY_KIND_TOOLS,
	audit.Event: v1.EntryKind_ENTRY_KIND_REPORT, audit.Late: v1.EntryKind_ENTRY_KIND_JUDGEMENT,
	audit.Change: v1.EntryKind_ENTRY_KIND_CHANGE, audit.Anchor: v1.EntryKind_ENTRY_KIND_CHANGE,
}

// Export yields the entries of these agents, or of all, in the order of their IDs. It ignores the
// filter's own agent, and holds no connection while yield runs. A damaged entry does not stop it.
// The entries of a session share their messages, so yield must not change those.
func (s *Store) Export(ctx context.Context, agents []string, f *v1.ExportLogRequest, yield func(*v1.LogEntry) error) error {
	x := &export{Store: s, agents: agents, filter: f, yield: yield}
	x.lastChange, _ = uuid.Parse(f.AfterId)
	for page := (Page{Size: scanPage, After: f.AfterId}); ; {
		w := x.selection()
		w.and(len(f.Kinds) > 0, kindCondition(f.Kinds))
		var either []string
		if f.SessionId != "" {
			own := "session = " + w.param(s.sessionHash(f.SessionId))
			either = []string{own, "session IS NULL AND subject IN (SELECT id FROM records WHERE " + own + ")"}
		}
		records, next, err := s.records(ctx, w, false, page, either...)
		for i := 0; i < len(records) && err == nil; i++ {
			if err = x.changesBefore(ctx, records[i].ID); err == nil {
				err = x.emit(ctx, &records[i])
			}
		}
		if err != nil {
			return err
		}
		if page.After = next; next == "" {
			return x.changesBefore(ctx, uuid.Max)
		}
	}
}

func kindCondition(kinds []v1.EntryKind) string {
	const answer = "tags @> '{" + later + tagAnswer + "}'"
	conditions := []string{"false"}
	if slices.Contains(kinds, v1.EntryKind_ENTRY_KIND_APPROVAL) {
		conditions = append(conditions, answer)
	}
	for kind := audit.Decision; kind < audit.Change; kind++ {
		if slices.Contains(kinds, entryKinds[kind]) {
			conditions = append(conditions, "kind = "+strconv.Itoa(int(kind))+" AND ("+answer+") IS NOT TRUE")
		}
	}
	return strings.Join(conditions, " OR ")
}

type export struct {
	*Store
	agents []string
	filter *v1.ExportLogRequest
	yield  func(*v1.LogEntry) error
	shelf  shelf
	// changes have been read and are yet to be yielded. lastChange is the last that was read.
	changes    []audit.Record
	lastChange uuid.UUID
	allRead    bool
}

func (x *export) selection() *where {
	w := &where{}
	w.agents(x.agents)
	w.period(x.filter.StartTime, x.filter.EndTime)
	return w
}

func (x *export) changesBefore(ctx context.Context, id uuid.UUID) (err error) {
	if f := x.filter; f.SessionId != "" || len(f.Kinds) > 0 && !slices.Contains(f.Kinds, v1.EntryKind_ENTRY_KIND_CHANGE) {
		return nil
	}
	for err == nil {
		if len(x.changes) == 0 && !x.allRead {
			w := x.selection()
			w.and(true, "id > ?", x.lastChange)
			x.changes, err = x.changeRecords(ctx, w, "id", scanPage)
			x.allRead = len(x.changes) < scanPage
		}
		if err != nil || len(x.changes) == 0 || bytes.Compare(x.changes[0].ID[:], id[:]) > 0 {
			break
		}
		err = x.emit(ctx, &x.changes[0])
		x.lastChange, x.changes = x.changes[0].ID, x.changes[1:]
	}
	return err
}

func (x *export) emit(ctx context.Context, r *audit.Record) error {
	e := &v1.LogEntry{Id: r.ID.String(), CreateTime: timestamppb.New(audit.TimeOf(r.ID)), Kind: entryKinds[r.Kind], Agent: r.Agent, Erased: r.Erasure != 0}
	if r.Subject != uuid.Nil {
		e.SubjectId = r.Subject.String()
	}
	if err := x.fill(ctx, e, r); errors.Is(err, ErrDamaged) {
		e.Content = &v1.LogEntry_Damage{Damage: err.Error()}
	} else if err != nil {
		return err
	}
	return x.yield(e)
}

func (x *export) fill(ctx context.Context, e *v1.LogEntry, r *audit.Record) (err error) {
	body := bodyOf(r.Kind)
	if err := x.openRecord(r, body); err != nil {
		return err
	}
	switch b := body.(type) {
	case *storagev1.ChangeRecord:
		e.KeyId, e.Content = b.Change.KeyId, &v1.LogEntry_Change{Change: b.Change}
	case *v1.LateJudgements:
		e.Content = &v1.LogEntry_Late{Late: b}
	case *storagev1.EventRecord:
		if e.KeyId, e.Content = b.KeyId, (&v1.LogEntry_Report{Report: b.GetReport()}); b.GetResolution() != nil {
			e.Kind, e.Content = v1.EntryKind_ENTRY_KIND_APPROVAL, &v1.LogEntry_Resolution{Resolution: resolutionOf(b.GetResolution())}
		}
	case *storagev1.DecisionRecord:
		if x.filter.OmitMessages {
			b.Decision.History.Messages = nil
		} else {
			err = x.restoreFrom(ctx, &x.shelf, b)
		}
		e.KeyId, e.Erased, e.Content = b.Decision.KeyId, b.Decision.Erased, &v1.LogEntry_Decision{Decision: b.Decision}
	}
	return err
}
