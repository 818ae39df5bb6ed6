// Package reports sends a host's reports in the background, until Interlock has them.
package reports

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// retryPause follows a report that failed, on top of the client's own backoff.
	retryPause = time.Second
	// drainTime is how long a host that is stopping waits for Interlock to come back.
	drainTime = 5 * time.Second
)

// An Outbox has the reports that are on their way. The zero value is empty.
type Outbox struct {
	mu sync.Mutex
	// pending has the audit ID that each is about, by a channel that closes when it has arrived.
	pending map[chan struct{}]string
}

// Deliver returns at once, with a channel that closes after the first attempt. Nothing runs in an outage, so reports do not pile up.
func (o *Outbox) Deliver(log *slog.Logger, auditID string, send func() error) (tried <-chan struct{}) {
	first, done := make(chan struct{}), o.add(auditID)
	go func() {
		defer done()
		err := send()
		close(first)
		for mayPass(err) {
			time.Sleep(retryPause)
			err = send()
		}
		if err != nil {
			log.Warn("an outcome could not be reported", "audit_id", auditID, "cause", err)
		}
	}()
	return first
}

// mayPass reports whether a failure can end by itself.
func mayPass(err error) bool {
	return slices.Contains([]codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted, codes.Internal}, status.Code(err))
}

func (o *Outbox) add(auditID string) (done func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.pending == nil {
		o.pending = map[chan struct{}]string{}
	}
	arrived := make(chan struct{})
	o.pending[arrived] = auditID
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.pending, arrived)
		close(arrived)
	}
}

// Drain waits a few seconds until every report so far has arrived, and logs those that have not.
func (o *Outbox) Drain(log *slog.Logger) {
	o.mu.Lock()
	pending := maps.Clone(o.pending)
	o.mu.Unlock()
	waiting, stop := context.WithTimeout(context.Background(), drainTime)
	defer stop()
	for arrived, auditID := range pending {
		select {
		case <-arrived:
		case <-waiting.Done():
			log.Warn("an outcome may not have been reported", "audit_id", auditID)
		}
	}
}
