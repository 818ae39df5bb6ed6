// Package notify tells of approvals: Slack and a webhook that one was opened, and those who wait that it was answered.
package notify

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store"
)

// Waiters are the requests that wait for an approval's answer. One query a poll serves them all.
// The zero value is ready.
type Waiters struct {
	mu         sync.Mutex
	byApproval map[string]map[chan *v1.Approval]bool
}

// Wait returns a channel that gets the approval once it is settled. The caller must call stop.
func (w *Waiters) Wait(id string) (settled <-chan *v1.Approval, stop func()) {
	c := make(chan *v1.Approval, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byApproval == nil {
		w.byApproval = map[string]map[chan *v1.Approval]bool{}
	}
	if w.byApproval[id] == nil {
		w.byApproval[id] = map[chan *v1.Approval]bool{}
	}
	w.byApproval[id][c] = true
	return c, func() { w.remove(id, c) }
}

func (w *Waiters) remove(id string, c chan *v1.Approval) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.byApproval[id], c)
	if len(w.byApproval[id]) == 0 {
		delete(w.byApproval, id)
	}
}

// Poll wakes those whose approval is settled.
func (w *Waiters) Poll(ctx context.Context, db *store.Store) {
	w.mu.Lock()
	ids := slices.Collect(maps.Keys(w.byApproval))
	w.mu.Unlock()
	if len(ids) == 0 {
		return
	}
	settled, _ := db.Settled(ctx, ids, time.Now()) // They wait on through an outage.
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, a := range settled {
		for c := range w.byApproval[a.Approval.Id] {
			c <- proto.CloneOf(a.Approval)
		}
		delete(w.byApproval, a.Approval.Id)
	}
}
