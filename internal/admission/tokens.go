package admission

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/store"
)

// A TokenCap is the most tokens of the judge that an agent may use in each period. Periods are counted from the Unix epoch.
type TokenCap struct {
	Tokens int64
	Period time.Duration
}

// TokenCaps are by agent. That of "" is for each agent that has none of its own.
type TokenCaps map[string]TokenCap

// A CappedJudge holds each agent to its cap, over all replicas.
type CappedJudge struct {
	Judge fetch.Judge
	Caps  TokenCaps
	Store *store.Store
	Log   *slog.Logger
	// Reached hears of each request that a cap refuses.
	Reached func(agent string)

	// Logging keeps refusals from flooding the log.
	Logging *rate.Sometimes
}

// Ask is for what a live request waits for.
func (j *CappedJudge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	return j.ask(ctx, q, false)
}

// ForTrials returns the judge for test mode, policy tests and backtests. They stop at three quarters
// of a cap, so that they leave some for what is enforced.
func (j *CappedJudge) ForTrials() fetch.Judge { return trialJudge{j} }

type trialJudge struct{ capped *CappedJudge }

func (j trialJudge) Ask(ctx context.Context, q question.Question) []*v1.Judgement {
	return j.capped.ask(ctx, q, true)
}

func (j *CappedJudge) ask(ctx context.Context, q question.Question, isTrial bool) []*v1.Judgement {
	limit, isCapped := j.Caps[q.Agent]
	if !isCapped {
		limit, isCapped = j.Caps[""]
	}
	if isCapped {
		q.Budget = budget{j, limit, q.Agent, isTrial}
	}
	return j.Judge.Ask(ctx, q)
}

type budget struct {
	*CappedJudge
	TokenCap
	agent   string
	isTrial bool
}

// Reserve lets a request through while anything is left, so a cap is passed by less than one request.
func (b budget) Reserve(ctx context.Context, tokens int64) (settle func(used int64), err error) {
	now := time.Now()
	period := store.TokenPeriod{Agent: b.agent, Length: b.Period, Start: time.Unix(0, now.UnixNano()-now.UnixNano()%int64(b.Period))}
	ceiling, share := b.Tokens, ""
	if b.isTrial {
		ceiling, share = b.Tokens-b.Tokens/4, "the three quarters that trials may use of "
	}
	fits, err := b.Store.ReserveJudgeTokens(ctx, period, tokens, ceiling)
	if err != nil {
		return nil, errors.New("the agent's count of the judge's tokens could not be read")
	}
	if !fits {
		b.noteReached()
		return nil, fmt.Errorf("the agent has used %sits cap of %d tokens of the judge, until %s", share, b.Tokens, period.Start.Add(b.Period).UTC().Format(time.RFC3339))
	}
	return func(used int64) {
		if err := b.Store.SettleJudgeTokens(context.WithoutCancel(ctx), period, min(used, 1<<40)-tokens); err != nil {
			b.Log.Warn("tokens that the judge did not use stay counted", "agent", b.agent, "error", err)
		}
	}, nil
}

func (b budget) noteReached() {
	if b.isTrial {
		return
	}
	b.Reached(b.agent)
	b.Logging.Do(func() {
		b.Log.Error("an agent has used its cap of the judge's tokens, so no call of its passes a judged constraint", "agent", b.agent, "cap", b.Tokens, "period", b.Period)
	})
}
