package decider

import (
	"context"
	"errors"
	"time"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/store"
)

// A request is what run takes to the store.
type request struct {
	Caller
	// sessions has those whose state decide reads, or that it writes to.
	sessions sessions
	// loadFirst is for a write that may leave its session as it is. Its commit cannot then tell that the state was stale.
	loadFirst bool

	// decide makes a plan from what is in memory, and changes no session. It may be called many
	// times. An error refuses the request.
	decide func() (plan, error)
	// sources has the facts that a plan may need.
	sources fetch.Sources
	// forget, if set, drops the facts that others may have changed.
	forget func()
}

// A plan has needs, a wait or a write, or none of them if there is nothing to store.
type plan struct {
	needs []engine.Need
	// wait returns once the request may get further, or when its context ends.
	wait  func(context.Context)
	write *store.Write
}

// run is the path of every request: decide, fetch what is missing, commit, and go again if stale.
// When it returns nil, the latest plan has been carried out.
func (d *Decider) run(ctx context.Context, r *request) error {
	var deadline time.Time
	for {
		slow, err := d.attempt(ctx, r)
		if err != nil || len(slow.needs) == 0 && slow.wait == nil {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(d.JudgeTimeout)
		}
		if err := r.waitUnlocked(ctx, slow, deadline); err != nil {
			return err
		}
	}
}

// attempt holds the sessions until the request is done, or needs something slow.
//
// This replica's copy of a session may be behind. It is not loaded first, since the commit checks
// it, and so an ordinary call takes one round trip. Whatever no commit checks needs a loaded copy.
func (d *Decider) attempt(ctx context.Context, r *request) (slow plan, err error) {
	if err := r.sessions.lock(ctx); err != nil {
		return plan{}, err
	}
	defer r.sessions.unlock()
	// The database may have failed meanwhile, and each request in line would wait for it as long again.
	if _, err := d.Catalog.Current(ctx); err != nil {
		return plan{}, err
	}

	mustLoad, isLoaded := r.loadFirst, len(r.sessions) == 0
	for {
		if mustLoad {
			if err := r.sessions.load(ctx); err != nil {
				return plan{}, err
			}
			mustLoad, isLoaded = false, true
		}

		var p plan
		var refused error
		if err := r.Share.Compute(ctx, func() { p, refused = r.decide() }); err != nil {
			return plan{}, err
		}

		switch {
		case len(p.needs) > 0 && !p.needs[0].Slow():
			if err := r.sources.Fetch(ctx, p.needs); err != nil {
				return plan{}, err
			}
		case p.write != nil:
			err := d.commit(ctx, r.Caller, p.write)
			if !errors.Is(err, store.ErrStale) {
				return plan{}, err
			}
			r.forgetFacts()
			mustLoad = true
		case !isLoaded:
			mustLoad = true // No commit checks a refusal or a replay, and the judge is too dear to ask in vain.
		default:
			return p, refused
		}
	}
}

func (r *request) waitUnlocked(ctx context.Context, slow plan, deadline time.Time) error {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if slow.wait != nil {
		slow.wait(ctx)
	}
	err := r.sources.Fetch(ctx, slow.needs)
	r.forgetFacts() // Other calls have gone on meanwhile.
	return err
}

func (r *request) forgetFacts() {
	if r.forget != nil {
		r.forget()
	}
}
