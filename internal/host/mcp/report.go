package mcp

import (
	"context"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/media"
)

// conclude adds a call to the history, and reports it. After an error the model must not get the
// result, and the report is sent again until Interlock has it.
func (g *Gateway) conclude(ctx context.Context, in *conversation, c *call, outcome v1.Outcome, result string) error {
	send, isFirst := prepareReport(ctx, in, c, outcome, result)
	err := send()
	if err != nil && isFirst {
		g.reports.Deliver(g.Log, c.decision.AuditId, send)
	}
	return err
}

// concludeLater is for a call that brings the model nothing, so that nobody need wait for its report.
func (g *Gateway) concludeLater(ctx context.Context, in *conversation, c *call, outcome v1.Outcome) {
	if send, isFirst := prepareReport(ctx, in, c, outcome, ""); isFirst {
		g.reports.Deliver(g.Log, c.decision.AuditId, send)
	}
}

// prepareReport adds a call to the history the first time. A task's result can be fetched again, and
// is reported again, since it may say something new.
func prepareReport(ctx context.Context, in *conversation, c *call, outcome v1.Outcome, result string) (send func() error, isFirst bool) {
	result, isFirst = media.Drop(result), !c.concluded.Swap(true)
	if isFirst && (outcome != v1.Outcome_OUTCOME_NOT_EXECUTED || result != "") {
		in.answered(c, result, outcome != v1.Outcome_OUTCOME_OK)
	}
	ctx, auditID, latency := context.WithoutCancel(ctx), c.decision.AuditId, time.Since(c.started)
	return func() error { return in.ReportCall(ctx, auditID, outcome, result, latency) }, isFirst
}

// Drain waits a few seconds until every outcome so far has been reported, and logs those that have not.
func (g *Gateway) Drain() { g.reports.Drain(g.Log) }
