package server

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

const (
	pollInterval   = catalog.PollInterval
	probeInterval  = time.Second
	foldInterval   = 2 * time.Second
	retainInterval = 6 * time.Hour
)

// startJobs starts all that a replica does by itself, until ctx ends.
func (s *Server) startJobs(ctx context.Context, jobs *sync.WaitGroup, checks *health.Server) {
	repeat := func(interval time.Duration, job func(context.Context)) {
		jobs.Go(func() { every(ctx, interval, job) })
	}
	repeat(pollInterval, func(ctx context.Context) { s.pollConfig(ctx, checks) })
	repeat(pollInterval, func(ctx context.Context) { s.waiters.Poll(ctx, s.store) })
	repeat(probeInterval, s.probe)
	repeat(foldInterval, s.foldTallies)
	jobs.Go(func() { s.decider.CountHits(ctx) })
	if idle := s.config.Watch.Idle; idle > 0 {
		repeat(min(max(idle/10, pollInterval), time.Minute), s.decider.CloseSilent)
	}
	if s.config.Retention > 0 {
		jobs.Go(func() {
			s.retain(ctx)
			every(ctx, retainInterval, s.retain)
		})
	}
	if hook := s.config.Webhook; hook != nil {
		repeat(pollInterval, func(ctx context.Context) { hook.Announce(ctx, s.store, desk{s}, s.log, jobs) })
	}
	if slack := s.config.Slack; slack != nil {
		repeat(pollInterval, func(ctx context.Context) { slack.Post(ctx, s.store, desk{s}, s.log) })
	}
}

func (s *Server) probe(ctx context.Context) {
	if err := s.store.Probe(ctx); err != nil && ctx.Err() == nil {
		s.outage.Do(func() { s.log.Error("decisions cannot be stored, so this replica is not ready", "error", err) })
	}
}

// foldTallies leaves an overview little to catch up on. What fails now is done the next time.
func (s *Server) foldTallies(ctx context.Context) {
	if err := s.store.FoldTallies(ctx, time.Now()); err != nil {
		s.log.Debug("the overview's counts were not brought up to date", "error", err)
	}
}

// retain may run on several replicas at once: each then deletes what the others have not.
func (s *Server) retain(ctx context.Context) {
	if _, err := s.prune(ctx, upkeep.Retention{Before: time.Now().Add(-s.config.Retention), Confirm: true}); err != nil && ctx.Err() == nil {
		s.log.Error("the audit log could not be pruned", "error", err)
	}
}

func (s *Server) pollConfig(ctx context.Context, checks *health.Server) {
	status := healthv1.HealthCheckResponse_SERVING
	if _, err := s.catalog.Fresh(ctx); err != nil || !s.store.CanCommit() {
		status = healthv1.HealthCheckResponse_NOT_SERVING
	}
	s.setHealth(checks, status)
}

func every(ctx context.Context, interval time.Duration, do func(context.Context)) {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			do(ctx)
		}
	}
}
