package server

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store"
)

// refuse makes an error for the caller. Programs may depend on reason, so a released one stays.
func refuse(code codes.Code, reason, message string, details ...protoadapt.MessageV1) error {
	s := status.New(code, strings.ToValidUTF8(message, "\ufffd"))
	if detailed, err := s.WithDetails(append(details, &errdetails.ErrorInfo{Domain: "interlock", Reason: reason})...); err == nil {
		s = detailed
	}
	return s.Err()
}

func invalid(format string, args ...any) error {
	return refuse(codes.InvalidArgument, "INVALID_REQUEST", fmt.Sprintf(format, args...))
}

func overLimit(what string, n, limit int) error {
	return refuse(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("there are %d %s, and the limit is %d", n, what, limit))
}

func notFound(format string, args ...any) error {
	return refuse(codes.NotFound, "NOT_FOUND", fmt.Sprintf(format, args...))
}

// named says what was sought, if err is that it was not found.
func named(err error, format string, args ...any) error {
	if errors.Is(err, store.ErrNotFound) {
		return notFound(format, args...)
	}
	return err
}

func forbidden(format string, args ...any) error {
	return refuse(codes.PermissionDenied, "FORBIDDEN", fmt.Sprintf(format, args...))
}

func errNoJudge(field string) error {
	return refuse(codes.FailedPrecondition, "NO_JUDGE", field+" is set, but this server has no judge")
}

func errBrokenPolicy(message string) error {
	return refuse(codes.FailedPrecondition, "POLICY_UNREADABLE", message)
}

// errPolicy keeps within the 8 KiB of trailers that most gRPC clients accept, which hold the
// message twice and the problems once.
func errPolicy(problems []*v1.Problem) error {
	var lines []string
	detail, room, left := &v1.PolicyProblems{}, 1500, 0
	for _, p := range problems {
		if p.Warning {
			continue
		}
		line := policy.Describe(p)
		if room -= len(line) + 20; room < 0 && len(lines) > 0 {
			left++
			continue
		}
		lines, detail.Problems = append(lines, line), append(detail.Problems, p)
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which `interlock check` lists", left))
	}
	return &policyError{brief: refuse(codes.InvalidArgument, "INVALID_POLICY", strings.Join(lines, "\n"), detail), problems: problems}
}

// A policyError is brief over gRPC, and whole over HTTP.
type policyError struct {
	brief    error
	problems []*v1.Problem
}

func (e *policyError) Error() string              { return e.whole().Message() }
func (e *policyError) GRPCStatus() *status.Status { return status.Convert(e.brief) }

func (e *policyError) whole() *status.Status {
	lines := make([]string, len(e.problems))
	for i, p := range e.problems {
		lines[i] = policy.Describe(p)
	}
	return status.Convert(refuse(codes.InvalidArgument, "INVALID_POLICY", strings.Join(lines, "\n"), &v1.PolicyProblems{Problems: e.problems}))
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
		return notFound("%v", err)
	case errors.Is(err, session.ErrNotPending):
		return refuse(codes.FailedPrecondition, "APPROVAL_NOT_PENDING", err.Error())
	case errors.Is(err, store.ErrLastAdmin):
		return refuse(codes.FailedPrecondition, "LAST_ADMIN_KEY", err.Error())
	case errors.Is(err, store.ErrNoNextSecret):
		return refuse(codes.FailedPrecondition, "NO_NEXT_SECRET", err.Error()+"; first start every replica with a new one in INTERLOCK_NEXT_SECRET")
	case errors.Is(err, store.ErrWouldHideDamage):
		return refuse(codes.FailedPrecondition, "LOG_DAMAGED", err.Error()+"; nothing was deleted")
	case errors.Is(err, store.ErrOverloaded):
		return errOverloaded(err.Error())
	case errors.Is(err, store.ErrUnavailable):
		s.outage.Do(func() { s.log.Error("requests are failing", "method", method, "error", err) })
		return refuse(codes.Unavailable, "DATABASE_UNAVAILABLE", "the database is unavailable; try again")
	}
	s.log.Error("a request failed", "method", method, "error", err)
	if errors.Is(err, store.ErrDamaged) {
		return refuse(codes.DataLoss, "DATA_DAMAGED", err.Error())
	}
	return refuse(codes.Internal, "INTERNAL", "the request failed; the server's log says why")
}
