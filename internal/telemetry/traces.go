package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

// ExportTraces sends spans by OTLP, as OpenTelemetry's own variables say. It returns nil unless they name an endpoint.
func ExportTraces(ctx context.Context, version string) (_ *sdk.TracerProvider, err error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	if setting("ENDPOINT") == "" || os.Getenv("OTEL_SDK_DISABLED") == "true" || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	var exporter sdk.SpanExporter
	switch protocol := setting("PROTOCOL"); protocol {
	case "grpc":
		exporter, err = otlptracegrpc.New(ctx)
	case "", "http/protobuf":
		exporter, err = otlptracehttp.New(ctx)
	default:
		err = fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q, and must be grpc or http/protobuf", protocol)
	}
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "interlock"), attribute.String("service.version", version)),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	return sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service), sdk.WithIDGenerator(ids{})), nil
}

// idsKey holds, in a context, the digest from which the next span takes its IDs.
type idsKey struct{}

// withinSession gives a session whose caller sends no trace one of its own, or that of its task. The IDs follow
// from the names, so replicas agree on them. A session's span is the one that its end makes, beneath its parent's.
func (t *Telemetry) withinSession(ctx context.Context, e *Event, isEnd bool) context.Context {
	if t.tracer == nil || e.Task == nil || trace.SpanContextFromContext(ctx).IsValid() {
		return ctx
	}
	line := append([]*session.Member{e.Task.Self}, slices.Collect(e.Task.Self.Ancestors())...)
	for i, m := range slices.Backward(line) {
		sum := digest.Of("trace", m.Agent, m.ID)
		if id := e.Task.Name.ID; id != "" {
			ofTask := digest.Of("trace of a task", id)
			copy(sum[:16], ofTask[:])
		}
		ctx = context.WithValue(ctx, idsKey{}, sum)
		if i == 0 && isEnd {
			return ctx
		}
		ctx, _ = t.tracer.Start(ctx, invokeAgent) // It is never ended, so it is only a parent.
	}
	return context.WithValue(ctx, idsKey{}, nil)
}

type ids struct{}

func (ids) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	sum, ok := ctx.Value(idsKey{}).(digest.Sum)
	if !ok {
		_, _ = rand.Read(sum[:]) // It cannot fail.
	}
	return trace.TraceID(sum[:16]), trace.SpanID(sum[16:24])
}

func (g ids) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := g.NewIDs(ctx)
	return id
}
