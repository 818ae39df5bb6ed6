package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

// A Revision is a change that is asked for.
type Revision struct {
	Agent, KeyID, Summary string
	// Expected, if set, is the revision that the change was made to.
	Expected *int32
	// Edit is given the current policy, which it may change, or nil. It may be called again.
	// A draft with no policy deletes.
	Edit func(current *v1.Policy) (Draft, error)

	// vet, if set, may refuse a draft that differs from the current policy, or return warnings about it.
	// Otherwise the tests that it fails are warnings.
	vet      func(current *v1.Policy, d Draft) ([]*v1.Problem, error)
	fromFile bool
}

// A step is a change that has been vetted.
type step struct {
	Revision
	head  store.Revision
	draft Draft
	reply *v1.ApplyPolicyResponse
}

// Revise makes a change unless it changes nothing. Either way the result is live here on return.
func (c *Catalog) Revise(ctx context.Context, r Revision) (*v1.ApplyPolicyResponse, error) {
	for {
		s, err := c.prepare(ctx, r)
		if err == nil {
			err = c.take(ctx, []step{s})
		}
		if !errors.Is(err, store.ErrStale) {
			return s.reply, err
		}
	}
}

// prepare stores nothing.
func (c *Catalog) prepare(ctx context.Context, r Revision) (s step, err error) {
	s.Revision = r
	if s.head, err = c.Head(ctx, r.Agent); err != nil {
		return s, err
	}
	latest, current := s.head.Change.Revision, s.head.Policy
	if e := r.Expected; e != nil && *e != latest && (*e != 0 || current != nil) {
		return s, refusal.New(codes.Aborted, "STALE_REVISION", fmt.Sprintf("expected_revision is %d, but the policy of %q is at revision %d", *e, r.Agent, latest))
	}
	if s.draft, err = r.Edit(proto.CloneOf(current)); err != nil {
		return s, err
	}
	s.reply = &v1.ApplyPolicyResponse{Agent: r.Agent, Revision: latest, Changed: !proto.Equal(s.draft.source(), current), Warnings: s.draft.Warnings}
	if !s.reply.Changed {
		return s, nil
	}
	if r.vet == nil {
		r.vet = func(_ *v1.Policy, d Draft) ([]*v1.Problem, error) { return c.nameFaults(ctx, d) }
	}
	warnings, err := r.vet(current, s.draft)
	s.reply.Warnings = slices.Concat(s.reply.Warnings, warnings)
	return s, err
}

// Head returns an agent's latest revision. It has no policy if there is none, or that is damaged.
func (c *Catalog) Head(ctx context.Context, agent string) (store.Revision, error) {
	head, err := c.store.Revision(ctx, agent, 0)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		return head, nil
	}
	return head, err
}

// take stores the steps that change anything, all or none. It returns store.ErrStale if another change came first.
func (c *Catalog) take(ctx context.Context, steps []step) error {
	staying := unchanged(steps)
	steps = slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return !s.reply.Changed })
	if len(steps) == 0 {
		c.Refresh(ctx)
		return nil
	}
	var revisions []store.Revision
	successions := map[*engine.Policy]engine.Succession{}
	for _, s := range steps {
		d := s.draft
		change := &v1.Revision{Agent: s.Agent, Revision: s.reply.Revision + 1, KeyId: s.KeyID, Summary: s.Summary}
		next := d.Succeed(engine.CountersOf(s.head.Policy, s.head.Counters), change.Revision)
		if err := c.fillWindows(ctx, d.Policy, next); err != nil {
			return err
		}
		if next.NewWindow > 0 {
			successions[d.Policy] = next
		}
		c.offered.Store(s.Agent, d.Policy)
		defer c.offered.CompareAndDelete(s.Agent, d.Policy)
		revisions = append(revisions, store.Revision{
			Change: change, Policy: d.source(), Source: d.Text, Counters: next.Counters, Fences: engine.NamesPeople(d.source()), FromFile: s.fromFile,
		})
	}
	if err := c.store.AddRevisions(ctx, revisions, staying...); err != nil {
		return err
	}
	for _, s := range steps {
		s.reply.Revision++
		c.log.Info("policy changed", "agent", s.Agent, "revision", s.reply.Revision, "change", s.Summary, "key_id", s.KeyID)
	}
	c.Refresh(ctx)
	c.fillWindowsAgain(ctx, successions)
	return nil
}

// unchanged returns the revisions that some steps leave in force.
func unchanged(steps []step) (revisions []*v1.Revision) {
	for _, s := range steps {
		if !s.reply.Changed {
			revisions = append(revisions, &v1.Revision{Agent: s.Agent, Revision: s.reply.Revision})
		}
	}
	return revisions
}
