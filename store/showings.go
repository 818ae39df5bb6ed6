package store

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
)

// recentHistories is how many of a session's histories can be continued. Parallel calls each add one.
const recentHistories = 16

// shown is what a copy of a session knows of the text that live requests have shown, without that text.
type shown struct {
	// versions has the entry of each showing.
	versions []int32
	// messages tells by number which have been shown. A request in test mode stores some too.
	messages []bool
	// recent has the latest showings of a history, without their asides.
	recent []*storagev1.Showing
}

func (s *shown) add(showing *storagev1.Showing, version int32, stored int) {
	s.versions = append(s.versions, version)
	if showing.Ranges == nil {
		return
	}
	s.messages = append(s.messages, make([]bool, stored-len(s.messages))...)
	eachNumber(showing.Ranges, s.sameAsLatest(showing.Ranges), func(_ int, number int32) { s.messages[number] = true })
	s.recent = append(s.recent[max(len(s.recent)+1-recentHistories, 0):], &storagev1.Showing{Ranges: showing.Ranges, Digest: showing.Digest, Pending: showing.Pending})
}

func (s *shown) latest() *storagev1.Showing {
	if len(s.recent) == 0 {
		return nil
	}
	return s.recent[len(s.recent)-1]
}

// sameAsLatest returns how many messages at the start of some runs are those of the latest history.
func (s *shown) sameAsLatest(ranges []*storagev1.Range) (n int) {
	latest := s.latest().GetRanges()
	for i := 0; i < min(len(latest), len(ranges)) && latest[i].First == ranges[i].First; i++ {
		n += int(min(latest[i].Count, ranges[i].Count))
		if latest[i].Count != ranges[i].Count {
			break
		}
	}
	return n
}

// named returns nil if no recent history has the name.
func (s *shown) named(name []byte) *storagev1.Showing {
	for _, showing := range slices.Backward(s.recent) {
		if slices.Equal(showing.Digest, name) {
			return showing
		}
	}
	return nil
}

// unshown returns the messages of a history that no live request has shown.
func (s *shown) unshown(h *History, ranges []*storagev1.Range) (messages []*v1.Message) {
	eachNumber(ranges, s.sameAsLatest(ranges), func(place int, number int32) {
		if int(number) >= len(s.messages) || !s.messages[number] {
			messages = append(messages, h.Messages[place])
		}
	})
	return messages
}

// ShowsMore reports whether a history has a message that no live request has shown, other than the agent's own.
func (sess *Session) ShowsMore(h *History) bool {
	ranges, _ := h.place(sess)
	return slices.ContainsFunc(sess.shown.unshown(h, ranges), func(m *v1.Message) bool { return m.Role != v1.Role_ROLE_ASSISTANT || m.Untrusted })
}

// addShowing has an entry remember the history of its record, unless that is as in the last.
func (sess *Session) addShowing(entry *storagev1.SessionEntry, record *storagev1.DecisionRecord, h *History, turn *transcript.Pending) {
	var pending *storagev1.PendingTurn
	if turn != nil {
		pending = &storagev1.PendingTurn{Message: int32(turn.Message)} //nolint:gosec // A history is far shorter.
		for _, call := range turn.Answered {
			pending.Answered = append(pending.Answered, int32(call)) //nolint:gosec // And so is a turn.
		}
	}
	name := record.MessagesDigest[:NameBytes]
	if latest := sess.shown.latest(); slices.Equal(latest.GetDigest(), name) && proto.Equal(latest.Pending, pending) {
		return
	}
	if entry.Showing == nil {
		entry.Showing = &storagev1.Showing{}
	}
	entry.Showing.Ranges, entry.Showing.Digest, entry.Showing.Pending = record.Ranges, name, pending
	entry.Showing.Bytes += int64(sizeOf(sess.shown.unshown(h, record.Ranges)))
}

// Showings reads those of the session from one up to another. ErrStale means that the log is no longer as this copy had it.
func (sess *Session) Showings(ctx context.Context, from, to int) ([]session.Showing, error) {
	if to > len(sess.shown.versions) {
		return nil, ErrStale
	}
	var entries []*storagev1.SessionEntry
	var ranges []*storagev1.Range
	var version int32
	var body []byte
	err := sess.pool().Each(ctx, `SELECT version, body FROM session_log WHERE log = $1 AND version = ANY ($2) AND live ORDER BY version`,
		[]any{sess.log, sess.shown.versions[from:to]}, []any{&version, &body}, func() error {
			entry, err := sess.store.db.OpenEntry(sess.log, version, body)
			if entry.GetShowing() != nil {
				entries, ranges = append(entries, entry), append(ranges, entry.Showing.Ranges...)
			}
			return err
		})
	if err != nil {
		return nil, err
	}
	isBeyond := func(r *storagev1.Range) bool { return int(r.First+r.Count) > len(sess.fingerprints) }
	if len(entries) != to-from || slices.ContainsFunc(ranges, isBeyond) {
		sess.forget()
		return nil, ErrStale
	}
	if err := sess.readMessages(ctx, ranges); err != nil {
		return nil, err
	}
	showings := make([]session.Showing, len(entries))
	for i, e := range entries {
		showings[i] = session.Showing{Time: e.Time.AsTime(), Aside: e.Showing.Aside}
		if e.Showing.Ranges != nil {
			showings[i].Messages = pendingOf(e.Showing.Pending).Remove(sess.messagesIn(e.Showing.Ranges))
		}
	}
	return showings, nil
}

func pendingOf(stored *storagev1.PendingTurn) *transcript.Pending {
	if stored == nil {
		return nil
	}
	p := &transcript.Pending{Message: int(stored.Message)}
	for _, call := range stored.Answered {
		p.Answered = append(p.Answered, int(call))
	}
	return p
}

// readMessages has the session's texts hold the messages of some runs, which may overlap.
func (sess *Session) readMessages(ctx context.Context, ranges []*storagev1.Range) error {
	t := sess.Texts()
	missing := t.missing(ranges)
	if missing == nil {
		return nil
	}
	known := logMessages{}
	if err := sess.store.fetchMessages(ctx, sess.pool(), &storagev1.DecisionRecord{Log: sess.log, Ranges: missing}, known, 0); err != nil {
		return err
	}
	for number, m := range known {
		if m == erasedMessage {
			sess.forget()
			return ErrStale
		}
		t.keep(number, m)
	}
	if len(known) == 0 { // The log has been pruned.
		sess.forget()
		return ErrStale
	}
	if t.missing(missing) != nil {
		return fmt.Errorf("%w: messages of a session are missing", ErrDamaged)
	}
	return nil
}

// messagesIn follows readMessages.
func (sess *Session) messagesIn(ranges []*storagev1.Range) (messages []*v1.Message) {
	for _, r := range ranges {
		run := sess.texts.messages[r.First : r.First+r.Count : r.First+r.Count]
		if messages == nil {
			messages = run
		} else {
			messages = append(messages, run...)
		}
	}
	return messages
}
