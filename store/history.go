package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// A History is the messages of one request. A session's log stores each message once, and a
// decision names runs of them.
type History struct {
	messages     []*v1.Message
	fingerprints []digest.Sum
	digest       []byte
}

// NewHistory keeps messages, and does not change them.
func NewHistory(messages []*v1.Message) *History { return &History{messages: messages} }

func (h *History) fingerprint(known *memo) {
	if h.digest != nil {
		return
	}
	all := sha256.New()
	h.fingerprints = make([]digest.Sum, len(h.messages))
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for i, m := range h.messages {
		b := digest.Append((*buffer)[:0], strconv.Itoa(int(m.Role)), m.Text, m.CallId, m.Tool, strconv.FormatBool(m.IsError), strconv.FormatBool(m.Untrusted))
		if m.Running { // Only then, so that stored fingerprints stay as they are.
			b = digest.Append(b, "running")
		}
		for _, call := range m.ToolCalls {
			b = digest.Append(b, call.Tool, call.Arguments, call.CallId)
		}
		h.fingerprints[i], *buffer = known.sum(i, b), b
		all.Write(h.fingerprints[i][:])
	}
	h.digest = all.Sum(nil)
}

// attach gives a record its messages, and returns those that entry must add to the session.
func (h *History) attach(record *storagev1.DecisionRecord, sess *Session, entry *storagev1.SessionEntry) (unseen []*v1.Message) {
	if h == nil || len(h.messages) == 0 {
		return nil
	}
	if sess == nil {
		record.Decision = proto.CloneOf(record.Decision)
		record.Decision.History.Messages = h.messages
		return nil
	}
	h.fingerprint(&sess.memo)
	ranges, fresh := arrange(sess.fingerprints, h.fingerprints)
	record.Log, record.Ranges, record.MessagesDigest = sess.log, ranges, h.digest
	for _, i := range fresh {
		unseen, entry.Fingerprints = append(unseen, h.messages[i]), append(entry.Fingerprints, h.fingerprints[i][:]...)
	}
	return unseen
}

// arrange finds sent among stored, in few runs. It returns the places in sent of the messages to
// add. A message that comes twice is stored twice, or every "yes" would break a run.
func arrange(stored, sent []digest.Sum) (ranges []*storagev1.Range, fresh []int) {
	same := 0
	for same < min(len(stored), len(sent)) && stored[same] == sent[same] {
		same++
	}
	if same > 0 {
		ranges = []*storagev1.Range{{Count: count(sent[:same])}}
	}
	places := map[digest.Sum][]int32{}
	if same < len(stored) {
		for _, sum := range sent[same:] {
			places[sum] = nil
		}
		for n := count(stored[:same]); n < count(stored) && len(places) > 0; n++ {
			if list, wanted := places[stored[n]]; wanted {
				places[stored[n]] = append(list, n)
			}
		}
	}
	next := count(stored[:same])
	for i := same; i < len(sent); i++ {
		list, n := places[sent[i]], count(stored)+count(fresh)
		switch at, _ := slices.BinarySearch(list, next); {
		case len(list) == 1: // It may have moved, as a reminder that always comes last does.
			n, next = list[0], list[0]+1
			delete(places, sent[i])
		case at < len(list):
			n, next = list[at], list[at]+1
		default:
			fresh = append(fresh, i)
		}
		if last := len(ranges) - 1; last >= 0 && ranges[last].First+ranges[last].Count == n {
			ranges[last].Count++
		} else {
			ranges = append(ranges, &storagev1.Range{First: n, Count: 1})
		}
	}
	return ranges, fresh
}

func messagesPlace(log []byte, first int32) []byte {
	return digest.Append(nil, "messages", string(log), strconv.Itoa(int(first)))
}

// A library holds messages of one log by their numbers, as far as they have been needed.
type library map[int32]*v1.Message

// erasedMessage stands in a library for each message that was erased.
var erasedMessage = &v1.Message{}

// fetch adds a record's messages to known. With ahead it also reads some later ones, for the decisions to come.
func (s *Store) fetch(ctx context.Context, record *storagev1.DecisionRecord, known library, ahead int32) error {
	var from, to []int32
	for _, r := range record.Ranges {
		for n := r.First; n < r.First+r.Count; n++ {
			if known[n] == nil {
				from, to = append(from, n), append(to, r.First+r.Count+ahead)
				break
			}
		}
	}
	if len(from) == 0 {
		return nil
	}
	var first int32
	var body []byte
	return s.slow.each(ctx, `SELECT first_message, messages FROM session_log WHERE log = $1 AND message_count > 0 AND
			int4range(first_message, first_message + message_count) && (SELECT range_agg(int4range(a, b)) FROM unnest($2::int[], $3::int[]) AS r (a, b))`,
		[]any{record.Log, from, to}, []any{&first, &body}, func() error {
			var chunk storagev1.MessageChunk
			err := s.open(body, messagesPlace(record.Log, first), &chunk)
			for i := range count(chunk.Messages) {
				known[first+i] = chunk.Messages[i]
			}
			for i := range chunk.Erased {
				known[first+i] = erasedMessage
			}
			return err
		})
}

func errMessages(record *storagev1.DecisionRecord) error {
	return fmt.Errorf("%w: messages of decision %s are missing or have been replaced", ErrDamaged, record.Decision.AuditId)
}

// restore fetches a record's messages, checks them against its digest and puts them back in its decision.
func (s *Store) restore(ctx context.Context, record *storagev1.DecisionRecord, known library, ahead int32) error {
	if err := s.fetch(ctx, record, known, ahead); err != nil {
		return err
	}
	if record.Log == nil {
		return nil
	}
	var h History
	for _, r := range record.Ranges {
		for n := r.First; n < r.First+r.Count && known[n] != nil; n++ {
			h.messages = append(h.messages, known[n])
		}
	}
	if slices.Contains(h.messages, erasedMessage) { // It was made while its session was being erased, or that is not finished.
		record.Decision.Erased = true
		return nil
	}
	if h.fingerprint(nil); !slices.Equal(h.digest, record.MessagesDigest) {
		return errMessages(record)
	}
	record.Decision.History.Messages = h.messages
	return nil
}
