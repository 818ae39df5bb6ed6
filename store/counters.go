package store

import (
	"context"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/interlock-pdp/interlock/audit"
	"github.com/interlock-pdp/interlock/session"
)

// Usage reads the counter of a windowed claim.
func (s *Store) Usage(ctx context.Context, c session.Claim, now time.Time) (u session.Usage, err error) {
	var spent string
	var frees *time.Time // the spend whose lapse makes room
	err = s.quick.one(ctx, `SELECT spent::text, CASE WHEN spent + $3::numeric > $4::numeric AND $3::numeric <= $4::numeric THEN (
				SELECT at FROM (SELECT at, sum(amount) OVER (ORDER BY at, audit_id) AS lapsed FROM spends WHERE counter = $1 AND at > $2) AS s
				WHERE lapsed >= spent + $3::numeric - $4::numeric LIMIT 1) END
			FROM coalesce((SELECT spent_after(c, $2) FROM counters c WHERE counter = $1), 0) AS spent`,
		[]any{s.counterHash(c.Counter), now.Add(-c.Window), session.Plain(c.Amount), session.Plain(c.Max)}, &spent, &frees)
	if err != nil {
		return u, err
	}
	if frees != nil {
		u.RoomAt = frees.Add(c.Window)
	}
	u.Spent, _, err = apd.NewFromString(spent)
	return u, err
}

func (s *Store) counterHash(counter []byte) []byte { return s.hash("counter", string(counter)) }

func (s *Store) spendRows(w Write) (rows []spendRow) {
	now := audit.TimeOf(w.ID)
	for _, c := range w.Claims {
		row := spendRow{Counter: s.counterHash(c.Counter), At: now, AuditID: w.ID.String(), Amount: session.Plain(c.Amount), Cutoff: now.Add(-c.Window).Truncate(time.Microsecond)}
		if !c.Waived {
			row.Ceiling = session.Plain(c.Max)
		}
		rows = append(rows, row)
	}
	if w.Change == nil {
		return rows
	}
	for _, c := range w.Change.Refunded.Charges {
		if c.Windowed {
			rows = append(rows, spendRow{Counter: s.counterHash(c.Counter), At: audit.TimeOf(w.Subject), AuditID: w.Subject.String(), Amount: c.Amount})
		}
	}
	return rows
}
