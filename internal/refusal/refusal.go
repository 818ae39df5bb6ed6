// Package refusal makes the errors that a caller of the API sees: a status, and a reason for programs.
package refusal

import (
	"fmt"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
)

// New makes a refusal. Programs may depend on reason, so a released one stays.
func New(code codes.Code, reason, message string, details ...protoadapt.MessageV1) error {
	s := status.New(code, strings.ToValidUTF8(message, "\ufffd"))
	if detailed, err := s.WithDetails(append(details, &errdetails.ErrorInfo{Domain: "interlock", Reason: reason})...); err == nil {
		s = detailed
	}
	return s.Err()
}

// Invalid refuses a request that is malformed.
func Invalid(format string, args ...any) error {
	return New(codes.InvalidArgument, "INVALID_REQUEST", fmt.Sprintf(format, args...))
}

// OverLimit refuses a request that has n of something.
func OverLimit(what string, n, limit int) error {
	return New(codes.InvalidArgument, "OVER_LIMIT", fmt.Sprintf("there are %d %s, and the limit is %d", n, what, limit))
}

// NotFound refuses a request for what does not exist.
func NotFound(format string, args ...any) error {
	return New(codes.NotFound, "NOT_FOUND", fmt.Sprintf(format, args...))
}

// UnknownAgent refuses a request about an agent with no policy.
func UnknownAgent(agent string) error {
	return NotFound("there is no policy for the agent %.128q", agent)
}

// Forbidden refuses a request that the caller's key does not cover.
func Forbidden(format string, args ...any) error {
	return New(codes.PermissionDenied, "FORBIDDEN", fmt.Sprintf(format, args...))
}

// Overloaded sheds a request that may be sent again.
func Overloaded(why string) error {
	return New(codes.Unavailable, "OVERLOADED", why+"; try again")
}
