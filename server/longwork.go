package server

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/interlock-pdp/interlock/internal/refusal"
)

// While calls are being decided, long work rests for restFactor times each stint.
const (
	stint       = 5 * time.Millisecond
	restFactor  = 3
	longestRest = time.Second
)

// unlessStopping runs long work, which must not keep the server from stopping.
func (s *Server) unlessStopping(request context.Context, run func(context.Context) error) error {
	ctx, cancel := s.untilDraining(request)
	defer cancel()
	err := run(ctx)
	if err != nil && ctx.Err() != nil && request.Err() == nil {
		return refusal.New(codes.Unavailable, "STOPPING", "the server is stopping; try again")
	}
	return err
}

func (s *Server) isDraining() bool {
	select {
	case <-s.draining:
		return true
	default:
		return false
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

// pacer returns a function to call between pieces of work that can wait.
func (s *Server) pacer() func() {
	since, decided := time.Now(), s.decider.Calls()
	return func() {
		if worked := time.Since(since); worked > stint {
			if now := s.decider.Calls(); now != decided {
				decided = now
				time.Sleep(min(restFactor*worked, longestRest))
			}
			since = time.Now()
		}
	}
}
