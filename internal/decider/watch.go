package decider

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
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
func (d *Decider) noteHit(hit budgetHit) {
	select {
	case d.hits <- hit:
	default:
	}
}

// CountHits counts budget hits until ctx ends. It does so in Postgres, since a principal's sessions are spread over the replicas.
func (d *Decider) CountHits(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case hit := <-d.hits:
			if n, err := d.Store.AddBudgetHit(ctx, hit.agent, hit.sessionID, hit.principal, d.Watch.RepeatWindow); err == nil && n >= d.Watch.RepeatHits {
				d.Telemetry.RepeatedHit(hit.agent)
				d.Log.Warn("a principal keeps going over budgets", "agent", hit.agent, "principal", hit.principal, "sessions", n, "session_id", hit.sessionID)
			}
		}
	}
}

// CloseSilent ends the sessions that have been silent for too long. Replicas may all try: one commit wins.
func (d *Decider) CloseSilent(ctx context.Context) {
	for ctx.Err() == nil {
		since := time.Now().Add(-d.Watch.Idle)
		silent, more, err := d.Store.SilentSessions(ctx, since)
		var closing errgroup.Group
		closing.SetLimit(8)
		for _, id := range silent {
			closing.Go(func() error { return d.abandon(ctx, id, since) })
		}
		err = errors.Join(err, closing.Wait())
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			d.Log.Error("a silent session could not be closed", "error", err)
		}
		if err != nil || !more {
			return
		}
	}
}

func (d *Decider) abandon(ctx context.Context, id *storagev1.Identity, since time.Time) error {
	name := session.NameOf(id)
	return d.change(ctx, Caller{}, name, located(name), func(t *engine.Task, now time.Time) (*store.Write, error) {
		change := t.Abandon(since, now)
		if change == nil {
			return nil, nil
		}
		end := &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_ABANDONED}}
		report := &v1.ReportRequest{Agent: id.Agent, SessionId: id.SessionId, Report: end}
		return &store.Write{Change: change, Event: &storagev1.EventRecord{Event: &storagev1.EventRecord_Report{Report: report}}}, nil
	})
}
