package store

import (
	"context"
	"encoding/hex"
	"strconv"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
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
	summary := sess.state.Summary()
	if summary == nil {
		return nil, ErrNotFound
	}
	if summary.Totals.GetEndState() != v1.EndState_END_STATE_ERASED {
		return summary, nil
	}
	summary.SessionId = id
	return summary, s.recount(ctx, summary)
}

// recount gives an erased session the times and the counts of verdicts that its records still show.
func (s *Store) recount(ctx context.Context, erased *v1.Session) error {
	var first, last *uuid.UUID
	totals := proto.CloneOf(erased.Totals)
	err := s.db.Slow.One(ctx, `SELECT min(id::text)::uuid, max(id::text)::uuid, count(*) FILTER (WHERE kind = $3 AND verdict = $4), count(*) FILTER (WHERE kind = $3 AND verdict = $5)
			FROM records WHERE session = $1 AND agent = $2 AND NOT test AND erasure IS NOT NULL`,
		[]any{s.db.SessionHash(erased.SessionId), postgres.Column(erased.Agent), audit.Decision, int32(v1.Verdict_VERDICT_ALLOW), int32(v1.Verdict_VERDICT_DENY)},
		&first, &last, &totals.ToolCalls, &totals.Denials)
	if err == nil && first != nil {
		erased.StartTime, erased.ActiveTime, erased.Totals = timestamppb.New(audit.TimeOf(*first)), timestamppb.New(audit.TimeOf(*last)), totals
	}
	return err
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
	var log, last, identityBody, entryBody, activeBody []byte
	var version, activeVersion int32
	size, abandoned := 0, strconv.Itoa(int(v1.EndState_END_STATE_ABANDONED))
	err = s.db.Slow.Each(ctx, `SELECT s.log, s.body, e.version, e.body, coalesce(active.version, 0), active.body
			FROM (SELECT * FROM sessions`+w.String()+`ORDER BY started_at DESC, log DESC LIMIT `+strconv.Itoa(most+1)+`) AS s
			CROSS JOIN LATERAL (SELECT version, body FROM session_log WHERE log = s.log AND live ORDER BY version DESC LIMIT 1) AS e
			LEFT JOIN LATERAL (SELECT version, body FROM session_log WHERE s.end_state = `+abandoned+` AND log = s.log AND live AND version < e.version
				ORDER BY version DESC LIMIT 1) AS active ON true
			ORDER BY s.started_at DESC, s.log DESC`,
		w.Args(), []any{&log, &identityBody, &version, &entryBody, &activeVersion, &activeBody}, func() error {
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
			active := entry
			if err == nil && activeBody != nil {
				active, err = s.db.OpenEntry(log, activeVersion, activeBody)
			}
			found = append(found, session.Outline(&identity, entry.Totals, entry.Time.AsTime(), active.Time.AsTime()))
			last = log
			return err
		})
	return found, next, err
}
