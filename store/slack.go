package store

import (
	"context"
	"crypto/sha256"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// A Posting is an approval whose messages in Slack are not as it now stands.
type Posting struct {
	*storagev1.Approval
	// Posted has each message's timestamp by its channel.
	Posted map[string]string
	body   [sha256.Size]byte
}

// DuePostings takes some, new ones first, which no other replica does until the lease is over.
func (s *Store) DuePostings(ctx context.Context, now time.Time, lease time.Duration, most int) (due []*Posting, err error) {
	var id string
	var body []byte
	var posted map[string]string
	err = s.db.Quick.Each(ctx, `WITH taken AS (
			INSERT INTO slack_messages AS m (approval, due_at)
			SELECT id, $2 FROM (
				SELECT id, NULL::timestamptz AS since FROM approvals a WHERE status = 1 AND expires_at > $1 AND NOT EXISTS (SELECT FROM slack_messages WHERE approval = a.id)
				UNION ALL SELECT id, due_at FROM slack_messages JOIN approvals ON id = approval
				WHERE due_at <= $1 AND (shown IS DISTINCT FROM sha256(body) OR expires_at <= $1)
			) AS due ORDER BY since NULLS FIRST, id LIMIT $3
			ON CONFLICT (approval) DO UPDATE SET due_at = excluded.due_at WHERE m.due_at <= $1
			RETURNING approval, posted)
		SELECT id::text, body, posted FROM taken JOIN approvals ON id = approval`, []any{now, now.Add(lease), most}, []any{&id, &body, &posted}, func() error {
		p := &Posting{Approval: &storagev1.Approval{}, Posted: posted, body: sha256.Sum256(body)}
		if posted = nil; s.db.Unseal(body, tables.ApprovalPlace(id), p.Approval) == nil { // One that is damaged must not hold up the rest.
			p.Approval.Approval.Status = session.Status(p.Approval.Approval, now)
			due = append(due, p)
		}
		return nil
	})
	return due, err
}

// Posted notes the messages. Unless all are up to date, the posting is due again at retry.
func (s *Store) Posted(ctx context.Context, p *Posting, isDone bool, retry time.Time) error {
	var ignored bool
	if id := p.Approval.Approval.Id; isDone && p.Approval.Approval.Status != session.Pending {
		return s.db.Quick.One(ctx, `DELETE FROM slack_messages WHERE approval = $1 RETURNING true`, []any{id}, &ignored)
	}
	shown := p.body[:]
	if !isDone {
		shown = nil
	}
	return s.db.Quick.One(ctx, `UPDATE slack_messages SET posted = $2, shown = $3, due_at = $4 WHERE approval = $1 RETURNING true`,
		[]any{p.Approval.Approval.Id, p.Posted, shown, retry}, &ignored)
}
