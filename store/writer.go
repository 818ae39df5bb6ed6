package store

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
	"github.com/interlock-pdp/interlock/store/internal/tables"
)

const (
	queueLength = 8192
	batchItems  = 512
	batchBytes  = 32 << 20
	// patience is how long a batch is tried again while the database fails.
	patience     = 2 * time.Second
	headInterval = time.Minute
)

// A writer commits whatever queued while its last commit ran, as one link of its own chain.
type writer struct {
	pool    postgres.Pool
	keys    *audit.Keys
	log     *slog.Logger
	standby *standby

	queue chan *item
	// closing is held for writing once the queue is closed.
	closing sync.RWMutex
	stopped chan struct{}

	columns columns
	// isFailing means that the latest commit or probe failed. hasCommitted means that one has worked since the last probe.
	isFailing, hasCommitted atomic.Bool

	head, logged audit.Link
	// heads gets each head that is logged, unless it is full, and is closed after the last.
	heads chan audit.Link
}

// startWriter takes a connection of its own, so that no reader can keep decisions waiting.
func startWriter(ctx context.Context, target postgres.Target, standby *standby, keys *audit.Keys, log *slog.Logger) (*writer, error) {
	pool, err := target.OpenForWriter(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{
		pool: pool, keys: keys, log: log, standby: standby,
		queue: make(chan *item, queueLength), stopped: make(chan struct{}), heads: make(chan audit.Link, 64),
	}
	w.startChain()
	go w.run()
	return w, nil
}

// write waits for the outcome even if the item's context ends, so the caller knows what is stored.
func (w *writer) write(it *item) error {
	if !w.closing.TryRLock() {
		return ErrUnavailable
	}
	it.done = make(chan error, 1)
	select {
	case w.queue <- it:
	default:
		it.done <- ErrOverloaded
	}
	w.closing.RUnlock()
	return <-it.done
}

func (w *writer) stop() {
	w.closing.Lock()
	close(w.queue)
	<-w.stopped
	w.pool.Close()
}

func (w *writer) run() {
	defer close(w.stopped)
	defer close(w.heads)
	defer w.logHead()
	tick := time.NewTicker(headInterval)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			w.logHead()
		case first, open := <-w.queue:
			if !open {
				return
			}
			err := w.commit(w.gather(first))
			if errors.Is(err, ErrUnavailable) {
				for range len(w.queue) { // These would each wait as long, for the same end.
					(<-w.queue).done <- err
				}
			}
		}
	}
}

// gather leaves out the items that nobody waits for any more.
func (w *writer) gather(it *item) (items []*item) {
	for size := 0; ; it = <-w.queue {
		if err := it.ctx.Err(); err != nil {
			it.done <- err
		} else {
			items = append(items, it)
			size += it.size()
		}
		if len(w.queue) == 0 || len(items) == batchItems || size >= batchBytes {
			return items
		}
	}
}

// commit tells each item its outcome.
func (w *writer) commit(items []*item) error {
	stored, err := w.store(items)
	if postgres.IsRefusal(err) && len(items) > 1 { // One item must not fail the rest.
		for i := range items {
			_ = w.commit(items[i : i+1])
		}
		return nil
	}
	for _, it := range items {
		switch {
		case err != nil:
			it.done <- err
		case len(stored) > 0 && stored[0] == it:
			stored = stored[1:]
			it.done <- nil
		default:
			it.done <- ErrStale
		}
	}
	return err
}

// store commits the items that are not stale, and returns them in order.
//
// An attempt that got no answer may have committed, or may yet. All attempts carry one sequence
// number, so only one can, and store goes on until it knows which.
func (w *writer) store(items []*item) ([]*item, error) {
	type attempt struct {
		link  audit.Link
		items []*item
	}
	var attempts []attempt
	var failingSince time.Time
	for len(items) > 0 || !failingSince.IsZero() {
		digests := make([]digest.Sum, len(items))
		for i, it := range items {
			digests[i] = it.digest
		}
		link := w.keys.Extend(w.head, digests)
		attempts = append(attempts, attempt{link, items})
		hash, stale, err := w.sendDurably(link, items, !failingSince.IsZero())
		if i := slices.IndexFunc(attempts, func(a attempt) bool { return slices.Equal(a.link.Hash, hash) }); i >= 0 {
			w.head = attempts[i].link
			w.isFailing.Store(false)
			w.hasCommitted.Store(true)
			return attempts[i].items, nil
		}
		if err == nil && len(stale) > 0 {
			items = without(items, stale)
			continue
		}
		if err == nil {
			err = errors.New("another batch stands at this writer's next sequence number")
		}
		if postgres.IsRefusal(err) && failingSince.IsZero() {
			return nil, err
		}
		if failingSince.IsZero() {
			failingSince = time.Now()
			w.pool.DistrustDefaults()
		}
		if time.Since(failingSince) > patience || errors.Is(err, context.DeadlineExceeded) {
			w.isFailing.Store(true)
			w.startChain()
			return nil, errors.Join(ErrUnavailable, errors.New(err.Error()))
		}
		time.Sleep(min(time.Since(failingSince), patience/8))
	}
	return nil, nil
}

func without(items []*item, places []int32) []*item {
	rest := slices.Clone(items)
	for _, i := range places {
		rest[i] = nil
	}
	return slices.DeleteFunc(rest, func(it *item) bool { return it == nil })
}

// startChain is also for when the end of the old chain is not known.
func (w *writer) startChain() {
	w.logHead()
	w.head = audit.Link{Writer: audit.NewID(time.Now())}
}

func (w *writer) logHead() {
	if h := w.head; h.Sequence > 0 && !slices.Equal(h.Hash, w.logged.Hash) {
		tables.LogHead(w.log, h)
		w.logged = h
		select {
		case w.heads <- h:
		default:
		}
	}
}
