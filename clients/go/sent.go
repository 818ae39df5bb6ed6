package interlock

import (
	"container/list"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"google.golang.org/grpc"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/continuation"
)

// mostSessionsKept bounds the sessions whose latest history a client remembers having sent.
const mostSessionsKept = 4096

// sentHistories has the latest of each session that the server has named.
type sentHistories struct {
	mu     sync.Mutex
	byName map[SessionName]*list.Element
	// order has a sentHistory for each, the oldest at the front.
	order list.List
}

type sentHistory struct {
	name SessionName
	sent *continuation.Sent
}

func (h *sentHistories) get(name SessionName) *continuation.Sent {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e := h.byName[name]; e != nil {
		return e.Value.(sentHistory).sent
	}
	return nil
}

func (h *sentHistories) put(name SessionName, sent *continuation.Sent) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byName == nil {
		h.byName = map[SessionName]*list.Element{}
	}
	if e := h.byName[name]; e != nil {
		h.order.Remove(e)
	}
	h.byName[name] = h.order.PushBack(sentHistory{name, sent})
	if h.order.Len() > mostSessionsKept {
		delete(h.byName, h.order.Remove(h.order.Front()).(sentHistory).name)
	}
}

// Sent returns a note of the history that the server has, which holds none of its text, or nil. A client sends only what is new
// by itself. The note is for a process that ends between calls, and gives it to the next in SessionOptions.
func (s *Session) Sent() []byte {
	sent := s.client.sent.get(s.Name())
	if sent == nil {
		return nil
	}
	note, _ := json.Marshal(sent) // It has only text and numbers.
	return note
}

// restore ignores a note that it cannot read. The history then goes whole.
func (s *Session) restore(note []byte) {
	var sent continuation.Sent
	if json.Unmarshal(note, &sent) == nil && sent.ID != "" {
		s.client.sent.put(s.Name(), &sent)
	}
}

// sendHistory makes a request with only what is new in its history, and again with all if the server needs that. field is the request's.
func sendHistory[Q any, R interface{ GetHistoryId() string }](
	ctx context.Context, s *Session, rpc func(context.Context, Q, ...grpc.CallOption) (R, error), request Q, field **v1.SessionHistory,
) (reply R, err error) {
	whole := *field
	if len(whole.Messages) > 0 && whole.Messages[0].GetEarlier() != nil { // The caller has named what the server has.
		return send(ctx, s.client, 0, rpc, request)
	}
	defer func() { *field = whole }()
	plan := continuation.NewPlan(whole, s.client.sent.get(s.Name()))
	needsWhole := plan.Short == nil
	if !needsWhole {
		*field = plan.Short
		reply, err = send(ctx, s.client, 0, rpc, request)
		failure, _ := errors.AsType[*Error](err)
		needsWhole = failure != nil && failure.Reason == "HISTORY_UNKNOWN"
	}
	if needsWhole {
		*field = plan.Whole()
		reply, err = send(ctx, s.client, 0, rpc, request)
	}
	if err == nil && plan.Next != nil && reply.GetHistoryId() != "" {
		plan.Next.ID = reply.GetHistoryId()
		s.client.sent.put(s.Name(), plan.Next)
	}
	return reply, err
}
