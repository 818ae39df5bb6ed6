package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash"
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A History is the messages of one request. A session's log stores each message once, and a
// decision names runs of them. Its session's lock guards it.
type History struct {
	// Messages must not be changed.
	Messages []*v1.Message
	// Bytes is the size of their texts.
	Bytes int

	// The first known messages are these runs of the session's log, as long as that has not been forgotten.
	stored []*storagev1.Range
	known  int
	epoch  int
	// rest has the fingerprints of the others, and hash has been given those of all. Both are made on first use.
	rest []digest.Sum
	hash hash.Hash
	// isHashed means that hash has rest too.
	isHashed bool
	// isContinued means that some of it came from the log, and not from the request.
	isContinued bool
}

// NewHistory keeps messages, and does not change them.
func NewHistory(messages []*v1.Message) *History {
	return &History{Messages: messages, Bytes: sizeOf(messages)}
}

func sizeOf(messages []*v1.Message) (n int) {
	for _, m := range messages {
		n += len(m.Text) + len(m.CallId) + len(m.Tool)
		for _, call := range m.ToolCalls {
			n += len(call.Tool) + len(call.Arguments) + len(call.CallId)
		}
	}
	return n
}

// NameBytes is the length of a history's name.
const NameBytes = 16

// Name is the start of the digest of a history that has been committed, by which Continue finds it.
func (h *History) Name() []byte { return h.hash.Sum(nil)[:NameBytes] }

// ErrHistoryUnknown means that a session has not shown a history of that name, or not of late.
var ErrHistoryUnknown = errors.New("the session has no such history")

// Continue returns the history of a name, less its last drop messages, and with more after it. admit is told
// how many bytes must first be read from the database, and may refuse.
func (sess *Session) Continue(ctx context.Context, name []byte, drop int, more []*v1.Message, admit func(bytes int) error) (*History, error) {
	earlier := sess.Texts().latest
	if earlier == nil || drop > 0 || !slices.Equal(earlier.Name(), name) {
		var err error
		if earlier, err = sess.historyNamed(ctx, name, drop, admit); err != nil {
			return nil, err
		}
	}
	state, _ := earlier.hash.(hash.Cloner).Clone() // SHA-256 can always be cloned.
	return &History{
		Messages: slices.Concat(earlier.Messages, more), Bytes: earlier.Bytes + sizeOf(more),
		stored: earlier.stored, known: earlier.known, epoch: sess.epoch, hash: state, isContinued: true,
	}, nil
}

// Lost reports whether the log that the history continues has since been erased, pruned or restored. It must then not be stored again.
func (h *History) Lost(sess *Session) bool { return h.isContinued && h.epoch != sess.epoch }

// WithoutLast returns the history less its last message.
func (h *History) WithoutLast() *History {
	shorter := NewHistory(h.Messages[:len(h.Messages)-1])
	shorter.isContinued, shorter.epoch = h.isContinued, h.epoch
	return shorter
}

func (sess *Session) historyNamed(ctx context.Context, name []byte, drop int, admit func(bytes int) error) (*History, error) {
	shown := sess.shown.named(name)
	if shown == nil {
		if err := sess.Sync(ctx); err != nil { // Another replica may have taken it.
			return nil, err
		}
		shown = sess.shown.named(name)
	}
	if shown == nil || drop > countOf(shown.Ranges) {
		return nil, ErrHistoryUnknown
	}
	ranges := firstOf(shown.Ranges, countOf(shown.Ranges)-drop)
	if sess.Texts().latest == nil {
		if err := admit(int(sess.state.ShownBytes)); err != nil {
			return nil, err
		}
	}
	if err := sess.readMessages(ctx, ranges); errors.Is(err, ErrStale) {
		return nil, ErrHistoryUnknown
	} else if err != nil {
		return nil, err
	}
	h := NewHistory(sess.messagesIn(ranges))
	h.stored, h.known, h.hash = ranges, len(h.Messages), sha256.New()
	for _, r := range ranges {
		for _, sum := range sess.fingerprints[r.First : r.First+r.Count] {
			h.hash.Write(sum[:])
		}
	}
	return h, nil
}

func countOf(ranges []*storagev1.Range) (n int) {
	for _, r := range ranges {
		n += int(r.Count)
	}
	return n
}

// firstOf returns the runs of the first n messages.
func firstOf(ranges []*storagev1.Range, n int) (first []*storagev1.Range) {
	for _, r := range ranges {
		if count := min(int(r.Count), n); count > 0 {
			first = append(first, &storagev1.Range{First: r.First, Count: int32(count)}) //nolint:gosec // It is at most r.Count.
			n -= count
		}
	}
	return first
}

// place returns the runs that the history would be of a session's log, and the places in Messages of those that the log lacks.
func (h *History) place(sess *Session) (ranges []*storagev1.Range, fresh []int) {
	if h.epoch != sess.epoch && h.known > 0 {
		*h = History{Messages: h.Messages, Bytes: h.Bytes}
	}
	if !h.isHashed {
		if h.hash == nil {
			h.hash = sha256.New()
		}
		h.rest, h.isHashed = tables.AddFingerprints(h.hash, h.Messages[h.known:]), true
	}
	var from int32
	if last := len(h.stored) - 1; last >= 0 {
		from = h.stored[last].First + h.stored[last].Count
	}
	more, fresh := arrange(sess.fingerprints[from:], h.rest)
	for i := range fresh {
		fresh[i] += h.known
	}
	for _, r := range more {
		r.First += from
	}
	ranges = slices.Clone(h.stored)
	if last := len(ranges) - 1; last >= 0 && len(more) > 0 && more[0].First == from {
		ranges[last] = &storagev1.Range{First: ranges[last].First, Count: ranges[last].Count + more[0].Count}
		more = more[1:]
	}
	return append(ranges, more...), fresh
}

// attach gives a record its messages, and returns those that entry must add to the session.
func (h *History) attach(record *storagev1.DecisionRecord, sess *Session, entry *storagev1.SessionEntry) (unseen []*v1.Message) {
	if h == nil || len(h.Messages) == 0 {
		return nil
	}
	if sess == nil {
		record.Decision = proto.CloneOf(record.Decision)
		record.Decision.History.Messages = h.Messages
		return nil
	}
	ranges, fresh := h.place(sess)
	record.Log = sess.log
	record.Ranges = ranges
	record.MessagesDigest = h.hash.Sum(nil)
	for _, i := range fresh {
		unseen = append(unseen, h.Messages[i])
		entry.Fingerprints = append(entry.Fingerprints, h.rest[i-h.known][:]...)
	}
	return unseen
}

// likelyContinued is the size of text from which the clients' next request may continue a history. Keeping
// a short one costs less than reading it back.
const likelyContinued = 4 << 10

// settle notes that a session's log has all of the history, in these runs.
func (h *History) settle(sess *Session, ranges []*storagev1.Range) {
	if likelyContinued <= h.Bytes && h.Bytes <= shortText {
		sess.Texts()
	}
	if t := sess.texts; t != nil {
		eachNumber(ranges, h.known, func(place int, number int32) { t.keep(number, h.Messages[place]) })
		t.latest = h
	}
	h.stored, h.known, h.epoch, h.rest = ranges, len(h.Messages), sess.epoch, nil
}

// eachNumber visits the messages of some runs from one place on, each with its number in the log.
func eachNumber(ranges []*storagev1.Range, from int, visit func(place int, number int32)) {
	start := 0
	for _, r := range ranges {
		for i := int32(min(max(from-start, 0), int(r.Count))); i < r.Count; i++ { //nolint:gosec // It is at most r.Count.
			visit(start+int(i), r.First+i)
		}
		start += int(r.Count)
	}
}

// arrange finds sent among stored, in few runs. It returns the places in sent of the messages to
// add. A message that comes twice is stored twice, or every "yes" would break a run.
func arrange(stored, sent []digest.Sum) (ranges []*storagev1.Range, fresh []int) {
	same := 0
	for same < min(len(stored), len(sent)) && stored[same] == sent[same] {
		same++
	}
	if same > 0 {
		ranges = []*storagev1.Range{{Count: tables.Count(sent[:same])}}
	}
	places := map[digest.Sum][]int32{}
	if same < len(stored) {
		for _, sum := range sent[same:] {
			places[sum] = nil
		}
		for n := tables.Count(stored[:same]); n < tables.Count(stored) && len(places) > 0; n++ {
			if list, wanted := places[stored[n]]; wanted {
				places[stored[n]] = append(list, n)
			}
		}
	}
	next := tables.Count(stored[:same])
	for i := same; i < len(sent); i++ {
		list := places[sent[i]]
		n := tables.Count(stored) + tables.Count(fresh)
		switch at, _ := slices.BinarySearch(list, next); {
		case len(list) == 1: // It may have moved, as a reminder that always comes last does.
			n = list[0]
			next = n + 1
			delete(places, sent[i])
		case at < len(list):
			n = list[at]
			next = n + 1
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
