// Package telemetry turns what a server has committed into metrics, spans and log lines.
package telemetry

import (
	"context"
	"log/slog"
	"time"

	"go.opentelemetry.io/otel/trace"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
)

// An Event is one committed record. It has one of Decision, Report and Late, or none if it only changed approvals.
type Event struct {
	Agent, SessionID string
	// Task is nil without a session.
	Task *session.Task
	// Began is when the request came in.
	Began    time.Time
	Decision *v1.Decision
	Report   *v1.ReportRequest
	Late     *v1.LateJudgements
	// Tool is the declared name of the tool that a report is about.
	Tool string
	// Approvals are those that it opened or changed.
	Approvals []*v1.Approval
	// Change is nil unless it changed a session.
	Change *Change
	// Redact takes personal data out of text.
	Redact func(text string) string
}

// A Change is a session after an event, and what the event did to it.
type Change struct {
	Principal, Route string
	Start            time.Time
	Offered          []string
	Totals           *v1.Totals
	// FirstCall is set if the event fixed the route.
	FirstCall bool
	// BudgetHit names the budget that it went over just now.
	BudgetHit string
	// Active is set once it has ended: its age at its last request, less time spent waiting for approvals.
	Active time.Duration
}

// Telemetry is safe for concurrent use.
type Telemetry struct {
	*metrics
	log *slog.Logger
	// tracer is nil if no spans are exported.
	tracer  trace.Tracer
	capture capture
}

// New takes nil for no tracing. isReady reports whether the server can reach its database.
// Content is left out unless the environment asks for it.
func New(log *slog.Logger, traces trace.TracerProvider, isReady func() bool) *Telemetry {
	capture, _ := captureSetting() // CheckCapture reports the error.
	t := &Telemetry{metrics: newMetrics(isReady), log: log, capture: capture}
	if traces != nil {
		t.tracer = traces.Tracer("github.com/interlock-pdp/interlock")
	}
	return t
}

// Record does not wait for any exporter.
func (t *Telemetry) Record(ctx context.Context, e *Event) {
	t.count(e)
	if t.tracer != nil || e.Report.GetEnd() != nil || t.log.Enabled(ctx, slog.LevelDebug) {
		t.traceAndLog(ctx, e)
	}
}

// result sorts the end of a session. One in which the agent said that it could not do the task has succeeded.
func result(state v1.EndState) string {
	switch state {
	case v1.EndState_END_STATE_COMPLETED, v1.EndState_END_STATE_DECLINED:
		return "success"
	case v1.EndState_END_STATE_BUDGET, v1.EndState_END_STATE_ERROR:
		return "failure"
	default:
		return "unknown"
	}
}
