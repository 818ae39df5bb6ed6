package server

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/interlock-pdp/interlock/engine"
	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/session"
)

// A limit that is given a window starts with what open sessions have spent. That is carried over
// before the revision is stored, so that the window is never empty, and again once every replica
// has the revision. A request that began before that and commits later carries its own.

// fillWindows takes the new windows of an agent's policy, by their counters' names.
func (s *Server) fillWindows(ctx context.Context, agent string, windows map[string]time.Duration) error {
	if len(windows) == 0 {
		return nil
	}
	agents, shared := []string{agent}, agent == engine.Everyone
	if shared {
		agents = nil
	}
	since := time.Now().Add(-slices.Max(slices.Collect(maps.Values(windows))))
	return s.store.CarrySpends(ctx, agents, since, func(c *storagev1.Charge) bool {
		return c.Shared == shared && windows[session.CounterName(c)] > 0
	})
}

// fillWindowsAgain goes on if the caller leaves, since the revision is in force.
func (s *Server) fillWindowsAgain(ctx context.Context, agent string, windows map[string]time.Duration) {
	if len(windows) == 0 {
		return
	}
	time.Sleep(maxAge + pollInterval)
	if err := s.fillWindows(context.WithoutCancel(ctx), agent, windows); err != nil {
		s.log.Error("a limit's new window may lack the calls of the last seconds before it", "agent", agent, "error", err)
	}
}

// lateClaims returns a claim for each charge whose limit has been given a window since a request began.
func (c *catalog) lateClaims(began *snapshot, agent string, charges []*storagev1.Charge) (claims []session.Claim) {
	latest := c.latest.Load()
	for _, charge := range charges {
		owner := agent
		if charge.Shared {
			owner = engine.Everyone
		}
		p := latest.policies[owner]
		if charge.Windowed || p == nil || p == began.policies[owner] {
			continue
		}
		for _, counter := range p.counters.Counters {
			if window := counter.Limit.GetLimit().GetWindow(); window != nil && counter.Name == session.CounterName(charge) {
				claims = append(claims, session.ClaimOf(charge, window.AsDuration()))
			}
		}
	}
	return claims
}
