//go:build linux

package faults

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// stopDelay is how long the manual gives a stop to reach every replica.
const stopDelay = time.Second

type period struct{ from, to time.Time }

// isStopped reports whether a call of `halt` was sent and answered within one of the stops.
func isStopped(a answer, stops []period) bool {
	return a.request.Proposal.Tool == "halt" && slices.ContainsFunc(stops, func(p period) bool { return a.sent.After(p.from) && a.came.Before(p.to) })
}

func (l *load) hasTriedAStop() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.answers, func(a answer) bool { return isStopped(a, l.stops) })
}

// stopAndLift stops the tool `halt` for a while, and then lets it be called for a while.
func (l *load) stopAndLift(ctx context.Context, turn int) {
	l.insist(ctx, turn, func(ctx context.Context, r *replica) error {
		_, err := r.CreateStop(ctx, &v1.CreateStopRequest{Tool: "halt"})
		return err
	})
	if ctx.Err() != nil {
		return
	}
	from := time.Now().Add(stopDelay)
	time.Sleep(2 * stopDelay)
	l.mu.Lock()
	l.stops = append(l.stops, period{from, time.Now()})
	l.mu.Unlock()

	l.insist(ctx, turn, liftAll) // An attempt whose answer was lost has made a stop too.
	time.Sleep(stopDelay)
}

func liftAll(ctx context.Context, r *replica) error {
	list, err := r.ListStops(ctx, &v1.ListStopsRequest{})
	for _, stop := range list.GetStops() {
		if _, err := r.DeleteStop(ctx, &v1.DeleteStopRequest{StopId: stop.Id}); err != nil && status.Code(err) != codes.NotFound {
			return err
		}
	}
	return err
}
