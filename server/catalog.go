package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/policy"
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
	// revisions has the latest of every agent, also of one whose policy was deleted.
	revisions map[string]int32
	keys      map[store.KeyHash]*v1.Key
}

type livePolicy struct {
	change   *v1.Revision
	counters engine.Counters
	// compiled waits for the policy, so that a large one delays only the calls that it governs.
	// It fails for one that was stored by a later version, or is damaged.
	compiled func() (*engine.Policy, error)
}

// A catalog keeps the latest snapshot. It compiles aside, and swaps one pointer.
type catalog struct {
	store  *store.Store
	log    *slog.Logger
	limits engine.Limits
	key    feedback.Key
	// loaded is told of each agent's policy that is read.
	loaded func(*v1.Policy)

	latest  atomic.Pointer[snapshot]
	loading singleflight.Group
	// failure is the error of the latest refresh, if it had one.
	failure atomic.Pointer[error]
	// offered is a policy that this replica is about to store, and need not compile again.
	offered atomic.Pointer[engine.Policy]
}

func newCatalog(c Config) *catalog {
	cat := &catalog{store: c.Store, log: c.Log, limits: c.Limits.Limits, key: c.Store.FeedbackKey()}
	cat.latest.Store(&snapshot{version: -1})
	return cat
}

// current does not wait for a database that is known to be failing: the poll finds when it is back.
func (c *catalog) current(ctx context.Context) (*snapshot, error) {
	oldest := time.Now().Add(-maxAge)
	if err := c.failure.Load(); err != nil && c.latest.Load().checked.Before(oldest) {
		return nil, *err
	}
	return c.since(ctx, oldest)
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
	if err := c.update(context.Background(), &next); err != nil {
		if c.failure.Swap(&err) == nil {
			c.log.Error("no call is allowed until policies can be read again", "error", err)
		}
		return nil, err
	}
	if c.latest.Store(&next); c.failure.Swap(nil) != nil {
		c.log.Info("policies can be read again")
	}
	return nil, nil
}

func (c *catalog) update(ctx context.Context, s *snapshot) error {
	version, err := c.store.ConfigVersion(ctx)
	if err != nil || version == s.version {
		return err
	}
	if s.keys, err = c.store.ValidKeys(ctx); err != nil {
		return err
	}
	changes, err := c.store.LatestRevisions(ctx)
	if err != nil {
		return err
	}
	policies := make(map[string]*livePolicy, len(changes))
	revisions := make(map[string]int32, len(changes))
	for _, change := range changes {
		revisions[change.Agent] = change.Revision
		if change.Deleted {
			continue
		}
		p := s.policies[change.Agent]
		if p == nil || !proto.Equal(p.change, change) {
			if p, err = c.fetch(ctx, change); err != nil {
				return err
			}
		}
		policies[change.Agent] = p
	}
	s.version, s.policies, s.revisions = version, policies, revisions
	return nil
}

func (c *catalog) fetch(ctx context.Context, change *v1.Revision) (*livePolicy, error) {
	r, unread := c.store.Revision(ctx, change.Agent, change.Revision)
	if unread != nil && !errors.Is(unread, store.ErrDamaged) {
		return nil, unread
	}
	if unread == nil && change.Agent != engine.Everyone {
		c.loaded(r.Policy)
	}
	offered := c.offered.Load()
	p := &livePolicy{change: change, compiled: sync.OnceValues(func() (compiled *engine.Policy, err error) {
		if err = unread; err == nil {
			compiled, err = compileStored(r.Policy, offered)
		}
		if err != nil {
			c.log.Error("a stored policy does not load, so its calls fail", "agent", change.Agent, "revision", change.Revision, "error", err)
			err = errBrokenPolicy(fmt.Sprintf("revision %d of the policy of %q does not load on this server: %v", change.Revision, change.Agent, err))
		}
		return compiled, err
	})}
	p.counters = engine.InUse(r.Counters)
	go func() { _, _ = p.compiled() }()
	return p, nil
}

func compileStored(source *v1.Policy, offered *engine.Policy) (*engine.Policy, error) {
	if offered != nil && proto.Equal(offered.Source, source) {
		return offered, nil
	}
	compiled, problems := engine.CompileStored(source, engine.AnyPolicy, "")
	for _, problem := range problems {
		if !problem.Warning {
			return nil, errors.New(policy.Describe(problem))
		}
	}
	return compiled, nil
}

// agent returns what governs an agent's calls. An unknown agent has no policy of its own.
func (c *catalog) agent(s *snapshot, name string) (engine.Agent, error) {
	a := engine.Agent{Limits: c.limits, Key: c.key}
	var shared, own error
	if p := s.policies[engine.Everyone]; p != nil {
		a.SharedRevision, a.SharedCounters = p.change.Revision, p.counters
		a.Shared, shared = p.compiled()
	}
	if p := s.policies[name]; p != nil && name != engine.Everyone {
		a.OwnRevision, a.OwnCounters = p.change.Revision, p.counters
		a.Own, own = p.compiled()
	}
	return a, cmp.Or(shared, own)
}
