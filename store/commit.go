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
)

// A Write is one audit record and the effect of what it records.
type Write struct {
	// ID comes from audit.NewID, and gives the time of the write.
	ID uuid.UUID
	// Agent and SessionID say whom it concerns.
	Agent, SessionID string

	// A write has one of these. A decision's history holds no messages, and it has no proposal if
	// it offers tools or checks an output. Late adds to the decision Subject, and so does the Event of a call's first report.
	Decision *v1.Decision
	Event    *storagev1.EventRecord
	Late     *v1.LateJudgements
	Subject  uuid.UUID
	// Passed goes with Late: until then, not even test mode had found against the subject.
	Passed bool

	// History has a decision's messages. Twins and Pending are as in storagev1.DecisionRecord.
	History *History
	Twins   int32
	Pending *v1.ToolCallProposal

	// Session, which the caller has locked, takes Change and the messages. Without one the messages
	// are stored in the record.
	Session *Session
	Change  *session.Change
	Claims  []session.Claim
	// Verify makes the write stale if the session is not current, even though it changes nothing.
	Verify bool
}

// Commit returns once the write is durable, and applied to its session.
//
// ErrStale means that the session or a counter is not as the write assumed. The caller must sync
// the session, read the counters and decide again.
func (s *Store) Commit(ctx context.Context, w Write) (err error) {
	if w.Session != nil {
		if err := w.Session.keep(ctx, audit.TimeOf(w.ID)); err != nil {
			return err
		}
	}
	it := &item{ctx: ctx, record: audit.Record{ID: w.ID, Subject: w.Subject, Agent: column(w.Agent), Session: s.sessionHash(w.SessionID)}}
	entry := &storagev1.SessionEntry{}
	if w.Change != nil {
		entry = w.Change.Entry
	}
	var body proto.Message
	var unseen []*v1.Message
	switch r := &it.record; {
	case w.Event != nil:
		r.Kind, body = audit.Event, w.Event
	case w.Late != nil:
		r.Kind, body = audit.Late, w.Late
	case w.Decision.Proposal == nil && w.Decision.Output == nil:
		r.Kind, body = audit.Offer, &storagev1.DecisionRecord{Decision: w.Decision}
	default:
		d := w.Decision
		r.Kind, r.Tool, r.Test = audit.Decision, column(d.Tool), d.TestMode
		if d.Output != nil {
			r.Kind = audit.Output
		}
		r.Verdict = int16(d.Response.Verdict) //nolint:gosec // There are three.
		record := &storagev1.DecisionRecord{Decision: d, Twins: w.Twins, Pending: w.Pending}
		body, unseen = record, w.History.attach(record, w.Session, entry)
	}
	it.record.Tags, it.tallies = w.tags(), w.tallies()
	if it.record.Body, err = s.seal(body, it.record.Place()); err != nil {
		return err
	}
	it.digest, it.spends = it.record.Digest(), s.spendRows(w)
	if w.Change != nil || len(unseen) > 0 || w.Verify {
		if err := w.Session.addRows(it, entry, unseen); err != nil {
			return err
		}
	}
	if err = s.writer.write(it); err == nil && it.entry != nil {
		w.Session.apply(entry, it.entry.body, audit.TimeOf(w.ID))
	}
	return err
}

func (s *Store) sessionHash(id string) []byte {
	if id == "" {
		return nil
	}
	return s.hash("session", id)
}

// addRows gives an item the session's next entry, and the rows to search by that it changes.
func (sess *Session) addRows(it *item, e *storagev1.SessionEntry, unseen []*v1.Message) (err error) {
	s := sess.store
	row := &entryRow{log: sess.log, version: sess.version + 1, first: count(sess.fingerprints), count: count(unseen), live: e.Time != nil}
	if row.body, err = s.seal(e, entryPlace(row.log, row.version)); err != nil {
		return err
	}
	if it.entry = row; len(unseen) > 0 {
		if row.messages, err = s.seal(&storagev1.MessageChunk{Messages: unseen}, messagesPlace(row.log, row.first)); err != nil {
			return err
		}
	}
	if e.Identity != nil || row.live && e.Totals.EndState != sess.state.Totals.GetEndState() {
		id := cmp.Or(e.Identity, sess.state.Identity)
		it.session = &sessionRow{
			Log: sess.log, StartedAt: id.StartTime.AsTime(), Agent: it.record.Agent, Principal: s.principalHash(id.Principal.GetId()),
			Route: column(id.Route), EndState: int32(e.Totals.EndState),
		}
		if it.session.Body, err = s.seal(id, identityPlace(sess.log)); err != nil {
			return err
		}
	}
	for _, a := range e.Approvals {
		body, err := s.seal(a, approvalPlace(a.Approval.Id))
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

func count[T any](list []T) int32 { return int32(len(list)) } //nolint:gosec // No such list nears 2³¹.
