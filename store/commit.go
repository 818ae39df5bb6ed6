package store

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A Write is one audit record and the effect of what it records.
type Write struct {
	// ID comes from audit.NewID, and gives the time of the write.
	ID uuid.UUID
	// Agent and SessionID say whom it concerns.
	Agent, SessionID string

	// A write has one of these. A decision's history holds no messages, and it has no proposal if
	// it offers tools or checks an output. Late adds to the decision Subject, and so does the Event of a mark or of a call's first report.
	Decision *v1.Decision
	Event    *storagev1.EventRecord
	Late     *v1.LateJudgements
	Subject  uuid.UUID
	// Passed goes with Late: until then, not even test mode had found against the subject.
	Passed bool

	// History has a decision's messages. Duplicates and Pending are the twins and pending of storagev1.DecisionRecord.
	History    *History
	Duplicates int32
	Pending    *v1.ToolCallProposal
	// Turn is that of History which proposed the call, or nil.
	Turn *transcript.Pending

	// Session, which the caller has locked, takes Change and the messages. Without one the messages
	// are stored in the record.
	Session *Session
	Change  *session.Change
	Claims  []session.Claim
	// Verify makes the write stale if the session is not current, even though it changes nothing.
	Verify bool
	// Others go with Change, to the other logs of its task.
	Others []Other
}

// An Other is an entry for one more log, which the caller has locked.
type Other struct {
	Session *Session
	Entry   *storagev1.SessionEntry
}

// Commit returns once the write is durable, and applied to its session.
//
// ErrStale means that the session or a counter is not as the write assumed. The caller must sync
// the session, read the counters and decide again.
func (s *Store) Commit(ctx context.Context, w Write) error {
	now := audit.TimeOf(w.ID)
	own := Other{w.Session, &storagev1.SessionEntry{}}
	if w.Change != nil {
		own.Entry = w.Change.Entry
	}
	entries := append([]Other{own}, w.Others...)
	for _, e := range entries {
		if e.Session == nil {
			continue
		}
		if err := e.Session.keep(ctx, now); err != nil {
			return err
		}
	}
	record, ranges, unseen, err := s.sealRecord(&w, own.Entry)
	if err != nil {
		return err
	}
	it := &item{ctx: ctx, record: record, digest: record.Digest(), spends: s.spendRows(w), tallies: w.tallies()}
	if w.Change == nil && len(unseen) == 0 && !w.Verify {
		entries = nil
	}
	for _, e := range entries {
		if err := e.Session.addRows(it, e.Entry, unseen); err != nil {
			return err
		}
		unseen = nil // They are the first's.
	}
	if err := s.writer.write(it); err != nil {
		return err
	}
	for i, e := range entries {
		e.Session.apply(e.Entry, it.entries[i].Body, now)
	}
	if ranges != nil {
		w.History.settle(w.Session, ranges)
	}
	return nil
}

// sealRecord makes a write's audit record. It also returns the runs of its messages and those that the
// session has not stored yet, and tells entry of both.
func (s *Store) sealRecord(w *Write, entry *storagev1.SessionEntry) (r audit.Record, ranges []*storagev1.Range, unseen []*v1.Message, err error) {
	r = audit.Record{ID: w.ID, Subject: w.Subject, Agent: postgres.Column(w.Agent), Session: s.db.SessionHash(w.SessionID), Tags: w.tags()}
	var body proto.Message
	switch d := w.Decision; {
	case w.Event != nil:
		r.Kind = audit.Event
		body = w.Event
		if reply := w.Event.GetReport().GetModel().GetReply(); reply != nil {
			r.Tags = s.replyTags(w.Agent, reply.Keys)
		}
	case w.Late != nil:
		r.Kind = audit.Late
		body = w.Late
	default:
		r.Kind = kindOf(d)
		r.Tool = postgres.Column(d.Tool)
		r.Test = d.TestMode
		r.Verdict = int16(d.Response.Verdict) //nolint:gosec // There are three.
		record := &storagev1.DecisionRecord{Decision: d, Twins: w.Duplicates, Pending: w.Pending}
		unseen = w.History.attach(record, w.Session, entry)
		body, ranges = record, record.Ranges
		if ranges != nil && w.Change != nil {
			w.Session.addShowing(entry, record, w.History, w.Turn)
		}
	}
	r.Body, err = s.db.Seal(body, r.Place())
	return r, ranges, unseen, err
}

func kindOf(d *v1.Decision) audit.Kind {
	switch {
	case d.Output != nil:
		return audit.Output
	case d.Proposal != nil:
		return audit.Decision
	}
	return audit.Offer
}

// addRows gives an item the session's next entry, and the rows to search by that it changes.
func (sess *Session) addRows(it *item, e *storagev1.SessionEntry, unseen []*v1.Message) (err error) {
	s := sess.store
	row := &tables.EntryRow{Log: sess.log, Version: sess.version + 1, First: tables.Count(sess.fingerprints), Count: tables.Count(unseen), Live: e.Time != nil}
	row.Body, err = s.db.SealEntry(row.Log, row.Version, e)
	if err != nil {
		return err
	}
	it.entries = append(it.entries, row)
	if len(unseen) > 0 {
		row.Messages, err = s.db.Seal(&storagev1.MessageChunk{Messages: unseen}, tables.MessagesPlace(row.Log, row.First))
		if err != nil {
			return err
		}
	}
	if e.Identity != nil || row.Live && e.Totals.GetEndState() != sess.state.Totals.GetEndState() {
		id := cmp.Or(e.Identity, sess.state.Identity)
		body, err := s.db.Seal(id, tables.IdentityPlace(sess.log))
		if err != nil {
			return err
		}
		it.sessions = append(it.sessions, sessionRow{
			Log: sess.log, StartedAt: id.StartTime.AsTime(), Agent: postgres.Column(id.Agent), Principal: s.db.PrincipalHash(id.Principal.GetId()),
			Route: postgres.Column(id.Route), EndState: int32(e.Totals.EndState), Task: s.db.TaskHash(session.TaskOf(id.Link)), Body: body,
		})
	}
	for _, a := range e.Approvals {
		body, err := s.db.Seal(a, tables.ApprovalPlace(a.Approval.Id))
		if err != nil {
			return err
		}
		it.approvals = append(it.approvals, approvalRow{
			ID: a.Approval.Id, Agent: it.record.Agent, Session: it.record.Session,
			Status: int32(a.Approval.Status), ExpiresAt: a.Approval.ExpireTime.AsTime(), Body: body,
		})
	}
	return nil
}
