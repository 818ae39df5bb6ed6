package interlock

import (
	"errors"
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/transport"
)

// An Error is a request that got no answer. The tool must not run.
type Error struct {
	Code codes.Code
	// Reason is the server's stable name for the cause, such as KEY_INVALID, if it gave one.
	Reason  string
	Message string
	status  *status.Status
}

func (e *Error) Error() string { return "interlock: " + e.Message }

// GRPCStatus returns the status behind the error.
func (e *Error) GRPCStatus() *status.Status { return e.status }

// Retryable reports whether the same request may succeed later.
func (e *Error) Retryable() bool {
	return e.Code == codes.Unavailable || e.Code == codes.DeadlineExceeded
}

// Feedback returns the result to give a model whose call could not be checked because of err.
// It does not show the cause, and does not taint the session.
func Feedback(err error) string {
	e, ok := errors.AsType[*Error](err)
	return feedback.Key(nil).Write(feedback.NotChecked(ok && e.Retryable()))
}

func (c *Client) failure(err error) error {
	if err == nil {
		return nil
	}
	s := status.Convert(err)
	e := &Error{Code: s.Code(), Message: s.Message(), status: s}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			e.Reason = info.Reason
		}
	}
	if e.Retryable() && e.Reason == "" {
		e.Message = fmt.Sprintf("no answer from %s: %s", c.config.Server, transport.WithAdvice(e.Message))
	}
	return e
}
