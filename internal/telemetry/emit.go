package telemetry

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// Join puts what is recorded for a request into its caller's trace. header reads the request's headers.
func (t *Telemetry) Join(ctx context.Context, header func(name string) []string) context.Context {
	parent := header("traceparent")
	if len(parent) != 1 {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent[0], "tracestate": strings.Join(header("tracestate"), ",")})
}

// Answered counts an RPC. One that failed has no record to make a span of, so it gets one here.
func (t *Telemetry) Answered(ctx context.Context, method string, code codes.Code, began time.Time) {
	now := time.Now()
	name := method[strings.LastIndexByte(method, '/')+1:]
	t.requests.WithLabelValues(name, code.String()).Inc()
	t.requestTime.WithLabelValues(name).Observe(now.Sub(began).Seconds())
	if code != codes.OK {
		t.emit(ctx, step{operation: method[1:], kind: trace.SpanKindServer, start: began, end: now, failure: code.String(), level: slog.LevelDebug})
	}
}

// Expect starts at zero a method's count of the server's own faults, as Declare does for a policy.
func (t *Telemetry) Expect(method string) {
	for _, code := range []codes.Code{codes.OK, codes.Unavailable, codes.Internal, codes.FailedPrecondition} {
		t.requests.WithLabelValues(method, code.String())
	}
}

// emit returns the context for the step's children.
func (t *Telemetry) emit(ctx context.Context, s step) context.Context {
	if s.failure != "" {
		s.add(attribute.String("error.type", s.failure))
	}
	if t.tracer != nil {
		var span trace.Span
		name := strings.TrimSpace(s.operation + " " + strings.TrimPrefix(s.subject, other))
		ctx, span = t.tracer.Start(ctx, name, trace.WithTimestamp(s.start), trace.WithSpanKind(s.kind), trace.WithAttributes(s.attributes...))
		if t.capture.spans {
			span.SetAttributes(s.content...)
		}
		if s.failure != "" {
			span.SetStatus(otelcodes.Error, "")
		}
		span.End(trace.WithTimestamp(s.end))
	}
	if t.log.Enabled(ctx, s.level) {
		if t.capture.logs {
			s.add(s.content...)
		}
		attrs := []slog.Attr{slog.Float64("seconds", s.end.Sub(s.start).Seconds())}
		for _, a := range s.attributes {
			attrs = append(attrs, slog.Any(string(a.Key), a.Value.AsInterface()))
		}
		if id := trace.SpanContextFromContext(ctx).TraceID(); id.IsValid() {
			attrs = append(attrs, slog.String("trace_id", id.String()))
		}
		t.log.LogAttrs(ctx, s.level, s.operation, attrs...)
	}
	return ctx
}

func word(key string, value protoreflect.Enum) attribute.KeyValue {
	return attribute.String(key, phrase.Word(value))
}
