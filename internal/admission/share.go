// Package admission divides a replica among agents, so that one which floods it delays and fails only itself.
package admission

import (
	"context"
	"runtime"
	"sync"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/question"
)

// Config says what there is to share.
type Config struct {
	// InFlight bounds the requests in progress. A large one counts as several.
	InFlight int
	// Judge may be nil. JudgeConcurrency is how many questions it takes at once, or 0 if there is no bound.
	Judge            fetch.Judge
	JudgeConcurrency int
}

// Shares has the share of each agent.
type Shares struct {
	config Config

	mu      sync.Mutex
	free    int
	byAgent map[string]*Share
}

// A Share is what one agent is using.
type Share struct {
	// Judge is nil if the server has none.
	Judge fetch.Judge

	all *Shares
	// The places of its requests that are at work, and of those that wait for something slow. all.mu guards them.
	working, waiting int
	cores            Gate
	// questions is nil if the judge takes any number at once.
	questions Gate
}

// NewShares returns a replica's shares, with nothing in use.
func NewShares(c Config) *Shares {
	return &Shares{config: c, free: c.InFlight, byAgent: map[string]*Share{}}
}

// Of keeps a share for ever, so agent must not be a name that a caller can make up.
func (all *Shares) Of(agent string) *Share {
	all.mu.Lock()
	defer all.mu.Unlock()
	share := all.byAgent[agent]
	if share == nil {
		share = &Share{all: all, cores: make(Gate, 2*runtime.GOMAXPROCS(0))}
		if n := all.config.JudgeConcurrency; n > 0 {
			share.questions = make(Gate, n)
		}
		share.Judge = share.Gated(all.config.Judge)
		all.byAgent[agent] = share
	}
	return share
}

// Compute runs work that waits for nothing. Go shares the cores among goroutines, so a bound on
// each agent's goroutines shares them among agents. A nil share has no bound.
func (s *Share) Compute(ctx context.Context, work func()) error {
	if s != nil {
		if err := s.cores.Enter(ctx, "this agent's other calls keep the server busy"); err != nil {
			return err
		}
		defer s.cores.Leave()
	}
	work()
	return nil
}

// QuestionsAtOnce returns how many of so many questions the judge would take without a queue.
func (s *Share) QuestionsAtOnce(wanted int) int {
	if s.questions == nil {
		return wanted
	}
	return min(wanted, cap(s.questions))
}

// Gated returns j as this agent may use it. j may be nil.
func (s *Share) Gated(j fetch.Judge) fetch.Judge {
	if j == nil || s.questions == nil {
		return j
	}
	return gatedJudge{j, s.questions}
}

// A gatedJudge keeps an agent's backlog out of the judge's own queue, so that another agent's
// question gets the next free slot.
type gatedJudge struct {
	judge fetch.Judge
	gate  Gate
}

func (j gatedJudge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	select {
	case j.gate <- struct{}{}:
		defer j.gate.Leave()
		return j.judge.Ask(ctx, q)
	case <-ctx.Done():
		return fetch.AbsentJudge("timeout: this agent's other questions kept the judge busy").Ask(ctx, q)
	}
}
