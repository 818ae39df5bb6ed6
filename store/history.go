package store

import (
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/tables"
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

func (h *History) fingerprint(known *tables.HashCache) {
	if h.digest == nil {
		h.fingerprints, h.digest = tables.Fingerprints(h.messages, known)
	}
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
	h.fingerprint(&sess.hashes)
	ranges, fresh := arrange(sess.fingerprints, h.fingerprints)
	record.Log = sess.log
	record.Ranges = ranges
	record.MessagesDigest = h.digest
	for _, i := range fresh {
		unseen = append(unseen, h.messages[i])
		entry.Fingerprints = append(entry.Fingerprints, h.fingerprints[i][:]...)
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
