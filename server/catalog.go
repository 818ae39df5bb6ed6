package server

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/proto"

	"github.com/interlock-pdp/interlock/engine"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/policy"
	"github.com/interlock-pdp/interlock/store"
)

const (
	pollInterval = 200 * time.Millisecond
	// maxAge is the age past which no request is answered from a snapshot.
	maxAge = time.Second
)

// A snapshot has every change to policies and keys that was made before it was checked.
type snapshot struct {
	checked  time.Time
	version  int64
	policies map[string]*livePolicy
	keys     map[store.KeyHash]*v1.Key
}

type livePolicy struct {
	change *v1.Revision
	*engine.Policy
	// broken says why Policy is nil: it was stored by a later version, or is damaged.
	broken error
}

// A catalog keeps the latest snapshot. It compiles aside, and swaps one pointer.
type catalog struct {
	store  *store.Store
	log    *slog.Logger
	limits engine.Limits
	key    feedback.Key

	latest  atomic.Pointer[snapshot]
	loading singleflight.Group
	failing bool
}

func newCatalog(c Config) *catalog {
	cat := &catalog{store: c.Store, log: c.Log, limits: c.Limits.Limits, key: c.Store.FeedbackKey()}
	cat.latest.Store(&snapshot{version: -1})
	return cat
}

func (c *catalog) current(ctx context.Context) (*snapshot, error) {
	return c.since(ctx, time.Now().Add(-maxAge))
}

// since returns a snapshot that was checked no earlier than t.
func (c *catalog) since(ctx context.Context, t time.Time) (*snapshot, error) {
	for {
		if s := c.latest.Load(); !s.checked.Before(t) {
			return s, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-c.loading.DoChan("", c.refresh):
			if result.Err != nil {
				return nil, result.Err
			}
		}
	}
}

func (c *catalog) refresh() (any, error) {
	next := *c.latest.Load()
	next.checked = time.Now()
	err := c.update(context.Background(), &next)
	switch {
	case err != nil && !c.failing:
		c.log.Error("no call is allowed until policies can be read again", "error", err)
	case err == nil && c.failing:
		c.log.Info("policies can be read again")
	}
	if c.failing = err != nil; err == nil {
		c.latest.Store(&next)
	}
	return nil, err
}

func (c *catalog) update(ctx context.Context, s *snapshot) error {
	version, err := c.store.ConfigVersion(ctx)
	if err != nil || version == s.version {
		return err
	}
	if s.keys, err = c.store.ValidKeys(ctx); err != nil {
		return err
	}
	changes, err := c.store.Policies(ctx, nil, store.Page{})
	if err != nil {
		return err
	}
	policies := make(map[string]*livePolicy, len(changes))
	for _, change := range changes {
		p := s.policies[change.Agent]
		if p == nil || !proto.Equal(p.change, change) {
			if p, err = c.compile(ctx, change); err != nil {
				return err
			}
		}
		policies[change.Agent] = p
	}
	s.version, s.policies = version, policies
	return nil
}

func (c *catalog) compile(ctx context.Context, change *v1.Revision) (*livePolicy, error) {
	r, err := c.store.Revision(ctx, change.Agent, change.Revision)
	if err != nil {
		return nil, err
	}
	compiled, problems := engine.Compile(r.Policy, engine.AnyPolicy)
	p := &livePolicy{change: change, Policy: compiled}
	for _, problem := range problems {
		if !problem.Warning {
			p.broken = errBrokenPolicy(fmt.Sprintf("revision %d of the policy of %q does not load on this server: %s", change.Revision, change.Agent, policy.Describe(problem)))
			c.log.Error("a stored policy does not load, so its calls fail", "agent", change.Agent, "revision", change.Revision, "problem", policy.Describe(problem))
			break
		}
	}
	return p, nil
}

// agent returns what governs an agent's calls. An unknown agent has no policy of its own.
func (c *catalog) agent(s *snapshot, name string) (engine.Agent, error) {
	a := engine.Agent{Limits: c.limits, Key: c.key}
	if p := s.policies[engine.Everyone]; p != nil {
		if a.Shared, a.SharedRevision = p.Policy, p.change.Revision; p.broken != nil {
			return a, p.broken
		}
	}
	if p := s.policies[name]; p != nil && name != engine.Everyone {
		a.Own, a.OwnRevision = p.Policy, p.change.Revision
		return a, p.broken
	}
	return a, nil
}
