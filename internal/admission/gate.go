package admission

import (
	"context"
	"time"

	"github.com/interlock-pdp/interlock/internal/refusal"
)

// maxQueueing is how long a request queues at one gate before it is shed.
const maxQueueing = 5 * time.Second

// A Gate lets in as many as its capacity, in the order that they came.
type Gate chan struct{}

// Enter waits for a turn. If none comes in time, it refuses with whyFull as the cause.
func (g Gate) Enter(ctx context.Context, whyFull string) error {
	if g.TryEnter() {
		return nil
	}
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(maxQueueing):
		return refusal.Overloaded(whyFull)
	}
}

// TryEnter does not wait.
func (g Gate) TryEnter() bool {
	select {
	case g <- struct{}{}:
		return true
	default:
		return false
	}
}

// Leave ends a turn.
func (g Gate) Leave() { <-g }
