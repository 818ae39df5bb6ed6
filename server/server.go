// Package server serves Interlock's API over gRPC and as HTTP JSON.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/store"
)

// Limits bound what one request may hold, and how many a replica works on.
type Limits struct {
	engine.Limits
	RequestBytes, Messages, Batch int
	// ContextBytes bounds all of a history but its messages, which each record stores again.
	ContextBytes int
	// InFlight bounds the requests to the DecisionService in progress. A large one counts as several.
	InFlight int
}

// DefaultLimits apply unless the operator sets others.
var DefaultLimits = Limits{Limits: engine.DefaultLimits, RequestBytes: 16 << 20, Messages: 20000, Batch: 128, ContextBytes: 64 << 10, InFlight: 4096}

// Config holds the settings of a Server.
type Config struct {
	Store  *store.Store
	Log    *slog.Logger
	Limits Limits
	// Judge may be nil. JudgeTimeout is the time that it has for one decision.
	Judge        fetch.Judge
	JudgeTimeout time.Duration
	// JudgeConcurrency is how many questions the judge takes at once, or 0 if there is no bound.
	JudgeConcurrency int
	// TLS may be nil. With ClientCAs, every RPC needs a client certificate.
	TLS *tls.Config
	// Webhook may be nil.
	Webhook *Webhook
	// Traces may be nil.
	Traces trace.TracerProvider
	Watch  Watch
	// Retention is the age at which records are deleted: 0 for never, or else at least MinRetention.
	Retention time.Duration
	// Console, which may be nil, answers the HTTP port's GET / and GET /console/.
	Console http.Handler
}

// A Server is one replica.
type Server struct {
	config   Config
	store    *store.Store
	log      *slog.Logger
	catalog  *catalog
	waiters  waiters
	late     *lateJudge
	services []service
	shares   *shares
	patterns *patterns
	// startKeyID names the admin key that this replica was started with, if any.
	startKeyID string
	// refusedFiles has by agent each *v1.Policy that was refused at start.
	refusedFiles sync.Map
	// reads has a gate for each key's ID.
	reads                        sync.Map
	largeRequests, largePolicies gate

	telemetry *telemetry.Telemetry
	hits      chan budgetHit
	// draining is closed when the server starts to stop.
	draining chan struct{}
	// decided counts decisions, so that a backtest can tell when to make way.
	decided   atomic.Int64
	backtests chan struct{}
	// verifications has a place for each that is running.
	verifications chan struct{}
	// outage keeps a failing database from flooding the log.
	outage rate.Sometimes
}

type service struct {
	*grpc.ServiceDesc
	handler any
}

// New loads the policies and keys.
func New(ctx context.Context, c Config) (*Server, error) {
	s := &Server{config: c, store: c.Store, log: c.Log, catalog: newCatalog(c), draining: make(chan struct{}), backtests: make(chan struct{}, maxBacktests)}
	s.patterns = &patterns{store: c.Store}
	s.verifications = make(chan struct{}, maxVerifications)
	s.largeRequests, s.largePolicies = make(gate, largeDecodes), make(gate, 1)
	s.late, s.shares, s.outage.Interval = newLateJudge(s), newShares(&s.config), 10*time.Second
	s.hits, s.telemetry = make(chan budgetHit, 1024), telemetry.New(c.Log, c.Traces, func() bool { return s.catalog.failure.Load() == nil })
	s.catalog.loaded = s.telemetry.Declare
	s.telemetry.WatchRefusedFiles(s.countRefusedFiles)
	for _, method := range v1.DecisionService_ServiceDesc.Methods {
		s.telemetry.Expect(method.MethodName)
	}
	s.services = []service{
		{&v1.DecisionService_ServiceDesc, decisionService{Server: s}},
		{&v1.AdminService_ServiceDesc, adminService{Server: s}},
		{&v1.ApprovalService_ServiceDesc, approvalService{Server: s}},
		{&v1.AuditService_ServiceDesc, auditService{Server: s}},
		{&v1.CallerService_ServiceDesc, callerService{Server: s}},
	}
	_, err := s.catalog.since(ctx, time.Now())
	return s, err
}

// grace is how long requests have to finish when the server stops.
const grace = 35 * time.Second

// Serve serves until ctx ends, and then until the requests in progress have been answered.
func (s *Server) Serve(ctx context.Context, grpcListener, httpListener net.Listener) error {
	checks := health.NewServer()
	rpc, web := s.grpcServer(checks), s.httpServer()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return rpc.Serve(grpcListener) })
	group.Go(func() error {
		if web.TLSConfig != nil {
			return web.ServeTLS(httpListener, "", "")
		}
		return web.Serve(httpListener)
	})

	var background sync.WaitGroup
	background.Go(func() { every(ctx, pollInterval, func() { s.pollConfig(ctx, checks) }) })
	background.Go(func() { every(ctx, pollInterval, func() { s.wakeWaiters(ctx) }) })
	background.Go(func() { s.countHits(ctx) })
	if idle := s.config.Watch.Idle; idle > 0 {
		background.Go(func() { every(ctx, min(max(idle/10, pollInterval), time.Minute), func() { s.closeSilent(ctx) }) })
	}
	background.Go(func() { every(ctx, foldInterval, func() { s.foldTallies(ctx) }) })
	if s.config.Retention > 0 {
		background.Go(func() { s.retain(ctx); every(ctx, retainInterval, func() { s.retain(ctx) }) })
	}
	if s.config.Webhook != nil {
		background.Go(func() { every(ctx, pollInterval, func() { s.announce(ctx, &background) }) })
	}

	<-ctx.Done()
	close(s.draining)
	checks.Shutdown()
	deadline, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	defer context.AfterFunc(deadline, func() { rpc.Stop(); _ = web.Close() })()
	background.Go(func() { _ = web.Shutdown(deadline) })
	rpc.GracefulStop()
	background.Wait()
	s.late.stop()
	if err := group.Wait(); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

func (s *Server) setHealth(checks *health.Server, status healthv1.HealthCheckResponse_ServingStatus) {
	checks.SetServingStatus("", status)
	for _, service := range s.services {
		checks.SetServingStatus(service.ServiceName, status)
	}
}

func (s *Server) pollConfig(ctx context.Context, checks *health.Server) {
	status := healthv1.HealthCheckResponse_SERVING
	if _, err := s.catalog.since(ctx, time.Now()); err != nil {
		status = healthv1.HealthCheckResponse_NOT_SERVING
	}
	s.setHealth(checks, status)
}

func every(ctx context.Context, interval time.Duration, do func()) {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			do()
		}
	}
}
