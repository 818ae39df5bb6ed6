package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// shownArguments is how many characters of a call a change has.
	shownArguments = 500
)

func (s adminService) Backtest(r *v1.BacktestRequest, stream grpc.ServerStreamingServer[v1.BacktestResponse]) error {
	if err := checkPeriod(r.StartTime, r.EndTime); err != nil {
		return err
	}
	drafts, err := s.draftsOf(stream.Context(), r)
	if err != nil {
		return err
	}
	return s.backtesting(stream.Context(), r.UseJudge, func(ctx context.Context) error { return s.backtest(ctx, r, drafts, stream.Send) })
}

func (s adminService) draftsOf(ctx context.Context, r *v1.BacktestRequest) (drafts []catalog.Draft, _ error) {
	sources, agents := []catalog.Source{r}, map[string]bool{}
	for _, p := range r.MorePolicies {
		sources = append(sources, &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Policy{Policy: p}})
	}
	for _, source := range sources {
		d, err := s.load(ctx, source)
		if err != nil {
			return nil, err
		}
		if agents[d.Source.Agent] {
			return nil, refusal.Invalid("there are two drafts for the agent %q", d.Source.Agent)
		}
		agents[d.Source.Agent], drafts = true, append(drafts, d)
	}
	return drafts, nil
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

func (s *Server) backtest(ctx context.Context, r *v1.BacktestRequest, drafts []catalog.Draft, send func(*v1.BacktestResponse) error) error {
	end := time.Now()
	if r.EndTime != nil && r.EndTime.AsTime().Before(end) {
		end = r.EndTime.AsTime()
	}
	b, err := s.prepareBacktest(ctx, replay.Trial{Start: r.StartTime.AsTime(), End: end, AgainstStored: r.AgainstStored}, r.UseJudge, drafts...)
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
		difference, err := b.Take(ctx, step)
		if err == nil {
			err = s.sendDifference(ctx, difference, send)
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
	for _, d := range drafts {
		summary.Warnings = slices.Concat(summary.Warnings, d.Warnings, s.catalog.Lacks(b.Current, d))
	}
	return send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Summary{Summary: summary}})
}

func (s *Server) sendDifference(ctx context.Context, d replay.Difference, send func(*v1.BacktestResponse) error) error {
	if err := cmp.Or(s.redactChange(ctx, d.Change), s.redactChange(ctx, d.Trial)); err != nil {
		return err
	}
	if d.Change != nil {
		if err := send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Change{Change: d.Change}}); err != nil {
			return err
		}
	}
	if d.Trial == nil {
		return nil
	}
	return send(&v1.BacktestResponse{Event: &v1.BacktestResponse_Trial{Trial: d.Trial}})
}

// redactChange takes nil. It cuts the arguments only after redacting them, since a value cut in two might not be found.
func (s *Server) redactChange(ctx context.Context, change *v1.BacktestChange) error {
	if change == nil {
		return nil
	}
	if c := s.callerAs(callerOf(ctx), scopeAudit); !c.has(scopeAudit) || c.reach("", change.Agent) != nil {
		change.Arguments, change.Reason = "", "" // A draft can make its messages quote the call.
		for i, f := range change.Findings {
			change.Findings[i] = &v1.Finding{Code: f.Code, ConstraintId: f.ConstraintId, Test: f.Test}
		}
	}
	err := s.redact(ctx, change.Agent, change.CreateTime, change)
	if start := fmt.Sprintf("%.*s", shownArguments, change.Arguments); start != change.Arguments {
		change.Arguments = start + "…"
	}
	return err
}

// prepareBacktest completes a trial that has its period.
func (s *Server) prepareBacktest(ctx context.Context, t replay.Trial, useJudge bool, drafts ...catalog.Draft) (*replay.Backtest, error) {
	t.Store, t.Catalog, t.Current = s.store, s.catalog, callerOf(ctx).snapshot
	for _, d := range drafts {
		t.Drafts = append(t.Drafts, d.Policy)
	}
	if useJudge {
		t.Judge = s.trialJudge
	}
	return replay.NewBacktest(ctx, t)
}
