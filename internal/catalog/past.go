package catalog

import (
	"context"
	"errors"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/store"
)

// AgentOf returns what governed a stored decision, or nil if that no longer loads.
func (c *Catalog) AgentOf(ctx context.Context, d *v1.Decision) (*engine.Agent, error) {
	latest := c.Latest()
	a := &engine.Agent{Limits: latest.limits, Key: latest.feedbackKey, OwnRevision: d.Response.PolicyRevision, SharedRevision: d.SharedPolicyRevision}
	var err error
	a.Own, a.OwnCounters, err = c.compiledAt(ctx, d.History.Agent, a.OwnRevision)
	if err == nil {
		a.Shared, a.SharedCounters, err = c.compiledAt(ctx, engine.Everyone, a.SharedRevision)
	}
	switch {
	case errors.Is(err, store.ErrDamaged):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return a, nil
}

// compiledAt returns nil for revision 0, and store.ErrDamaged for one that does not load.
func (c *Catalog) compiledAt(ctx context.Context, agent string, revision int32) (*engine.Policy, engine.Counters, error) {
	if revision == 0 {
		return nil, nil, nil
	}
	if live := c.Latest().policies[agent]; live != nil && live.change.Revision == revision {
		p, err := orDamaged(live.compiled())
		return p, live.counters, err
	}
	stored, err := c.store.Revision(ctx, agent, revision)
	if err != nil {
		return nil, nil, err
	}
	p, err := orDamaged(compileStored(stored.Policy, nil))
	return p, engine.InUse(stored.Counters), err
}

func orDamaged(p *engine.Policy, err error) (*engine.Policy, error) {
	if err != nil {
		return nil, store.ErrDamaged
	}
	return p, nil
}
