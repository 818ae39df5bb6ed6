package server

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// waiters are the requests that wait for an approval's answer. One query a poll serves them all.
type waiters struct {
	sync.Mutex
	byApproval map[string]map[chan *v1.Approval]bool
}

// await returns the approval once it is settled, or as it is when the time is up or the server
// stops. It fails if the caller's key is revoked meanwhile.
func (s *Server) await(ctx context.Context, a *v1.Approval, wait time.Duration) (*v1.Approval, error) {
	settled := make(chan *v1.Approval, 1)
	s.waiters.add(a.Id, settled)
	defer s.waiters.remove(a.Id, settled)
	timeUp, recheck := time.After(wait), time.Tick(maxAge)
	for {
		select {
		case answered := <-settled:
			if _, err := s.catalog.since(ctx, time.Now()); err != nil { // Another replica may just have revoked it.
				return nil, err
			}
			return answered, s.stillValid(ctx)
		case <-recheck:
			if err := s.stillValid(ctx); err != nil {
				return nil, err
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-timeUp:
			return a, s.stillValid(ctx)
		case <-s.draining:
			return a, s.stillValid(ctx)
		}
	}
}

func (w *waiters) add(id string, c chan *v1.Approval) {
	w.Lock()
	defer w.Unlock()
	if w.byApproval == nil {
		w.byApproval = map[string]map[chan *v1.Approval]bool{}
	}
	if w.byApproval[id] == nil {
		w.byApproval[id] = map[chan *v1.Approval]bool{}
	}
	w.byApproval[id][c] = true
}

func (w *waiters) remove(id string, c chan *v1.Approval) {
	w.Lock()
	defer w.Unlock()
	if delete(w.byApproval[id], c); len(w.byApproval[id]) == 0 {
		delete(w.byApproval, id)
	}
}

func (s *Server) wakeWaiters(ctx context.Context) {
	w := &s.waiters
	var ids []string
	w.Lock()
	for id := range w.byApproval {
		ids = append(ids, id)
	}
	w.Unlock()
	if len(ids) == 0 {
		return
	}
	settled, _ := s.store.Settled(ctx, ids, time.Now()) // They wait on through an outage.
	w.Lock()
	defer w.Unlock()
	for _, a := range settled {
		for c := range w.byApproval[a.Approval.Id] {
			c <- proto.CloneOf(a.Approval)
		}
		delete(w.byApproval, a.Approval.Id)
	}
}

// untilDraining returns a context that also ends when the server starts to stop.
func (s *Server) untilDraining(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-s.draining:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}
