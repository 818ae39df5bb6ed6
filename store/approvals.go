package store

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/uuid"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// Approval returns one approval. Like all here, its status is as of now.
func (s *Store) Approval(ctx context.Context, id string, now time.Time) (*storagev1.Approval, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, ErrNotFound
	}
	found, err := s.db.Approvals(ctx, s.db.Quick, now, `SELECT id::text, body FROM approvals WHERE id = $1`, parsed)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, ErrNotFound
	}
	return found[0], nil
}

// Approvals lists the approvals of these agents, or of all, newest first or by expiry. After is from ApprovalCursor.
func (s *Store) Approvals(ctx context.Context, agents []string, f *v1.ListApprovalsRequest, now time.Time, p Page) ([]*storagev1.Approval, error) {
	var w postgres.Where
	w.Agents(agents)
	w.AndIf(f.SessionId != "", "session = ?", s.db.SessionHash(f.SessionId))
	w.AndIf(f.Status != 0 && f.Status != session.Expired, "status = ?::integer", int32(f.Status))
	w.AndIf(f.Status == session.Pending || f.Status == session.Approved, "expires_at > ?", now)
	w.AndIf(f.Status == session.Expired, "status = 4 OR status <= 2 AND expires_at <= ?", now)
	var id string
	var expiry int64
	_, _ = fmt.Sscan(p.After, &id, &expiry) // The first page has neither.
	after, err := uuid.Parse(id)
	order := "a.id DESC"
	if f.ByExpiry {
		order = "expires_at, a.id"
		w.AndIf(err == nil, "(expires_at, id) > (?, ?)", time.UnixMicro(expiry), after)
	} else {
		w.AndIf(err == nil, "id < ?", after)
	}
	return s.db.Approvals(ctx, s.db.Slow, now, `SELECT a.id::text, body FROM approvals a`+w.String()+`ORDER BY `+order+` LIMIT `+strconv.Itoa(p.Size), w.Args()...)
}

// ApprovalCursor is where a list goes on after an approval.
func ApprovalCursor(a *v1.Approval) string {
	return fmt.Sprint(a.Id, " ", a.ExpireTime.AsTime().UnixMicro())
}

// Settled returns those of these approvals that are no longer pending.
func (s *Store) Settled(ctx context.Context, ids []string, now time.Time) ([]*storagev1.Approval, error) {
	return s.db.Approvals(ctx, s.db.Quick, now, `SELECT id::text, body FROM approvals WHERE id = ANY ($1::text[]::uuid[]) AND (status <> 1 OR expires_at <= $2)`, ids, now)
}

// Unannounced takes some pending approvals that are due to be announced. Unless Announced is called,
// each is due again on any replica after lease, and a wait that doubles up to five minutes.
func (s *Store) Unannounced(ctx context.Context, now time.Time, lease time.Duration, most int) ([]*storagev1.Approval, error) {
	return s.db.Approvals(ctx, s.db.Quick, now, `UPDATE approvals
			SET announcements = announcements + 1, announce_at = $2::timestamptz + least(2 ^ least(announcements, 9), 300) * interval '1 second'
			WHERE id IN (SELECT id FROM approvals WHERE status = 1 AND expires_at > $1 AND announce_at <= $1 ORDER BY announce_at LIMIT $3 FOR UPDATE SKIP LOCKED)
			RETURNING id::text, body`, now, now.Add(lease), most)
}

// Announced ends the lease on an approval: for good if it was delivered.
func (s *Store) Announced(ctx context.Context, id string, lease time.Duration, delivered bool) error {
	return s.db.Quick.One(ctx, `UPDATE approvals SET announce_at = CASE WHEN NOT $3 THEN announce_at - $2::interval END WHERE id = $1 RETURNING true`,
		[]any{id, lease, delivered}, new(bool))
}
