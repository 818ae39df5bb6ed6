package server

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/replay"
	"github.com/interlock-pdp/interlock/internal/session"
)

const (
	maxBacktests     = 2
	progressInterval = 200 * time.Millisecond
	// While calls are being decided, a backtest rests for restFactor times each stint of work.
	stint       = 5 * time.Millisecond
	restFactor  = 3
	longestRest = time.Second
)

func (s adminService) Backtest(r *v1.BacktestRequest, stream grpc.ServerStreamingServer[v1.BacktestResponse]) error {
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return err
	}
	d, err := s.load(stream.Context(), r)
	if err != nil {
		return err
	}
	return s.backtesting(stream.Context(), r.UseJudge, func(ctx context.Context) error { return s.backtest(ctx, r, d, stream.Send) })
}

// backtesting calls run in one of the few places that backtests have.
func (s *Server) backtesting(request context.Context, useJudge bool, run func(context.Context) error) error {
	if useJudge && s.config.Judge == nil {
		return errNoJudge("use_judge")
	}
	select {
	case s.backtests <- struct{}{}:
		defer func() { <-s.backtests }()
	default:
		return refuse(codes.ResourceExhausted, "TOO_MANY_BACKTESTS", fmt.Sprintf("%d backtests are running on this server, which is the limit", maxBacktests))
	}
	return s.unlessStopping(request, run)
}

// unlessStopping runs long work, which must not keep the server from stopping.
func (s *Server) unlessStopping(request context.Context, run func(context.Context) error) error {
	ctx, cancel := s.untilDraining(request)
	defer cancel()
	err := run(ctx)
	if err != nil && ctx.Err() != nil && request.Err() == nil {
		return refuse(codes.Unavailable, "STOPPING", "the server is stopping; try again")
	}
	return err
}

func (s *Server) backtest(ctx context.Context, r *v1.BacktestRequest, d draft, send func(*v1.BacktestResponse) error) error {
	end := time.Now()
	if r.EndTime != nil && r.EndTime.AsTime().Before(end) {
		end = r.EndTime.AsTime()
	}
	b, err := s.prepareBacktest(ctx, d, r.StartTime.AsTime(), end, r.UseJudge)
	if err != nil {
		return err
	}
	total, err := s.store.CountDecisions(ctx, b.agents, b.Start, end)
	if err != nil {
		return err
	}
	var told time.Time
	progress := func() error {
		if time.Since(told) < progressInterval {
			return nil
		}
		told = time.Now()
		return send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Progress{Progress: &v1.BacktestProgress{Decisions: b.Compared(), Total: total}}})
	}
	if err := progress(); err != nil {
		return err
	}
	makeWay := s.pacer()
	err = s.store.Scan(ctx, b.agents, b.earliest, end, func(step session.Step) error {
		change, err := b.Take(ctx, step)
		if change != nil && err == nil {
			err = send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Change{Change: change}})
		}
		if makeWay(); err != nil {
			return err
		}
		return progress()
	})
	if err != nil {
		return err
	}
	summary := b.Summary()
	summary.Warnings = d.warnings
	return send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Summary{Summary: summary}})
}

// A backtest is ready to take the steps of a period.
type backtest struct {
	*replay.Backtest
	// agents are those whose decisions it needs, or nil for all. It needs them from earliest, so
	// that sliding windows are full at its start.
	agents   []string
	earliest time.Time
}

func (s *Server) prepareBacktest(ctx context.Context, d draft, start, end time.Time, useJudge bool) (*backtest, error) {
	current, b := callerOf(ctx).snapshot, &backtest{}
	if d.Source.Agent != engine.Everyone {
		b.agents = []string{d.Source.Agent}
	}
	window := d.LongestWindow()
	for name, p := range current.policies {
		if name == d.Source.Agent || b.agents != nil && name != engine.Everyone {
			continue
		}
		compiled, err := p.compiled()
		if err != nil {
			return nil, err
		}
		window = max(window, compiled.LongestWindow())
	}
	head, err := s.head(ctx, d.Source.Agent)
	if err != nil {
		return nil, err
	}
	next := d.Succeed(engine.CountersOf(head.Policy, head.Counters), head.Change.Revision+1)
	b.earliest = start.Add(-window)
	b.Backtest = &replay.Backtest{
		Draft: d.Policy, Counters: engine.InUse(next.Counters), Start: start,
		Current: func(name string) engine.Agent {
			agent, _ := s.catalog.agent(current, name) // Only the policy that the draft replaces can be broken.
			return agent
		},
		Revision: func(ctx context.Context, agent string, number int32) (*v1.Policy, error) {
			r, err := s.store.Revision(ctx, agent, number)
			return r.Policy, err
		},
		Unseen: func(ctx context.Context, counter []byte) ([]session.Spend, error) {
			return s.store.UnseenSpends(ctx, counter, b.agents, b.earliest, end)
		},
	}
	if useJudge {
		b.Judge = s.config.Judge
	}
	return b, nil
}

// pacer returns a function to call between pieces of work that can wait.
func (s *Server) pacer() func() {
	since, decided := time.Now(), s.decided.Load()
	return func() {
		if worked := time.Since(since); worked > stint {
			if now := s.decided.Load(); now != decided {
				decided = now
				time.Sleep(min(restFactor*worked, longestRest))
			}
			since = time.Now()
		}
	}
}
