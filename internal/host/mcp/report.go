package mcp

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/media"
)

const (
	// retryPause follows a report that failed, on top of the client's own backoff.
	retryPause = time.Second
	// drainTime is how long a gateway that is stopping waits for Interlock to come back.
	drainTime = 5 * time.Second
)

// conclude adds a call to the history, and reports it. After an error the model must not get the
// result, and the report is sent again until Interlock has it.
func (g *Gateway) conclude(ctx context.Context, in *conversation, c *call, outcome v1.Outcome, result string) error {
	send, isFirst := prepareReport(ctx, in, c, outcome, result)
	err := send()
	if err != nil && isFirst {
		g.deliver(c, send)
	}
	return err
}

// concludeLater is for a call that brings the model nothing, so that nobody need wait for its report.
func (g *Gateway) concludeLater(ctx context.Context, in *conversation, c *call, outcome v1.Outcome) {
	if send, isFirst := prepareReport(ctx, in, c, outcome, ""); isFirst {
		g.deliver(c, send)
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

// deliver sends a report in the background. No call is allowed in an outage, so they do not pile up.
func (g *Gateway) deliver(c *call, send func() error) {
	done := g.reports.add(c.decision.AuditId)
	go func() {
		defer done()
		err := send()
		for mayPass(err) {
			time.Sleep(retryPause)
			err = send()
		}
		if err != nil {
			g.Log.Warn("an outcome could not be reported", "audit_id", c.decision.AuditId, "cause", err)
		}
	}()
}

// mayPass reports whether a failure can end by itself.
func mayPass(err error) bool {
	return slices.Contains([]codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted, codes.Internal}, status.Code(err))
}

// reports has the audit ID of each report that is on its way, by a channel that closes when it has arrived.
type reports struct {
	mu      sync.Mutex
	pending map[chan struct{}]string
}

func (r *reports) add(auditID string) (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending == nil {
		r.pending = map[chan struct{}]string{}
	}
	arrived := make(chan struct{})
	r.pending[arrived] = auditID
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.pending, arrived)
		close(arrived)
	}
}

// Drain waits a few seconds until every outcome so far has been reported, and logs those that have not.
func (g *Gateway) Drain() {
	g.reports.mu.Lock()
	pending := maps.Clone(g.reports.pending)
	g.reports.mu.Unlock()
	waiting, stop := context.WithTimeout(context.Background(), drainTime)
	defer stop()
	for arrived, auditID := range pending {
		select {
		case <-arrived:
		case <-waiting.Done():
			g.Log.Warn("an outcome may not have been reported", "audit_id", auditID)
		}
	}
}
