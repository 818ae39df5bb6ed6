package server

import (
	"context"
	"errors"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
	"github.com/interlock-pdp/interlock/store/upkeep"
)

// named says what was sought, if err is that it was not found.
func named(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return refusal.NotFound(format, args...)
	}
	return err
}

func errNoJudge(field string) error {
	return refusal.New(codes.FailedPrecondition, "NO_JUDGE", field+" is set, but this server has no judge")
}

// translate is the one place where an error becomes a status. The driver's text goes only to the log.
func (s *Server) translate(ctx context.Context, method string, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case errors.Is(err, session.ErrUnknownCall):
		return refusal.NotFound("%v", err)
	case errors.Is(err, session.ErrNotPending):
		return refusal.New(codes.FailedPrecondition, "APPROVAL_NOT_PENDING", err.Error())
	case errors.Is(err, session.ErrHasAnswered):
		return refusal.New(codes.FailedPrecondition, "ALREADY_ANSWERED", err.Error())
	case errors.Is(err, session.ErrNotEligible):
		return refusal.Forbidden("%v", err)
	case errors.Is(err, store.ErrLastAdmin):
		return refusal.New(codes.FailedPrecondition, "LAST_ADMIN_KEY", err.Error())
	case errors.Is(err, upkeep.ErrNoNextSecret):
		return refusal.New(codes.FailedPrecondition, "NO_NEXT_SECRET", err.Error()+"; first start every replica with a new one in INTERLOCK_NEXT_SECRET")
	case errors.Is(err, upkeep.ErrWouldHideDamage):
		return refusal.New(codes.FailedPrecondition, "LOG_DAMAGED", err.Error()+"; nothing was deleted")
	case errors.Is(err, store.ErrOverloaded):
		return refusal.Overloaded(err.Error())
	case errors.Is(err, store.ErrUnavailable):
		s.outage.Do(func() { s.log.Error("requests are failing", "method", method, "error", err) })
		return refusal.New(codes.Unavailable, "DATABASE_UNAVAILABLE", "the database is unavailable; try again")
	}
	s.log.Error("a request failed", "method", method, "error", err)
	if errors.Is(err, store.ErrDamaged) {
		return refusal.New(codes.DataLoss, "DATA_DAMAGED", err.Error())
	}
	return refusal.New(codes.Internal, "INTERNAL", "the request failed; the server's log says why")
}
