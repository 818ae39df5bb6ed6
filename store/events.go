package store

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// An Event is a v1.SessionEvent without the parts that need a policy.
type Event struct {
	*v1.SessionEvent
	// Route is the session's, if the event is a live call.
	Route string
	// History is set if the event is the decision that tainted the session. Fresh then has the place
	// in it of each of Messages.
	History []*v1.Message
	Fresh   []int
}

// EarlierCounters returns the closed counters whose counts a decision's charge goes on from.
// The decision has no messages.
type EarlierCounters func(context.Context, *v1.Decision, *storagev1.Charge) ([][]byte, error)

// Events lists what happened in a session, oldest first.
func (s *Store) Events(ctx context.Context, agent, id string, p Page, earlier EarlierCounters) (events []Event, next string, err error) {
	var w postgres.Where
	w.Agents([]string{agent})
	w.And("session = ? AND kind <> ?", s.db.SessionHash(id), audit.Late)
	t := timeline{Store: s, earlier: earlier, known: logMessages{}}
	_, _ = fmt.Sscan(p.After, &p.After, &t.seen) // The first page has neither.
	records, more, err := s.db.Records(ctx, tables.RecordQuery{Where: &w, Size: p.Size, After: p.After})
	if err != nil || len(records) == 0 {
		return nil, "", err
	}
	if err := t.readEffects(ctx, s.db.LogHash(agent, id)); err != nil {
		return nil, "", err
	}
	var decisions []*v1.Decision
	for i, size := 0, 0; i < len(records) && size < PageBytes; i++ {
		e, err := t.event(ctx, &records[i])
		if err != nil {
			return nil, "", err
		}
		events = append(events, e)
		size += proto.Size(e.SessionEvent)
		if e.GetDecision() != nil {
			decisions = append(decisions, e.GetDecision())
		}
	}
	if more != "" || len(events) < len(records) {
		next = fmt.Sprint(records[len(events)-1].ID.String(), " ", t.seen)
	}
	err = s.addLaterRecords(ctx, decisions, false)
	for _, d := range decisions {
		d.Report = nil
	}
	return events, next, err
}

type timeline struct {
	*Store
	earlier EarlierCounters
	// effects are found by their time in Unix microseconds, which is that of their record.
	effects map[int64]effect
	// counts has each value that a counter has had in the session, oldest first.
	counts map[string][]count
	known  logMessages
	// seen counts the messages of the log that earlier events have given.
	seen int32
}

func (t *timeline) event(ctx context.Context, r *audit.Record) (Event, error) {
	at := audit.TimeOf(r.ID)
	e := Event{SessionEvent: &v1.SessionEvent{CreateTime: timestamppb.New(at), Erased: r.Erasure != 0}}
	effect, live := t.effects[at.UnixMicro()]
	live = live && !r.Test
	if live {
		e.Totals = effect.totals
		e.Elapsed = durationpb.New(effect.elapsed)
		e.Route = effect.route
	}
	if r.Kind == audit.Event {
		var record storagev1.EventRecord
		err := t.db.OpenRecord(r, &record)
		if answer := record.GetResolution(); answer != nil {
			e.Event = &v1.SessionEvent_Resolution{Resolution: resolutionOf(answer)}
		} else {
			if model := record.GetReport().GetModel(); model != nil {
				model.Reply = nil // Its note is for a proxy, and may be long.
			}
			e.Event = &v1.SessionEvent_Report{Report: record.GetReport()}
		}
		if err == nil && live {
			e.Spending, err = t.spendingAfterRefund(ctx, effect)
		}
		return e, err
	}
	var record storagev1.DecisionRecord
	if err := t.db.OpenRecord(r, &record); err != nil {
		return e, err
	}
	e.Event = &v1.SessionEvent_Decision{Decision: record.Decision}
	if live {
		spending, err := t.spending(ctx, effect, record.Decision)
		if err != nil {
			return e, err
		}
		e.Spending = spending
	}
	// Checking every history against its digest would take time in the square of the session's length.
	if err := t.fetchMessages(ctx, t.db.Slow, &record, t.known, readAhead); err != nil {
		return e, err
	}
	place := 0
	seen := t.seen
	for _, run := range record.Ranges {
		for n := max(run.First, seen); n < run.First+run.Count; n++ {
			if t.known[n] == nil {
				return e, errMessages(&record)
			}
			if t.known[n] == erasedMessage {
				e.Erased = true
				continue
			}
			e.Messages = append(e.Messages, proto.CloneOf(t.known[n]))
			e.Fresh = append(e.Fresh, place+int(n-run.First))
		}
		place += int(run.Count)
		t.seen = max(t.seen, run.First+run.Count)
	}
	if live && effect.taints {
		if err := t.restore(ctx, &record, t.known, 0); err != nil {
			return e, err
		}
		e.History = record.Decision.History.Messages
		record.Decision.History.Messages = nil
	}
	return e, nil
}

func resolutionOf(r *v1.ResolveApprovalRequest) *v1.Resolution {
	return &v1.Resolution{ApprovalId: r.ApprovalId, Approved: r.Approve, Note: r.Note, Approver: r.Approver}
}
