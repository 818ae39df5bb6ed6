package store

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const (
	messageCacheBytes = 32 << 20
	readAhead         = 256
)

// A messageCache keeps the messages of the sessions that a pass through the log is in, up to messageCacheBytes.
type messageCache struct {
	byLog map[string]logMessages
	bytes int
}

// restoreCached is restore for one of many records, which may be nil.
func (s *Store) restoreCached(ctx context.Context, cache *messageCache, record *storagev1.DecisionRecord) error {
	log := string(record.GetLog())
	if log == "" {
		return nil
	}
	if cache.byLog == nil || cache.bytes > messageCacheBytes {
		cache.byLog = map[string]logMessages{}
		cache.bytes = 0
	}
	known := cache.byLog[log]
	if known == nil {
		known = logMessages{}
		cache.byLog[log] = known
	}
	had := len(known)
	err := s.restore(ctx, record, known, readAhead)
	if len(known) > had {
		for _, m := range known {
			cache.bytes += proto.Size(m) + 200
		}
	}
	return err
}

// logMessages holds the messages of one log by their numbers, as far as they have been needed.
type logMessages map[int32]*v1.Message

// erasedMessage stands in logMessages for each message that was erased.
var erasedMessage = &v1.Message{}

// fetchMessages adds a record's messages to known. With ahead it also reads some later ones, for the decisions to come.
func (s *Store) fetchMessages(ctx context.Context, pool postgres.Pool, record *storagev1.DecisionRecord, known logMessages, ahead int32) error {
	var from, to []int32
	for _, r := range record.Ranges {
		for n := r.First; n < r.First+r.Count; n++ {
			if known[n] == nil {
				from = append(from, n)
				to = append(to, r.First+r.Count+ahead)
				break
			}
		}
	}
	if len(from) == 0 {
		return nil
	}
	var first int32
	var body []byte
	return pool.Each(ctx, `SELECT first_message, messages FROM session_log WHERE log = $1 AND message_count > 0 AND
			int4range(first_message, first_message + message_count) && (SELECT range_agg(int4range(a, b)) FROM unnest($2::int[], $3::int[]) AS r (a, b))`,
		[]any{record.Log, from, to}, []any{&first, &body}, func() error {
			var chunk storagev1.MessageChunk
			err := s.db.Unseal(body, tables.MessagesPlace(record.Log, first), &chunk)
			for i := range tables.Count(chunk.Messages) {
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
func (s *Store) restore(ctx context.Context, record *storagev1.DecisionRecord, known logMessages, ahead int32) error {
	if err := s.fetchMessages(ctx, s.db.Slow, record, known, ahead); err != nil {
		return err
	}
	if record.Log == nil {
		return nil
	}
	var messages []*v1.Message
	for _, r := range record.Ranges {
		for n := r.First; n < r.First+r.Count && known[n] != nil; n++ {
			messages = append(messages, known[n])
		}
	}
	if slices.Contains(messages, erasedMessage) { // It was made while its session was being erased, or that is not finished.
		record.Decision.Erased = true
		return nil
	}
	if _, sum := tables.Fingerprints(messages); !slices.Equal(sum, record.MessagesDigest) {
		return errMessages(record)
	}
	record.Decision.History.Messages = messages
	return nil
}
