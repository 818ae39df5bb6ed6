package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/store"
)

// A revision is a change that is asked for.
type revision struct {
	agent, keyID, summary string
	expected              *int32
	// edit is given the current policy, which it may change, or nil. It may be called again.
	// A draft with no policy deletes.
	edit func(current *v1.Policy) (draft, error)
	// vet, if set, may refuse a draft that differs from the current policy, or return warnings about it.
	vet func(current *v1.Policy, d draft) ([]*v1.Problem, error)
	// validateOnly stops short of storing it.
	validateOnly bool
}

// revise makes a change unless it changes nothing. Either way the result is live here on return.
func (s *Server) revise(ctx context.Context, r revision) (*v1.ApplyPolicyResponse, error) {
	for {
		reply, err := s.reviseOnce(ctx, r)
		if !errors.Is(err, store.ErrStale) {
			return reply, err
		}
	}
}

// reviseOnce returns store.ErrStale if another change came first.
func (s *Server) reviseOnce(ctx context.Context, r revision) (*v1.ApplyPolicyResponse, error) {
	head, err := s.head(ctx, r.agent)
	if err != nil {
		return nil, err
	}
	latest := head.Change.Revision
	if e := r.expected; e != nil && *e != latest && (*e != 0 || head.Policy != nil) {
		return nil, refuse(codes.Aborted, "STALE_REVISION", fmt.Sprintf("expected_revision is %d, but the policy of %q is at revision %d", *e, r.agent, latest))
	}
	d, err := r.edit(proto.CloneOf(head.Policy))
	if err != nil {
		return nil, err
	}
	reply := &v1.ApplyPolicyResponse{Agent: r.agent, Revision: latest, Changed: !proto.Equal(d.source(), head.Policy), Warnings: d.warnings}
	if reply.Changed && r.vet != nil {
		warnings, err := r.vet(head.Policy, d)
		if err != nil {
			return nil, err
		}
		reply.Warnings = slices.Concat(reply.Warnings, warnings)
	}
	if !reply.Changed || r.validateOnly {
		s.refresh(ctx)
		return reply, nil
	}
	reply.Revision++
	return reply, s.addRevision(ctx, head, d, &v1.Revision{Agent: r.agent, Revision: reply.Revision, KeyId: r.keyID, Summary: r.summary})
}

// head returns an agent's latest revision. It has no policy if there is none, or that is damaged.
func (s *Server) head(ctx context.Context, agent string) (store.Revision, error) {
	head, err := s.store.Revision(ctx, agent, 0)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		return head, nil
	}
	return head, err
}

func (s *Server) addRevision(ctx context.Context, head store.Revision, d draft, change *v1.Revision) error {
	next := d.Succeed(engine.CountersOf(head.Policy, head.Counters), change.Revision)
	if err := s.fillWindows(ctx, d.Policy, next); err != nil {
		return err
	}
	s.catalog.offered.Store(d.Policy)
	if err := s.store.AddRevision(ctx, store.Revision{Change: change, Policy: d.source(), Source: d.text, Counters: next.Counters}); err != nil {
		return err
	}
	s.log.Info("policy changed", "agent", change.Agent, "revision", change.Revision, "change", change.Summary, "key_id", change.KeyId)
	s.refresh(ctx)
	s.fillWindowsAgain(ctx, d.Policy, next)
	return nil
}

// refresh makes a stored change live on this replica. Should that fail, the snapshot soon ages out.
func (s *Server) refresh(ctx context.Context) { _, _ = s.catalog.since(ctx, time.Now()) }

// failingTests returns a problem for each test of a draft that fails beside shared, or if that is
// nil beside the "*" policy in force.
func (s *Server) failingTests(ctx context.Context, d draft, shared *engine.Policy) ([]*v1.Problem, error) {
	if len(d.source().GetTests()) == 0 {
		return nil, nil
	}
	if shared == nil {
		current, err := s.catalog.since(ctx, time.Now())
		if err != nil {
			return nil, err
		}
		others, _ := s.catalog.agent(current, engine.Everyone) // One that does not load must not hold up other changes.
		shared = others.Shared
	}
	problems := d.FailingTests(ctx, shared, s.config.Limits.Limits, time.Now())
	for i := 0; d.doc != nil && i < len(problems); i++ {
		d.doc.Locate(problems[i], 0)
	}
	return problems, ctx.Err()
}

// nameFailingTests vets a change that an incident may need, and that therefore goes through.
func (s *Server) nameFailingTests(ctx context.Context) func(*v1.Policy, draft) ([]*v1.Problem, error) {
	return func(_ *v1.Policy, d draft) ([]*v1.Problem, error) {
		problems, err := s.failingTests(ctx, d, nil)
		for _, p := range problems {
			p.Warning = true
		}
		return problems, err
	}
}
