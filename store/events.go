package store

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// An Event is a v1.SessionEvent without the parts that need a policy.
type Event struct {
	*v1.SessionEvent
	// Route is the session's, if the event is a live call.
	Route string
	// Taints means that the session was not tainted until this event.
	Taints bool
	// Recent is the end of the request's history: Messages, and enough before them to pair results with their calls.
	// Skipped counts the messages before that.
	Recent  *transcript.History
	Skipped int32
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
	cursor := p.After
	_, _ = fmt.Sscan(cursor, &p.After, &t.seen) // The first page has neither.
	records, more, err := s.db.Records(ctx, tables.RecordQuery{Where: &w, Size: p.Size, After: p.After})
	if err != nil || len(records) == 0 {
		return nil, "", err
	}
	log := s.db.LogHash(agent, id)
	t.playback = s.resume(string(log) + cursor)
	if err := t.play(ctx, log); err != nil {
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
		s.playbacks.Add(string(log)+next, t.playback)
	}
	err = s.addLaterRecords(ctx, decisions, false)
	for _, d := range decisions {
		d.Report = nil
	}
	return events, next, err
}

// resume takes the playback that the page before has left, or else starts one.
func (s *Store) resume(key string) *playback {
	if paused, isKept := s.playbacks.Peek(key); isKept && s.playbacks.Remove(key) {
		return paused
	}
	return &playback{}
}

type timeline struct {
	*Store
	*playback
	earlier EarlierCounters
	known   logMessages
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
		e.Route, e.Taints = effect.route, effect.taints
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
	return e, t.addMessages(ctx, &e, &record)
}

// An event reads fewestBefore messages before its own, and up to mostBefore while a result lacks its call.
const fewestBefore, mostBefore = 8, 2048

// addMessages gives an event the messages that no earlier one had. It reads only the end of the history,
// since to check each against its digest would take time in the square of the session's length.
func (t *timeline) addMessages(ctx context.Context, e *Event, record *storagev1.DecisionRecord) error {
	var place int32
	seen := t.seen
	for _, run := range record.Ranges {
		for n := max(run.First, seen); n < run.First+run.Count; n++ {
			e.MessageNumbers = append(e.MessageNumbers, place+n-run.First+1)
		}
		place += run.Count
		t.seen = max(t.seen, run.First+run.Count)
	}
	if len(e.MessageNumbers) == 0 {
		return nil
	}
	for before := int32(fewestBefore); e.Recent == nil || e.Skipped > 0 && before <= mostBefore && e.lacksACall(); before *= 4 {
		e.Skipped = max(e.MessageNumbers[0]-1-before, 0)
		messages, err := t.messagesAfter(ctx, record, e.Skipped)
		if err != nil {
			return err
		}
		e.Recent = transcript.NewHistory(messages)
	}
	numbers := e.MessageNumbers
	e.MessageNumbers = nil
	for _, number := range numbers {
		if m := e.Recent.Messages[e.Index(number)]; m == erasedMessage {
			e.Erased = true
		} else {
			e.Messages, e.MessageNumbers = append(e.Messages, proto.CloneOf(m)), append(e.MessageNumbers, number)
		}
	}
	return nil
}

// Index returns the place in Recent of the message with a number.
func (e Event) Index(number int32) int { return int(number - 1 - e.Skipped) }

func (e Event) lacksACall() bool {
	return slices.ContainsFunc(e.MessageNumbers, func(number int32) bool {
		_, answers := e.Recent.CallOf(e.Index(number))
		return !answers && e.Recent.Messages[e.Index(number)].Role == v1.Role_ROLE_TOOL
	})
}

// messagesAfter returns a record's history less its first messages.
func (t *timeline) messagesAfter(ctx context.Context, record *storagev1.DecisionRecord, skip int32) (messages []*v1.Message, _ error) {
	end := &storagev1.DecisionRecord{Log: record.Log}
	for _, run := range record.Ranges {
		if skip < run.Count {
			end.Ranges = append(end.Ranges, &storagev1.Range{First: run.First + skip, Count: run.Count - skip})
		}
		skip = max(skip-run.Count, 0)
	}
	if err := t.fetchMessages(ctx, t.db.Slow, end, t.known, readAhead); err != nil {
		return nil, err
	}
	eachNumber(end.Ranges, 0, func(_ int, number int32) { messages = append(messages, t.known[number]) })
	if slices.Contains(messages, nil) {
		return nil, errMessages(record)
	}
	return messages, nil
}

func resolutionOf(r *v1.ResolveApprovalRequest) *v1.Resolution {
	return &v1.Resolution{ApprovalId: r.ApprovalId, Approved: r.Approve, Note: r.Note, Approver: r.Approver}
}
