package decider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/internal/transcript"
	"github.com/interlock-pdp/interlock/store"
)

// A request is what run takes to the store.
type request struct {
	Caller
	// sessions has those whose state decide reads, or that it writes to.
	sessions *sessions
	entry    entry
	// history is nil if the request has none.
	history *store.History
	// loadFirst is for a write that may leave its session as it is. Its commit cannot then tell that the state was stale.
	loadFirst bool

	// decide makes a plan from what is in memory, and changes no session. It may be called many
	// times. An error refuses the request. Its task is nil without a session.
	decide func(*engine.Task) (plan, error)
	// sources has the facts that a plan may need.
	sources fetch.Sources
	// forget, if set, drops the facts that others may have changed.
	forget func()

	// isAdmitted means that the memory of its task counts towards its agent's share.
	isAdmitted bool
}

// A plan has needs, a wait or a write, or none of them if there is nothing to store.
type plan struct {
	needs []engine.Need
	// wait returns once the request may get further, or when its context ends.
	wait  func(context.Context)
	write *store.Write
	// shown is the conversation that the write has its session remember, or nil.
	shown *transcript.History
}

// isForJudge is false if it waits only for outside facts, which have time limits of their own.
func (p plan) isForJudge() bool { return p.wait != nil || slices.ContainsFunc(p.needs, isForJudge) }

// run is the path of every request: decide, fetch what is missing, commit, and go again if stale.
// When it returns nil, the latest plan has been carried out.
func (d *Decider) run(ctx context.Context, r *request) error {
	var deadline time.Time
	for {
		slow, err := d.attempt(ctx, r)
		if err != nil || len(slow.needs) == 0 && slow.wait == nil {
			return err
		}
		if deadline.IsZero() && slow.isForJudge() {
			deadline = time.Now().Add(d.JudgeTimeout)
		}
		if err := r.waitUnlocked(ctx, slow, deadline); err != nil {
			return err
		}
	}
}

// attempt holds the sessions until the request is done, or needs something slow.
//
// This replica's copy of a session or of its task may be behind. It is not loaded first, since the commit checks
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

	isLoaded := !r.sessions.hasSession()
	mustLoad := r.loadFirst || !isLoaded && r.sessions.own.IsKnownBehind()
	for {
		entrance, refused, err := r.sessions.enter(ctx, r.entry, mustLoad)
		if err != nil {
			return plan{}, err
		}
		mustLoad, isLoaded = false, isLoaded || mustLoad

		var p plan
		if refused == nil {
			if err := r.Share.Compute(ctx, func() { p, refused = r.plan(entrance) }); err != nil {
				return plan{}, err
			}
		}

		switch {
		case len(p.needs) > 0 && !p.needs[0].Slow():
			err = r.fetchQuick(ctx, p.needs, entrance)
		case p.write != nil:
			if err = d.carryOut(ctx, r, p, entrance); err == nil {
				r.Ticket.Keep()
				return plan{}, nil
			}
		case !isLoaded:
			mustLoad = true // No commit checks a refusal or a replay, and the judge is too dear to ask in vain.
		default:
			return p, refused
		}

		if errors.Is(err, store.ErrStale) {
			r.forgetFacts()
			mustLoad = true
		} else if err != nil {
			return plan{}, err
		}
	}
}

// plan takes an entrance that is nil without a session.
func (r *request) plan(e *session.Entrance) (plan, error) {
	if e == nil {
		return r.decide(nil)
	}
	if r.history != nil && r.history.Lost(r.sessions.own) {
		return plan{}, errHistoryUnknown(store.ErrHistoryUnknown)
	}
	var broken error
	agent := func(name string) engine.Agent {
		a, err := r.Policies.Agent(name)
		broken = cmp.Or(broken, err)
		return a
	}
	p, refused := r.decide(&engine.Task{Task: e.Task, Who: e.Who, Agent: agent, Memory: r.sessions.memory})
	if broken != nil { // The decision went without another member's policy.
		return plan{}, broken
	}
	return p, refused
}

func (r *request) fetchQuick(ctx context.Context, needs []engine.Need, e *session.Entrance) error {
	sources := r.sources
	sources.Showings = func(ctx context.Context, name session.Name, from, to int) ([]session.Showing, error) {
		if from == 0 && !r.isAdmitted {
			r.isAdmitted = true
			if err := r.admit(int(e.ShownBytes())); err != nil {
				return nil, err
			}
		}
		return r.sessions.get(session.Log{Session: name}).Showings(ctx, from, to)
	}
	return sources.Fetch(ctx, needs)
}

// carryOut commits a plan's write, with all that it does to its task.
func (d *Decider) carryOut(ctx context.Context, r *request, p plan, e *session.Entrance) error {
	r.sessions.complete(p.write, e)
	if err := d.commit(ctx, r.Caller, p.write, e); err != nil || p.write.Change == nil {
		return err
	}
	if memory := r.sessions.keptMemory(); memory != nil {
		memory.Follow(r.sessions.own.State(), p.write.Change.Entry, p.shown)
	}
	return nil
}

func (r *request) waitUnlocked(ctx context.Context, slow plan, deadline time.Time) error {
	if err := r.Ticket.Wait(); err != nil {
		return err
	}
	defer r.Ticket.Resume()
	if slow.isForJudge() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline)
		defer cancel()
	}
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
