// Package catalog keeps the policies, data, keys and stops that are in force on a replica, and makes changes to policies and data.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/lookup"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/store"
)

const (
	// PollInterval is how often a replica calls [Catalog.Fresh].
	PollInterval = 200 * time.Millisecond
	// MaxAge is the age past which no request is answered from a snapshot.
	MaxAge = time.Second
)

// Config holds the settings of a Catalog.
type Config struct {
	Store  *store.Store
	Log    *slog.Logger
	Limits engine.Limits
	// DataBytes bounds all data together.
	DataBytes int
	// Sources are those that look-ups may name.
	Sources lookup.Sources
	// HasJudge means that constraints in plain language can be decided.
	HasJudge bool
	// Loaded is told of each agent's policy that is read.
	Loaded func(*v1.Policy)
}

// A Catalog keeps the latest snapshot. It compiles aside, and swaps one pointer.
type Catalog struct {
	store     *store.Store
	log       *slog.Logger
	limits    engine.Limits
	dataBytes int
	sources   lookup.Sources
	hasJudge  bool
	loaded    func(*v1.Policy)

	latest  atomic.Pointer[Snapshot]
	loading singleflight.Group
	// failure is the error of the latest refresh, if it had one.
	failure atomic.Pointer[error]
	// offered has by agent each *engine.Policy that this replica is about to store, and need not compile again.
	offered sync.Map

	largePolicies admission.Gate
	// patterns has a *patternHistory by agent.
	patterns sync.Map
	// refusedFiles has by agent each *v1.Policy that was refused at start.
	refusedFiles sync.Map
}

// New returns a catalog that has read nothing yet.
func New(c Config) *Catalog {
	catalog := &Catalog{
		store: c.Store, log: c.Log, limits: c.Limits, dataBytes: c.DataBytes, sources: c.Sources, hasJudge: c.HasJudge, loaded: c.Loaded,
		largePolicies: make(admission.Gate, 1),
	}
	catalog.latest.Store(&Snapshot{version: -1, limits: c.Limits, feedbackKey: c.Store.FeedbackKey(), latestData: catalog})
	return catalog
}

// Latest returns the snapshot at hand, however old.
func (c *Catalog) Latest() *Snapshot { return c.latest.Load() }

// Healthy reports whether the latest try at reading the database worked.
func (c *Catalog) Healthy() bool { return c.failure.Load() == nil }

// Current returns a snapshot that is no older than MaxAge. It does not wait for a database that is
// known to be failing: the poll finds when it is back.
func (c *Catalog) Current(ctx context.Context) (*Snapshot, error) {
	oldest := time.Now().Add(-MaxAge)
	if err := c.failure.Load(); err != nil && c.Latest().checked.Before(oldest) {
		return nil, *err
	}
	return c.since(ctx, oldest)
}

// Fresh returns a snapshot with every change that was stored before the call.
func (c *Catalog) Fresh(ctx context.Context) (*Snapshot, error) { return c.since(ctx, time.Now()) }

// Refresh makes a stored change live on this replica. Should that fail, the snapshot soon ages out.
func (c *Catalog) Refresh(ctx context.Context) { _, _ = c.Fresh(ctx) }

// since returns a snapshot that was checked no earlier than t.
func (c *Catalog) since(ctx context.Context, t time.Time) (*Snapshot, error) {
	for {
		if s := c.Latest(); !s.checked.Before(t) {
			return s, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-c.loading.DoChan("", c.reload):
			if result.Err != nil {
				return nil, result.Err
			}
		}
	}
}

func (c *Catalog) reload() (any, error) {
	next := *c.latest.Load()
	next.checked = time.Now()
	if err := c.update(context.Background(), &next); err != nil {
		if c.failure.Swap(&err) == nil {
			c.log.Error("no call is allowed until policies can be read again", "error", err)
		}
		return nil, err
	}
	c.latest.Store(&next)
	if c.failure.Swap(nil) != nil {
		c.log.Info("policies can be read again")
	}
	return nil, nil
}

func (c *Catalog) update(ctx context.Context, s *Snapshot) error {
	version, err := c.store.ConfigVersion(ctx)
	if err != nil || version == s.version {
		return err
	}
	if s.keys, err = c.store.ValidKeys(ctx); err != nil {
		return err
	}
	if err := c.updateStops(ctx, s); err != nil {
		return err
	}
	if err := c.updateData(ctx, s); err != nil {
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

func (c *Catalog) fetch(ctx context.Context, change *v1.Revision) (*livePolicy, error) {
	r, unread := c.store.Revision(ctx, change.Agent, change.Revision)
	if unread != nil && !errors.Is(unread, store.ErrDamaged) {
		return nil, unread
	}
	if unread == nil && change.Agent != engine.Everyone {
		c.loaded(r.Policy)
	}
	found, _ := c.offered.Load(change.Agent)
	offered, _ := found.(*engine.Policy)
	p := &livePolicy{change: change, compiled: sync.OnceValues(func() (compiled *engine.Policy, err error) {
		err = unread
		if err == nil {
			compiled, err = compileStored(r.Policy, offered)
		}
		if err != nil {
			c.log.Error("a stored policy does not load, so its calls fail", "agent", change.Agent, "revision", change.Revision, "error", err)
			err = refusal.New(codes.FailedPrecondition, "POLICY_UNREADABLE", fmt.Sprintf("revision %d of the policy of %q does not load on this server: %v", change.Revision, change.Agent, err))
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
