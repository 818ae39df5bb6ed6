package server

import (
	"context"
	"runtime"
	"sync"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/judge"
)

const (
	// placeBytes is how much of a request's memory counts as one more request.
	placeBytes = 64 << 10
	// maxQueueing is how long a request queues for one step before it is shed.
	maxQueueing = 5 * time.Second
)

func errOverloaded(why string) error {
	return refuse(codes.Unavailable, "OVERLOADED", why+"; try again")
}

// shares divides a replica among agents, so that one which floods it delays and fails only itself.
type shares struct {
	config *Config

	mu      sync.Mutex
	free    int
	byAgent map[string]*share
}

// A share is what one agent is using.
type share struct {
	// places is guarded by shares.mu.
	places int
	cores  gate
	// judge is nil if the server has none.
	judge fetch.Judge
}

func newShares(c *Config) *shares {
	return &shares{config: c, free: c.Limits.InFlight, byAgent: map[string]*share{}}
}

// of gives one share to all the names that have no policy or that the key does not cover, so
// a caller gains nothing by making names up.
func (all *shares) of(c caller, agent string) *share {
	if c.snapshot.policies[agent] == nil || c.reach("", agent) != nil {
		agent = ""
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	sh := all.byAgent[agent]
	if sh == nil {
		sh = &share{cores: make(gate, 2*runtime.GOMAXPROCS(0)), judge: all.config.Judge}
		if n := all.config.JudgeConcurrency; n > 0 && sh.judge != nil {
			sh.judge = gatedJudge{sh.judge, make(gate, n)}
		}
		all.byAgent[agent] = sh
	}
	return sh
}

// occupy admits a request while its agent holds fewer places than are free. One agent thus gets
// at most half, two get a third each, and there is room for a newcomer.
func (all *shares) occupy(sh *share, memory int) (leave func(), err error) {
	places := min(1+memory/placeBytes, (all.config.Limits.InFlight+1)/2)
	all.mu.Lock()
	defer all.mu.Unlock()
	if sh.places >= all.free || places > all.free {
		return nil, errOverloaded("this agent has its whole share of the requests in progress")
	}
	sh.places, all.free = sh.places+places, all.free-places
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		sh.places, all.free = sh.places-places, all.free+places
	}, nil
}

// compute runs work that waits for nothing. Go shares the cores among goroutines, so a bound on
// each agent's goroutines shares them among agents.
func (sh *share) compute(ctx context.Context, work func() error) error {
	if err := sh.cores.enter(ctx, "this agent's other calls keep the server busy"); err != nil {
		return err
	}
	defer sh.cores.leave()
	return work()
}

// A gate lets in as many as its capacity, in the order that they came.
type gate chan struct{}

func (g gate) enter(ctx context.Context, whyFull string) error {
	select {
	case g <- struct{}{}:
		return nil
	default:
	}
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(maxQueueing):
		return errOverloaded(whyFull)
	}
}

func (g gate) leave() { <-g }

// A gatedJudge keeps an agent's backlog out of the judge's own queue, so that another agent's
// question gets the next free slot.
type gatedJudge struct {
	fetch.Judge
	gate
}

func (j gatedJudge) Ask(ctx context.Context, q judge.Question) *v1.Judgement {
	select {
	case j.gate <- struct{}{}:
		defer j.leave()
		return j.Judge.Ask(ctx, q)
	case <-ctx.Done():
		return absentJudge("timeout: this agent's other questions kept the judge busy").Ask(ctx, q)
	}
}

// agentOf returns the agent of a request to the DecisionService.
func agentOf(request any) (agent string, isDecision bool) {
	switch r := request.(type) {
	case *v1.EvaluateRequest, *v1.EvaluateBatchRequest, *v1.CheckOutputRequest, *v1.ResolveToolsRequest:
		return r.(interface{ GetHistory() *v1.SessionHistory }).GetHistory().GetAgent(), true
	case *v1.ReportRequest:
		return r.Agent, true
	}
	return "", false
}
