package server

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// Watch says what the server makes of sessions over time.
type Watch struct {
	// Idle is the silence after which a session is closed as abandoned. With 0 none is.
	Idle time.Duration
	// A budget hit is repeated if its principal has had RepeatHits, in as many sessions of the agent, within RepeatWindow.
	RepeatHits   int
	RepeatWindow time.Duration
}

// DefaultWatch applies unless the operator sets another.
var DefaultWatch = Watch{Idle: 30 * time.Minute, RepeatHits: 3, RepeatWindow: time.Hour}

type budgetHit struct{ agent, sessionID, principal string }

// noteHit drops the hit if too many are waiting, by when the alerts have long had enough.
func (s *Server) noteHit(hit budgetHit) {
	select {
	case s.hits <- hit:
	default:
	}
}

// countHits counts in Postgres, since a principal's sessions are spread over the replicas.
func (s *Server) countHits(ctx context.Context) {
	for watch := s.config.Watch; ; {
		select {
		case <-ctx.Done():
			return
		case hit := <-s.hits:
			if n, err := s.store.AddBudgetHit(ctx, hit.agent, hit.sessionID, hit.principal, watch.RepeatWindow); err == nil && n >= watch.RepeatHits {
				s.telemetry.RepeatedHit(hit.agent)
				s.log.Warn("a principal keeps going over budgets", "agent", hit.agent, "principal", hit.principal, "sessions", n, "session_id", hit.sessionID)
			}
		}
	}
}

// closeSilent ends the sessions that have been silent for too long. Replicas may all try: one commit wins.
func (s *Server) closeSilent(ctx context.Context) {
	for ctx.Err() == nil {
		since := time.Now().Add(-s.config.Watch.Idle)
		silent, more, err := s.store.SilentSessions(ctx, since)
		var closing errgroup.Group
		closing.SetLimit(8)
		for _, id := range silent {
			closing.Go(func() error { return s.abandon(ctx, id, since) })
		}
		if err = errors.Join(err, closing.Wait()); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			s.log.Error("a silent session could not be closed", "error", err)
		}
		if err != nil || !more {
			return
		}
	}
}

func (s *Server) abandon(ctx context.Context, id *storagev1.Identity, since time.Time) error {
	_, err := s.changeSession(ctx, id.Agent, id.SessionId, func(w *store.Write, state *session.State, now time.Time) error {
		if w.Change = state.Abandon(since, now); w.Change != nil {
			end := &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_ABANDONED}}
			w.Event = &storagev1.EventRecord{Event: &storagev1.EventRecord_Report{Report: &v1.ReportRequest{Agent: id.Agent, SessionId: id.SessionId, Report: end}}}
		}
		return nil
	})
	return err
}
