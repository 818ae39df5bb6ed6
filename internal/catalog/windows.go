package catalog

import (
	"context"
	"time"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/session"
)

// A limit that is given a window starts with what open sessions have spent. That is carried over
// before the revision is stored, so that the window is never empty, and again once every replica
// has the revision. A request that began before that and commits later carries its own.

// fillWindows takes the policy of a new revision, and what becomes of its counters.
func (c *Catalog) fillWindows(ctx context.Context, p *engine.Policy, next engine.Succession) error {
	if next.NewWindow == 0 {
		return nil
	}
	agents, shared := []string{p.Source.Agent}, p.Source.Agent == engine.Everyone
	if shared {
		agents = nil
	}
	counters := engine.InUse(next.Counters)
	return c.store.CarrySpends(ctx, agents, time.Now().Add(-next.NewWindow), func(who *v1.SessionHistory, charge *storagev1.Charge) []session.Claim {
		if charge.Shared != shared {
			return nil
		}
		return p.WindowsOf(counters, who, charge)
	})
}

// fillWindowsAgain goes on if the caller leaves, since the revision is in force.
func (c *Catalog) fillWindowsAgain(ctx context.Context, withNewWindows map[*engine.Policy]engine.Succession) {
	if len(withNewWindows) == 0 {
		return
	}
	time.Sleep(MaxAge + PollInterval)
	for p, next := range withNewWindows {
		if err := c.fillWindows(context.WithoutCancel(ctx), p, next); err != nil {
			c.log.Error("a limit's new window may lack the calls of the last seconds before it", "agent", p.Source.Agent, "error", err)
		}
	}
}

// LateClaims returns the claims of each charge whose limit has been given a window since a request began.
func (c *Catalog) LateClaims(began *Snapshot, who *v1.SessionHistory, charges []*storagev1.Charge) (claims []session.Claim) {
	latest := c.latest.Load()
	for _, charge := range charges {
		owner := who.Agent
		if charge.Shared {
			owner = engine.Everyone
		}
		live := latest.policies[owner]
		if charge.Windowed || live == nil || live == began.policies[owner] {
			continue
		}
		if p, err := live.compiled(); err == nil {
			claims = append(claims, p.WindowsOf(live.counters, who, charge)...)
		}
	}
	return claims
}
