package store

import (
	"context"
	"encoding/hex"
	"slices"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const (
	repliesPerKey = 16
	replyBytes    = 16 << 20
)

// replyTags name a reply in its report's record, so that it is pruned and erased with its session.
func (s *Store) replyTags(agent string, keys [][]byte) []string {
	tags := make([]string, len(keys))
	for i, key := range keys {
		tags[i] = "reply:" + hex.EncodeToString(s.db.Hash("reply", agent, string(key)))
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// Replies returns the latest of an agent's that were reported under each key, oldest first.
func (s *Store) Replies(ctx context.Context, agent string, keys [][]byte) (found []*v1.FoundReply, err error) {
	// OFFSET 0 keeps Postgres from walking all records by time in search of a rare tag.
	const query = `SELECT followed, ` + tables.RecordColumns + `, body FROM (
		SELECT r.*, sum(length(r.body)) OVER (ORDER BY r.id DESC) AS bytes,
			EXISTS (SELECT FROM records later WHERE later.session = r.session AND later.id > r.id AND later.agent = r.agent) AS followed
		FROM records r WHERE r.id = ANY (ARRAY(SELECT latest.id FROM unnest($1::text[]) AS k (tag), LATERAL (
			SELECT id FROM (SELECT id FROM records WHERE tags @> ARRAY[k.tag] AND erasure IS NULL OFFSET 0) AS tagged ORDER BY id DESC LIMIT $2
		) AS latest))
	) AS r WHERE bytes <= $3 ORDER BY id`
	var r audit.Record
	var followed bool
	err = s.db.Quick.Each(ctx, query, []any{s.replyTags(agent, keys), repliesPerKey, replyBytes}, slices.Concat([]any{&followed}, tables.RecordFields(&r)), func() error {
		var event storagev1.EventRecord
		if err := s.db.OpenRecord(&r, &event); err != nil {
			return err
		}
		report := event.GetReport()
		found = append(found, &v1.FoundReply{Reply: report.GetModel().GetReply(), SessionId: report.GetSessionId(), Followed: followed})
		return nil
	})
	return found, err
}
