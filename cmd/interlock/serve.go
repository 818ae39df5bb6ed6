package main

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/console"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/internal/lookup"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/judge"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

const (
	defaultGRPCAddr = pdp.DefaultServer
	defaultHTTPAddr = "127.0.0.1:7471"
)

type serveOptions struct {
	policies       []string
	lookups        string
	allowPlaintext bool
	logJSON        bool
	database       *databaseOptions
	judge          *judgeOptions
	opened         *judge.Judge
	judgeCaps      admission.TokenCaps
	tls            struct{ cert, key, clientCA string }
	people         *peopleOptions
	notify         *notifyOptions
	limits         server.Limits
	watch          decider.Watch
	level          slog.Level
	retention      time.Duration
}

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long: "Run the service, on its own embedded Postgres unless --database-url is set.\n\n" +
			"INTERLOCK_SECRET seals the audit log, and INTERLOCK_ADMIN_KEY is the first admin key. With the\n" +
			"embedded database, each is generated into the data directory unless it is set.\n" +
			"INTERLOCK_NEXT_SECRET is the secret that `interlock audit rotate` changes to.\n" +
			"OTEL_EXPORTER_OTLP_ENDPOINT turns tracing on.",
		Example: "  interlock serve --policy policies/",
		Args:    cobra.NoArgs,
	}
	o, f := &serveOptions{database: databaseFlags(cmd), judge: judgeFlags(cmd), limits: server.DefaultLimits, watch: decider.DefaultWatch}, cmd.Flags()
	limits := limitFlags(cmd)
	o.judge.fallbackFlags(cmd)
	o.judgeCaps = judgeCapFlag(cmd)
	f.StringArrayVar(&o.policies, "policy", nil, "a policy file or folder, applied if it has changed since the last start; repeat for more")
	f.StringVar(&o.lookups, "lookups", "", "a YAML file of the HTTP services that policies may look facts up in")
	f.String("grpc-addr", defaultGRPCAddr, "where to serve gRPC")
	f.String("http-addr", defaultHTTPAddr, "where to serve HTTP")
	f.BoolVar(&o.logJSON, "json", false, "log one JSON object a line")
	f.TextVar(&o.level, "log-level", slog.LevelInfo, "debug, which logs every decision and report, or info, warn or error")
	f.DurationVar(&o.watch.Idle, "session-idle", o.watch.Idle, "the silence after which a session is closed as abandoned, or 0 for never")
	cli.PositiveFlag(cmd, &o.watch.RepeatHits, "repeat-hits", "in how many sessions a principal must go over budget for that to count as repeated")
	f.DurationVar(&o.watch.RepeatWindow, "repeat-window", o.watch.RepeatWindow, "the time within which those sessions count")
	f.Var(cli.Parsed(&o.retention, "age", "", parseAge), "retention", "delete records and idle sessions at this age, such as 90d (default: never)")
	f.StringVar(&o.tls.cert, "tls-cert", "", "a PEM certificate chain, to serve TLS on both ports")
	f.StringVar(&o.tls.key, "tls-key", "", "the PEM private key of --tls-cert")
	f.StringVar(&o.tls.clientCA, "tls-client-ca", "", "PEM certificates of the authorities that must have signed a client's certificate")
	plaintextFlag(cmd, &o.allowPlaintext)
	o.people, o.notify = peopleFlags(cmd), notifyFlags(cmd)
	cli.PositiveFlag(cmd, &o.limits.RequestBytes, "max-request-bytes", "the largest request")
	cli.PositiveFlag(cmd, &o.limits.Messages, "max-history-messages", "the most messages in a history")
	cli.PositiveFlag(cmd, &o.limits.Batch, "max-batch", "the most proposals in a batch")
	cli.PositiveFlag(cmd, &o.limits.ContextBytes, "max-context-bytes", "the largest principal, attributes and IDs of a request, together")
	cli.PositiveFlag(cmd, &o.limits.InFlight, "max-in-flight", "the most decisions in progress, of which one agent gets half; each 64 KiB of a request counts as one")
	cli.PositiveFlag(cmd, &o.limits.DataBytes, "max-data-bytes", "the most JSON text in all data together")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.limits.Limits = *limits
		return o.serve(cmd)
	}
	return cmd
}

func (o *serveOptions) config(cmd *cobra.Command) (c server.Config, err error) {
	c = server.Config{Limits: o.limits, JudgeTimeout: o.judge.Timeout, JudgeConcurrency: o.judge.Concurrency, Watch: o.watch, Retention: o.retention, Log: newLog(cmd, o.logJSON, o.level)}
	if c.JudgeTimeout <= 0 || c.Watch.RepeatWindow <= 0 {
		return c, cli.Usagef("--judge-timeout and --repeat-window must be more than 0")
	}
	if c.Retention != 0 && c.Retention < server.MinRetention {
		return c, cli.Usagef("--retention must be at least 1h, or 0 for never")
	}
	if o.opened, err = o.judge.open(c.Log); err != nil {
		return c, err
	}
	c.Judge, c.JudgeCaps, c.Console = orNone(o.opened), o.judgeCaps, console.Handler(policy.JSONSchema)
	if c.People, err = o.people.open(); err != nil {
		return c, err
	}
	if o.lookups != "" {
		if c.Sources, err = lookup.ReadFile(o.lookups, c.Log); err != nil {
			return c, fmt.Errorf("--lookups: %w", err)
		}
	}
	if err := o.notify.addTo(&c); err != nil {
		return c, err
	}
	c.TLS, err = serverTLS(o.tls.cert, o.tls.key, o.tls.clientCA)
	return c, err
}

// serve checks all that it can before it touches the database.
func (o *serveOptions) serve(cmd *cobra.Command) error {
	ctx := cmd.Context()
	config, err := o.config(cmd)
	if err != nil {
		return err
	}
	stopTracing, err := startTracing(ctx, &config)
	if err != nil {
		return err
	}
	defer stopTracing()
	policies, err := loadPolicies(cmd, o.policies, o.limits.Limits)
	if err != nil {
		return err
	}
	protected := config.TLS != nil || o.allowPlaintext
	grpcListener, err := listen(cmd, "grpc-addr", protected)
	if err != nil {
		return err
	}
	defer grpcListener.Close()
	httpListener, err := listen(cmd, "http-addr", protected)
	if err != nil {
		return err
	}
	defer httpListener.Close()

	db, err := o.database.open(ctx, config.Log)
	if err != nil {
		return err
	}
	defer db.close(config.Log)
	config.Store = db.Store
	s, err := server.New(ctx, config)
	if err == nil {
		err = s.AdmitAdmin(ctx, store.StartKey{Secret: db.adminKey, SelfMade: db.keyFile != ""})
	}
	if errors.Is(err, server.ErrNoAdmin) {
		return fmt.Errorf("%w: set %s, such as to the output of `openssl rand -hex 24`", err, cli.AdminKeyVariable)
	} else if err != nil {
		return err
	}
	var files []catalog.File
	for _, p := range policies {
		files = append(files, catalog.File{Draft: catalog.Draft{Policy: p.Policy, Text: p.doc.Source, Doc: p.doc}})
		if p.NeedsJudge() && config.Judge == nil {
			config.Log.Warn("a policy needs a judge and --judge is not set, so no call passes its judged constraints", "agent", p.Source.Agent)
		}
	}
	if err := s.Catalog().ApplyFiles(ctx, files); err != nil {
		return err
	}
	s.Catalog().WarnOfUnknownTools()

	// Rules need no judge, so a fault in it does not keep the service from starting.
	for _, err := range probe(ctx, o.opened) {
		config.Log.Error("the judge failed its check; while it cannot answer, no call passes a judged constraint", "cause", err)
	}

	config.Log.Info("serving", "grpc", grpcListener.Addr().String(), "http", httpListener.Addr().String(), "tls", config.TLS != nil, "version", cli.Version())
	if !o.logJSON {
		o.welcome(cmd, grpcListener.Addr(), httpListener.Addr(), db, policies)
	}
	defer runtime.KeepAlive(make([]byte, ballast))
	return s.Serve(ctx, grpcListener, httpListener)
}

// ballast is never touched, so it takes no memory. It spaces out collections while the heap is
// small, where a higher GOGC would also multiply a large one.
const ballast = 64 << 20
