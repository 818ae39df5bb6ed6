package proxy

import (
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/interlock-pdp/interlock/internal/host/proxy/wire"
)

// A refusal is an error of the proxy's own.
type refusal struct {
	status        int
	code, message string
}

// final is the one status that no SDK or coding agent retries.
const final = http.StatusBadRequest

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status, code, fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) body(api wire.API) wire.Value {
	return api.Error(r.status, "interlock_"+r.code, "Interlock: "+r.message)
}

func (r *refusal) write(w http.ResponseWriter, api wire.API) {
	w.Header().Set("Content-Type", "application/json")
	if r.status < http.StatusInternalServerError {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body(api)) //nolint:gosec // It is JSON, and is served as that.
}

// A vendorFailure is an answer with the status of an error.
type vendorFailure struct {
	status int
	header http.Header
	body   []byte
}

func (f *vendorFailure) Error() string {
	return fmt.Sprintf("the vendor answered with status %d", f.status)
}

func uncheckable(cause error) *refusal {
	return refuse(final, "invalid_request", "The request cannot be checked: %v.", cause)
}

func unreadable(cause error) *refusal {
	return refuse(http.StatusBadGateway, "reply_unreadable", "The model's reply was withheld, because it could not be read: %v.", cause)
}

// asRefusal takes any other error for one from Interlock.
func asRefusal(err error) *refusal {
	if r, is := errors.AsType[*refusal](err); is {
		return r
	}
	if f, is := errors.AsType[*vendorFailure](err); is {
		return refuse(f.status, "vendor_failed", "After a denied call the model was asked again, and %v: %.500s", f, f.body)
	}
	if status.Code(err) == codes.InvalidArgument {
		return refuse(final, "invalid_request", "The request cannot be checked: %s", status.Convert(err).Message())
	}
	return refuse(http.StatusServiceUnavailable, "not_checked", "Nothing passes until it can be checked: %v", err)
}
