package store

import (
	"context"
	"encoding/hex"
	"strconv"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

// Summary describes one session in full. It does not hold up that session's calls.
func (s *Store) Summary(ctx context.Context, agent, id string) (*v1.Session, error) {
	sess := s.copyForSearch(s.db.LogHash(agent, id))
	if err := sess.Sync(ctx); err != nil {
		return nil, err
	}
	if summary := sess.state.Summary(); summary != nil {
		summary.SessionId = id // An erased session does not have it.
		return summary, nil
	}
	return nil, ErrNotFound
}

// Sessions outlines the sessions of these agents, or of all, newest first. It ignores the filter's
// own agent and paging.
func (s *Store) Sessions(ctx context.Context, agents []string, f *v1.ListSessionsRequest, p Page) (found []*v1.Session, next string, err error) {
	var w postgres.Where
	w.Agents(agents)
	w.AndIf(f.PrincipalId != "", "principal = ?", s.db.PrincipalHash(f.PrincipalId))
	w.AndIf(f.Route != "", "route = ?", postgres.Column(f.Route))
	w.AndIf(f.EndState != nil, "end_state = ?::integer", int32(f.GetEndState()))
	w.AndIf(f.StartTime != nil, "started_at >= ?", f.StartTime.AsTime())
	w.AndIf(f.EndTime != nil, "started_at < ?", f.EndTime.AsTime())
	after, _ := hex.DecodeString(p.After)
	w.AndIf(p.After != "", "(started_at, log) < (SELECT started_at, log FROM sessions WHERE log = ?)", after)
	return s.outlines(ctx, &w, p.Size, true)
}

// outlines returns at most some sessions, newest first. A page also ends once it is large.
func (s *Store) outlines(ctx context.Context, w *postgres.Where, most int, isPage bool) (found []*v1.Session, next string, err error) {
	var log, last, identityBody, entryBody []byte
	var version int32
	size := 0
	err = s.db.Slow.Each(ctx, `SELECT s.log, s.body, e.Version, e.Body
			FROM (SELECT * FROM sessions`+w.String()+`ORDER BY started_at DESC, log DESC LIMIT `+strconv.Itoa(most+1)+`) AS s,
			LATERAL (SELECT version, body FROM session_log WHERE log = s.log AND live ORDER BY version DESC LIMIT 1) AS e
			ORDER BY s.started_at DESC, s.log DESC`,
		w.Args(), []any{&log, &identityBody, &version, &entryBody}, func() error {
			size += len(identityBody)
			if len(found) == most || isPage && size > PageBytes && last != nil {
				next = hex.EncodeToString(last)
				return nil
			}
			var identity storagev1.Identity
			if err := s.db.Unseal(identityBody, tables.IdentityPlace(log), &identity); err != nil {
				return err
			}
			entry, err := s.db.OpenEntry(log, version, entryBody)
			found = append(found, session.Outline(&identity, entry.Totals, entry.Time.AsTime()))
			last = log
			return err
		})
	return found, next, err
}
