package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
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
	vet func(current *v1.Policy, d Draft) ([]*v1.Problem, error)
	// validateOnly stops short of storing it.
	validateOnly bool
}

// Revise makes a change unless it changes nothing. Either way the result is live here on return.
func (c *Catalog) Revise(ctx context.Context, r Revision) (*v1.ApplyPolicyResponse, error) {
	for {
		reply, err := c.reviseOnce(ctx, r)
		if !errors.Is(err, store.ErrStale) {
			return reply, err
		}
	}
}

// reviseOnce returns store.ErrStale if another change came first.
func (c *Catalog) reviseOnce(ctx context.Context, r Revision) (*v1.ApplyPolicyResponse, error) {
	head, err := c.Head(ctx, r.Agent)
	if err != nil {
		return nil, err
	}
	latest := head.Change.Revision
	if e := r.Expected; e != nil && *e != latest && (*e != 0 || head.Policy != nil) {
		return nil, refusal.New(codes.Aborted, "STALE_REVISION", fmt.Sprintf("expected_revision is %d, but the policy of %q is at revision %d", *e, r.Agent, latest))
	}
	d, err := r.Edit(proto.CloneOf(head.Policy))
	if err != nil {
		return nil, err
	}
	reply := &v1.ApplyPolicyResponse{Agent: r.Agent, Revision: latest, Changed: !proto.Equal(d.source(), head.Policy), Warnings: d.Warnings}
	if r.vet == nil {
		r.vet = func(_ *v1.Policy, d Draft) ([]*v1.Problem, error) { return c.nameFailingTests(ctx, d) }
	}
	if reply.Changed {
		warnings, err := r.vet(head.Policy, d)
		if err != nil {
			return nil, err
		}
		reply.Warnings = slices.Concat(reply.Warnings, warnings)
	}
	if !reply.Changed || r.validateOnly {
		c.Refresh(ctx)
		return reply, nil
	}
	reply.Revision++
	return reply, c.addRevision(ctx, head, d, &v1.Revision{Agent: r.Agent, Revision: reply.Revision, KeyId: r.KeyID, Summary: r.Summary})
}

// Head returns an agent's latest revision. It has no policy if there is none, or that is damaged.
func (c *Catalog) Head(ctx context.Context, agent string) (store.Revision, error) {
	head, err := c.store.Revision(ctx, agent, 0)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrDamaged) {
		return head, nil
	}
	return head, err
}

func (c *Catalog) addRevision(ctx context.Context, head store.Revision, d Draft, change *v1.Revision) error {
	next := d.Succeed(engine.CountersOf(head.Policy, head.Counters), change.Revision)
	if err := c.fillWindows(ctx, d.Policy, next); err != nil {
		return err
	}
	c.offered.Store(d.Policy)
	if err := c.store.AddRevision(ctx, store.Revision{Change: change, Policy: d.source(), Source: d.Text, Counters: next.Counters, Fences: engine.NamesPeople(d.source())}); err != nil {
		return err
	}
	c.log.Info("policy changed", "agent", change.Agent, "revision", change.Revision, "change", change.Summary, "key_id", change.KeyId)
	c.Refresh(ctx)
	c.fillWindowsAgain(ctx, d.Policy, next)
	return nil
}

// failingTests returns a problem for each test of a draft that fails beside shared, or if that is
// nil beside the "*" policy in force.
func (c *Catalog) failingTests(ctx context.Context, d Draft, shared *engine.Policy) ([]*v1.Problem, error) {
	if len(d.source().GetTests()) == 0 {
		return nil, nil
	}
	current, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	if shared == nil {
		others, _ := current.Agent(engine.Everyone) // One that does not load must not hold up other changes.
		shared = others.Shared
	}
	problems := dryrun.FailingTests(ctx, d.Policy, shared, current.Policy, c.limits, time.Now())
	for i := 0; d.Doc != nil && i < len(problems); i++ {
		d.Doc.Locate(problems[i], 0)
	}
	return problems, ctx.Err()
}

// nameFailingTests vets a change that an incident may need, and that therefore goes through.
func (c *Catalog) nameFailingTests(ctx context.Context, d Draft) ([]*v1.Problem, error) {
	problems, err := c.failingTests(ctx, d, nil)
	for _, p := range problems {
		p.Warning = true
	}
	return problems, err
}
