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
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/lookup"
	"github.com/interlock-pdp/interlock/internal/notify"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/store"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

// Limits bound what one request may hold, and how many a replica works on.
type Limits struct {
	engine.Limits
	RequestBytes, Messages, Batch int
	// ContextBytes bounds all of a history but its messages, which each record stores again.
	ContextBytes int
	// InFlight bounds the requests to the DecisionService in progress. A large one counts as several.
	InFlight int
	// DataBytes bounds the JSON text of all data together.
	DataBytes int
}

// DefaultLimits apply unless the operator sets others.
var DefaultLimits = Limits{Limits: engine.DefaultLimits, RequestBytes: 16 << 20, Messages: 20000, Batch: 128, ContextBytes: 64 << 10, InFlight: 4096, DataBytes: 128 << 20}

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
	// JudgeCaps may be nil.
	JudgeCaps admission.TokenCaps
	// TLS may be nil. With ClientCAs, every RPC needs a client certificate.
	TLS    *tls.Config
	People People
	// Sources are those that look-ups may name.
	Sources lookup.Sources
	// Webhook and Slack may be nil.
	Webhook *notify.Webhook
	Slack   *notify.Slack
	// Traces may be nil.
	Traces trace.TracerProvider
	Watch  decider.Watch
	// Retention is the age at which records are deleted: 0 for never, or else at least MinRetention.
	Retention time.Duration
	// Console, which may be nil, answers the HTTP port's GET / and GET /console/.
	Console http.Handler
}

// A Server is one replica.
type Server struct {
	config    Config
	store     *store.Store
	upkeep    *upkeep.Upkeep
	log       *slog.Logger
	telemetry *telemetry.Telemetry
	catalog   *catalog.Catalog
	decider   *decider.Decider
	waiters   notify.Waiters
	services  []service
	// startKeyID names the admin key that this replica was started with, if any.
	startKeyID string

	shares *admission.Shares
	// trialJudge is for all that is not enforced. It is nil if there is no judge.
	trialJudge fetch.Judge
	// reads has a gate for each key's ID.
	reads                                   sync.Map
	largeRequests, backtests, verifications admission.Gate

	// draining is closed when the server starts to stop.
	draining chan struct{}
	// outage keeps a failing database from flooding the log.
	outage rate.Sometimes
	// signIns bounds what anyone with no key can make the server ask of the identity provider.
	signIns *rate.Limiter
}

type service struct {
	*grpc.ServiceDesc
	handler any
}

// New loads the policies and keys.
func New(ctx context.Context, c Config) (*Server, error) {
	s := &Server{
		config: c, store: c.Store, upkeep: c.Store.Upkeep(), log: c.Log, draining: make(chan struct{}), outage: rate.Sometimes{Interval: 10 * time.Second},
		signIns:       rate.NewLimiter(20, 100),
		largeRequests: make(admission.Gate, largeDecodes),
		backtests:     make(admission.Gate, maxBacktests),
		verifications: make(admission.Gate, maxVerifications),
	}
	s.telemetry = telemetry.New(c.Log, c.Traces, func() bool { return s.catalog.Healthy() && s.store.CanCommit() })
	s.catalog = catalog.New(catalog.Config{
		Store: c.Store, Log: c.Log, Limits: c.Limits.Limits, DataBytes: c.Limits.DataBytes, Sources: c.Sources, HasJudge: c.Judge != nil, Loaded: s.telemetry.Declare,
	})
	var liveJudge fetch.Judge
	if c.Judge != nil {
		capped := &admission.CappedJudge{
			Judge: c.Judge, Caps: c.JudgeCaps, Store: c.Store, Log: c.Log, Reached: s.telemetry.JudgeCapReached, Logging: &rate.Sometimes{Interval: time.Minute},
		}
		liveJudge, s.trialJudge = capped, capped.ForTrials()
	}
	s.shares = admission.NewShares(admission.Config{InFlight: c.Limits.InFlight, Judge: liveJudge, JudgeConcurrency: c.JudgeConcurrency})
	s.decider = decider.New(decider.Config{
		Store: c.Store, Catalog: s.catalog, Telemetry: s.telemetry, Log: c.Log, Judge: s.trialJudge, JudgeTimeout: c.JudgeTimeout, Lookups: c.Sources, Watch: c.Watch,
		Limits: decider.Limits{Messages: c.Limits.Messages, HostTools: c.Limits.Tools, ContextBytes: c.Limits.ContextBytes, HistoryBytes: c.Limits.RequestBytes},
	})
	s.telemetry.WatchRefusedFiles(s.catalog.RefusedFiles)
	for _, method := range v1.DecisionService_ServiceDesc.Methods {
		s.telemetry.Expect(method.MethodName)
	}
	s.services = []service{
		{&v1.DecisionService_ServiceDesc, decisionService{Server: s}},
		{&v1.AdminService_ServiceDesc, adminService{Server: s}},
		{&v1.ApprovalService_ServiceDesc, approvalService{Server: s}},
		{&v1.AuditService_ServiceDesc, auditService{Server: s}},
		{&v1.ReviewService_ServiceDesc, reviewService{Server: s}},
		{&v1.CallerService_ServiceDesc, callerService{Server: s}},
	}
	_, err := s.catalog.Fresh(ctx)
	return s, err
}

// Catalog takes the policy files that the server is started with.
func (s *Server) Catalog() *catalog.Catalog { return s.catalog }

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
	s.startJobs(ctx, &background, checks)

	<-ctx.Done()
	close(s.draining)
	checks.Shutdown()
	deadline, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	defer context.AfterFunc(deadline, func() { rpc.Stop(); _ = web.Close() })()
	background.Go(func() { _ = web.Shutdown(deadline) })
	rpc.GracefulStop()
	background.Wait()
	s.decider.Stop()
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
