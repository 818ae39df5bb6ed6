package server

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/replay"
	"github.com/interlock-pdp/interlock/internal/session"
)

const (
	maxBacktests     = 2
	progressInterval = 200 * time.Millisecond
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
	if !s.backtests.TryEnter() {
		return refusal.New(codes.ResourceExhausted, "TOO_MANY_BACKTESTS", fmt.Sprintf("%d backtests are running on this server, which is the limit", maxBacktests))
	}
	defer s.backtests.Leave()
	return s.unlessStopping(request, run)
}

func (s *Server) backtest(ctx context.Context, r *v1.BacktestRequest, d catalog.Draft, send func(*v1.BacktestResponse) error) error {
	end := time.Now()
	if r.EndTime != nil && r.EndTime.AsTime().Before(end) {
		end = r.EndTime.AsTime()
	}
	b, err := s.prepareBacktest(ctx, d, r.StartTime.AsTime(), end, r.UseJudge)
	if err != nil {
		return err
	}
	total, err := s.store.CountDecisions(ctx, b.Agents, b.Start, end)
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
	err = s.store.Scan(ctx, b.Agents, b.Earliest, end, func(step session.Step) error {
		change, err := b.Take(ctx, step)
		if change != nil && err == nil {
			err = send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Change{Change: change}})
		}
		makeWay()
		if err != nil {
			return err
		}
		return progress()
	})
	if err != nil {
		return err
	}
	summary := b.Summary()
	summary.Warnings = d.Warnings
	return send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Summary{Summary: summary}})
}

func (s *Server) prepareBacktest(ctx context.Context, d catalog.Draft, start, end time.Time, useJudge bool) (*replay.Backtest, error) {
	b, err := replay.NewBacktest(ctx, s.store, s.catalog, callerOf(ctx).snapshot, d.Policy, start, end)
	if err == nil && useJudge {
		b.Judge = s.trialJudge
	}
	return b, err
}
