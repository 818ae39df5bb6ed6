package store

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// Usage reads the counter of a windowed claim.
func (s *Store) Usage(ctx context.Context, c session.Claim, now time.Time) (u session.Usage, err error) {
	var spent string
	var frees *time.Time // the spend whose lapse makes room
	err = s.db.Quick.One(ctx, `SELECT spent::text, CASE WHEN spent + $3::numeric > $4::numeric AND $3::numeric <= $4::numeric
				THEN lapse_freeing($5::bytea[] || $1::bytea, $2, spent + $3::numeric - $4::numeric) END
			FROM (SELECT coalesce((SELECT spent_after(c, $2) FROM counters c WHERE counter = $1), 0) + coalesce(spent_earlier($5, $2), 0) AS spent OFFSET 0) AS counted`,
		[]any{s.counterHash(c.Counter), now.Add(-c.Window), session.Plain(c.Amount), session.Plain(c.Max), s.earlierHashes(c)}, &spent, &frees)
	if err != nil {
		return u, err
	}
	if frees != nil {
		u.RoomAt = frees.Add(c.Window)
	}
	u.Spent, _, err = apd.NewFromString(spent)
	return u, err
}

func (s *Store) counterHash(counter []byte) []byte { return s.db.Hash("counter", string(counter)) }

func (s *Store) earlierHashes(c session.Claim) (hashes [][]byte) {
	for _, counter := range c.Earlier {
		hashes = append(hashes, s.counterHash(counter))
	}
	return hashes
}

func (s *Store) spendRows(w Write) (rows []spendRow) {
	now := audit.TimeOf(w.ID)
	for _, c := range w.Claims {
		row := spendRow{Counter: s.counterHash(c.Counter), At: now, AuditID: w.ID.String(), Amount: session.Plain(c.Amount), Cutoff: now.Add(-c.Window).Truncate(time.Microsecond)}
		if !c.Waived {
			row.Ceiling = session.Plain(c.Max)
		}
		for _, hash := range s.earlierHashes(c) {
			row.Earlier = append(row.Earlier, hash)
		}
		rows = append(rows, row)
	}
	if w.Change == nil {
		return rows
	}
	for _, call := range w.Change.Refunded {
		for _, c := range call.Charges { // One that had no window may have been carried into one since.
			rows = append(rows, s.spendOf(call, c.Counter, c.Amount))
		}
	}
	return rows
}

func (s *Store) spendOf(call session.Call, counter []byte, amount string) spendRow {
	return spendRow{Counter: s.counterHash(counter), At: call.Time, AuditID: call.AuditID, Amount: amount}
}

// A Carrier returns what a charge that one session made adds to windows.
type Carrier func(who *v1.SessionHistory, c *storagev1.Charge) []session.Claim

// CarrySpends adds to counters with a window what the open sessions of these agents, or of all,
// spent before there was one, and after since. Carrying a charge twice changes nothing.
func (s *Store) CarrySpends(ctx context.Context, agents []string, since time.Time, carry Carrier) error {
	for after := []byte{}; ; {
		logs, err := s.openSessions(ctx, agents, since, after)
		if err != nil || len(logs) == 0 {
			return err
		}
		var rows []spendRow
		for _, log := range logs {
			sess := s.copyForSearch(log)
			if err := sess.Sync(ctx); err != nil && !errors.Is(err, ErrDamaged) { // A damaged one must not hold up a change.
				return err
			}
			rows = append(rows, s.carried(sess.state, since, carry)...)
		}
		for some := range slices.Chunk(rows, scanPage) { // Decisions wait for the counters that it locks.
			if err := s.db.Slow.One(ctx, `SELECT carry_spends($1)`, []any{asJSON(some)}, new(bool)); err != nil {
				return err
			}
		}
		after = logs[len(logs)-1]
	}
}

func (s *Store) carried(state *session.State, since time.Time, carry Carrier) (rows []spendRow) {
	id := state.Identity
	who := &v1.SessionHistory{Agent: id.GetAgent(), SessionId: id.GetSessionId(), Principal: id.GetPrincipal(), Route: id.GetRoute()}
	for _, call := range state.Standing() {
		for _, c := range call.Charges {
			if c.Windowed || !call.Time.After(since) {
				continue
			}
			for _, claim := range carry(who, c) {
				rows = append(rows, s.spendOf(call, claim.Counter, c.Amount))
			}
		}
	}
	return rows
}

// openSessions returns a page of the logs of sessions that can go on, and may have been used since a time.
func (s *Store) openSessions(ctx context.Context, agents []string, since time.Time, after []byte) (logs [][]byte, err error) {
	var w postgres.Where
	w.Agents(agents)
	w.And("log > ? AND end_state IN (0, ?)", after, int16(v1.EndState_END_STATE_ABANDONED))
	w.And("(SELECT used_at FROM session_log l WHERE l.log = sessions.log ORDER BY version DESC LIMIT 1) > ?", since.Add(-tables.KeepInterval))
	var log []byte
	err = s.db.Slow.Each(ctx, `SELECT log FROM sessions`+w.String()+`ORDER BY log LIMIT `+strconv.Itoa(scanPage), w.Args(), []any{&log}, func() error {
		logs = append(logs, log)
		return nil
	})
	return logs, err
}

// UnseenSpends returns, oldest first, what a counter took in a period from calls that a scan of
// these agents, or of all, cannot play: those of other agents, and those that were erased or pruned.
func (s *Store) UnseenSpends(ctx context.Context, counter []byte, agents []string, from, to time.Time) (found []session.Spend, err error) {
	var seen postgres.Where
	seen.Agents(agents)
	seen.And("id = spends.audit_id AND erasure IS NULL")
	sql := `SELECT at, amount::text FROM spends WHERE NOT EXISTS (SELECT FROM records` + seen.String() + `)
		AND counter = ` + seen.Param(s.counterHash(counter)) + ` AND at > ` + seen.Param(from) + ` AND at < ` + seen.Param(to) + ` ORDER BY at`
	var at time.Time
	var text string
	err = s.db.Slow.Each(ctx, sql, seen.Args(), []any{&at, &text}, func() error {
		amount, _, err := apd.NewFromString(text)
		found = append(found, session.Spend{Time: at, Amount: amount})
		return err
	})
	return found, err
}
