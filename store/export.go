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
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

var entryKinds = map[audit.Kind]v1.EntryKind{
	audit.Decision: v1.EntryKind_ENTRY_KIND_CALL, audit.Output: v1.EntryKind_ENTRY_KIND_OUTPUT, audit.Offer: v1.EntryKind_ENTRY_KIND_TOOLS,
	audit.Event: v1.EntryKind_ENTRY_KIND_REPORT, audit.Late: v1.EntryKind_ENTRY_KIND_JUDGEMENT,
	audit.Change: v1.EntryKind_ENTRY_KIND_CHANGE, audit.Anchor: v1.EntryKind_ENTRY_KIND_CHANGE, audit.Stop: v1.EntryKind_ENTRY_KIND_CHANGE,
}

// Export yields the entries of these agents, or of all, in the order of their IDs. It ignores the
// filter's own agent, and holds no connection while yield runs. A damaged entry does not stop it.
// The entries of a session share their messages, so yield must not change those.
func (s *Store) Export(ctx context.Context, agents []string, f *v1.ExportLogRequest, yield func(*v1.LogEntry) error) error {
	x := &export{Store: s, agents: agents, filter: f, yield: yield}
	return x.all(ctx, f.AfterId, nil)
}

// all yields what follows an ID. It tells paused, which may be nil, of the last ID of each page but the last.
func (x *export) all(ctx context.Context, after string, paused func(after string) error) error {
	x.lastChange, _ = uuid.Parse(after)
	x.allRead = false
	for {
		records, next, err := x.page(ctx, after)
		if err != nil {
			return err
		}
		for i := range records {
			if err := x.changesBefore(ctx, records[i].ID); err != nil {
				return err
			}
			if err := x.emit(ctx, &records[i]); err != nil {
				return err
			}
		}
		if next == "" {
			return x.changesBefore(ctx, uuid.Max)
		}
		if after = next; paused != nil {
			if err := paused(after); err != nil {
				return err
			}
		}
	}
}

func kindCondition(kinds []v1.EntryKind) string {
	const answer, mark = "tags @> '{" + later + tagAnswer + "}'", "tags @> '{" + later + tagMark + "}'"
	conditions := []string{"false"}
	if slices.Contains(kinds, v1.EntryKind_ENTRY_KIND_APPROVAL) {
		conditions = append(conditions, answer)
	}
	if slices.Contains(kinds, v1.EntryKind_ENTRY_KIND_MARK) {
		conditions = append(conditions, mark)
	}
	for kind := audit.Decision; kind < audit.Change; kind++ {
		if slices.Contains(kinds, entryKinds[kind]) {
			conditions = append(conditions, "kind = "+strconv.Itoa(int(kind))+" AND ("+answer+" OR "+mark+") IS NOT TRUE")
		}
	}
	return strings.Join(conditions, " OR ")
}

type export struct {
	*Store
	agents   []string
	filter   *v1.ExportLogRequest
	yield    func(*v1.LogEntry) error
	messages messageCache
	// onlyRecords and onlyChanges, if set, add conditions.
	onlyRecords, onlyChanges func(*postgres.Where)
	// changes have been read and are yet to be yielded. lastChange is the last that was read.
	changes    []audit.Record
	lastChange uuid.UUID
	allRead    bool
}

func (x *export) selection() *postgres.Where {
	w := &postgres.Where{}
	w.Agents(x.agents)
	w.Period(x.filter.StartTime, x.filter.EndTime)
	return w
}

func (x *export) page(ctx context.Context, after string) (records []audit.Record, next string, err error) {
	q := tables.RecordQuery{Where: x.selection(), Size: scanPage, After: after}
	if x.onlyRecords != nil {
		x.onlyRecords(q.Where)
	}
	q.Where.AndIf(len(x.filter.Kinds) > 0, kindCondition(x.filter.Kinds))
	if id := x.filter.SessionId; id != "" {
		own := "session = " + q.Where.Param(x.db.SessionHash(id))
		q.Either = []string{own, "session IS NULL AND subject IN (SELECT id FROM records WHERE " + own + ")"}
	}
	return x.db.Records(ctx, q)
}

// changesBefore yields the changes up to an ID, which have a table of their own.
func (x *export) changesBefore(ctx context.Context, id uuid.UUID) error {
	if f := x.filter; f.SessionId != "" || len(f.Kinds) > 0 && !slices.Contains(f.Kinds, v1.EntryKind_ENTRY_KIND_CHANGE) {
		return nil
	}
	for {
		if len(x.changes) == 0 && !x.allRead {
			if err := x.readChanges(ctx); err != nil {
				return err
			}
		}
		if len(x.changes) == 0 || bytes.Compare(x.changes[0].ID[:], id[:]) > 0 {
			return nil
		}
		if err := x.emit(ctx, &x.changes[0]); err != nil {
			return err
		}
		x.lastChange = x.changes[0].ID
		x.changes = x.changes[1:]
	}
}

func (x *export) readChanges(ctx context.Context) (err error) {
	w := x.selection()
	if x.onlyChanges != nil {
		x.onlyChanges(w)
	}
	w.And("id > ?", x.lastChange)
	x.changes, err = x.changeRecords(ctx, w, "id", scanPage)
	x.allRead = len(x.changes) < scanPage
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
	body := tables.BodyOf(r.Kind)
	if err := x.db.OpenRecord(r, body); err != nil {
		return err
	}
	switch b := body.(type) {
	case *storagev1.ChangeRecord:
		e.KeyId = b.Change.KeyId
		e.Content = &v1.LogEntry_Change{Change: b.Change}
	case *v1.LateJudgements:
		e.Content = &v1.LogEntry_Late{Late: b}
	case *storagev1.EventRecord:
		e.KeyId = b.KeyId
		e.Content = &v1.LogEntry_Report{Report: b.GetReport()}
		if b.GetResolution() != nil {
			e.Kind = v1.EntryKind_ENTRY_KIND_APPROVAL
			e.Content = &v1.LogEntry_Resolution{Resolution: resolutionOf(b.GetResolution())}
		}
		if b.GetMark() != nil {
			e.Kind = v1.EntryKind_ENTRY_KIND_MARK
			e.Content = &v1.LogEntry_Mark{Mark: b.GetMark()}
		}
	case *storagev1.DecisionRecord:
		if x.filter.OmitMessages {
			b.Decision.History.Messages = nil
		} else {
			err = x.restoreCached(ctx, &x.messages, b)
		}
		e.KeyId = b.Decision.KeyId
		e.Erased = b.Decision.Erased
		e.Content = &v1.LogEntry_Decision{Decision: b.Decision}
	}
	return err
}
