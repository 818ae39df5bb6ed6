package server

import (
	"context"
	"errors"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/store"
)

// explain returns nil if the decision was erased, or a revision that decided no longer loads.
func (s *Server) explain(ctx context.Context, d *v1.Decision) (*v1.Explanation, error) {
	if d.Erased {
		return nil, nil
	}
	agent, err := s.decider(ctx, d)
	if agent == nil {
		return nil, err
	}
	return agent.Explain(d), nil
}

// decider returns what governed a decision, or nil if that no longer loads.
func (s *Server) decider(ctx context.Context, d *v1.Decision) (*engine.Agent, error) {
	a := &engine.Agent{Limits: s.catalog.limits, Key: s.catalog.key, OwnRevision: d.Response.PolicyRevision, SharedRevision: d.SharedPolicyRevision}
	var err error
	if a.Own, err = s.compiledAt(ctx, d.History.Agent, a.OwnRevision); err == nil {
		a.Shared, err = s.compiledAt(ctx, engine.Everyone, a.SharedRevision)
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
func (s *Server) compiledAt(ctx context.Context, agent string, revision int32) (compiled *engine.Policy, err error) {
	if revision == 0 {
		return nil, nil
	}
	if current := callerOf(ctx).snapshot.policies[agent]; current != nil && current.change.Revision == revision {
		compiled, err = current.compiled()
	} else if stored, unread := s.store.Revision(ctx, agent, revision); unread != nil {
		return nil, unread
	} else {
		compiled, err = compileStored(stored.Policy, nil)
	}
	if err != nil {
		return nil, store.ErrDamaged
	}
	return compiled, nil
}
