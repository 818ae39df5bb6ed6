package main

import (
	"context"
	"time"

	"go.opentelemetry.io/otel"
	"golang.org/x/time/rate"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/server"
)

// startTracing does nothing unless OpenTelemetry's variables name a collector. stop sends the spans that are left.
func startTracing(ctx context.Context, c *server.Config) (stop func(), _ error) {
	if err := telemetry.CheckCapture(); err != nil {
		return func() {}, err
	}
	traces, err := telemetry.ExportTraces(ctx, cli.Version())
	if traces == nil {
		return func() {}, err
	}
	c.Traces = traces
	seldom := rate.Sometimes{Interval: time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		seldom.Do(func() { c.Log.Warn("spans are being lost", "error", err) })
	}))
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := traces.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}, nil
}
