package store

import (
	"context"
	"encoding/hex"
	"strconv"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

func identityPlace(log []byte) []byte { return digest.Append(nil, "identity", string(log)) }

func (s *Store) principalHash(id string) []byte { return s.hash("principal", id) }

// Summary describes one session in full. It does not hold up that session's calls.
func (s *Store) Summary(ctx context.Context, agent, id string) (*v1.Session, error) {
	sess := newSession(s, s.logHash(agent, id))
	if err := sess.sync(ctx, s.slow); err != nil {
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
	var w where
	w.agents(agents)
	w.and(f.PrincipalId != "", "principal = ?", s.principalHash(f.PrincipalId))
	w.and(f.Route != "", "route = ?", column(f.Route))
	w.and(f.EndState != nil, "end_state = ?::integer", int32(f.GetEndState()))
	w.and(f.StartTime != nil, "started_at >= ?", f.StartTime.AsTime())
	w.and(f.EndTime != nil, "started_at < ?", f.EndTime.AsTime())
	after, _ := hex.DecodeString(p.After)
	w.and(p.After != "", "(started_at, log) < (SELECT started_at, log FROM sessions WHERE log = ?)", after)

	var log, last, identityBody, entryBody []byte
	var version int32
	size := 0
	err = s.slow.each(ctx, `SELECT s.log, s.body, e.version, e.body
			FROM (SELECT * FROM sessions`+w.String()+`ORDER BY started_at DESC, log DESC LIMIT `+strconv.Itoa(p.Size+1)+`) AS s,
			LATERAL (SELECT version, body FROM session_log WHERE log = s.log AND live ORDER BY version DESC LIMIT 1) AS e
			ORDER BY s.started_at DESC, s.log DESC`,
		w.args(), []any{&log, &identityBody, &version, &entryBody}, func() error {
			if size += len(identityBody); len(found) == p.Size || size > PageBytes && last != nil {
				next = hex.EncodeToString(last)
				return nil
			}
			var identity storagev1.Identity
			var entry storagev1.SessionEntry
			if err := s.open(identityBody, identityPlace(log), &identity); err != nil {
				return err
			}
			err := s.open(entryBody, entryPlace(log, version), &entry)
			found, last = append(found, session.Outline(&identity, entry.Totals, entry.Time.AsTime())), log
			return err
		})
	return found, next, err
}
