package endpoint

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/interlock-pdp/interlock/judge"
)

// Providers agree on no code for these failures, so they are known by their wording.
var (
	overflow     = regexp.MustCompile(`(?i)context[ _](length|size|window)|prompt is too long`)
	missingModel = regexp.MustCompile(`(?i)model_not_found|invalid model|model.{0,200}(not found|does not exist)`)
)

func statusFailure(resp *http.Response, body string) *judge.Failure {
	var f judge.Failure
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized:
		f.Cause = "the provider rejected the key"
	case status == http.StatusForbidden:
		f.Cause = "the key may not use this model"
	case status == http.StatusPaymentRequired || strings.Contains(body, "insufficient_quota"):
		f.Cause = "the provider's quota is used up"
	case status == http.StatusTooManyRequests:
		f.Cause, f.Transient = "the provider's rate limit was reached", true
	case status == http.StatusRequestEntityTooLarge || overflow.MatchString(body):
		f.Cause = "the prompt is longer than the model's context"
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		f.Cause, f.Transient = "the provider failed", true
	case missingModel.MatchString(body):
		f.Cause = "the provider has no such model"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status < http.StatusBadRequest:
		f.Cause = "the provider's API is not at the judge's URL"
	default:
		f.Cause = "the provider rejected the request"
	}
	f.Cause += fmt.Sprintf(" (HTTP %d)", resp.StatusCode)
	f.RetryAfter = retryAfter(resp.Header.Get("Retry-After"))
	return &f
}

// retryAfter reads a number of seconds or a date. Anything else asks for no wait.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), 24*time.Hour)
	}
	return 0
}

func networkFailure(err error) *judge.Failure {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &judge.Failure{Cause: "the provider's TLS certificate is not trusted"}
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return &judge.Failure{Cause: "the provider's host name did not resolve", Transient: !dns.IsNotFound}
	}
	switch {
	case errors.Is(err, http.ErrSchemeMismatch):
		return &judge.Failure{Cause: "the judge's URL says https, but the provider speaks http"}
	case errors.Is(err, syscall.ECONNREFUSED):
		return &judge.Failure{Cause: "the provider refused the connection", Transient: true}
	default:
		return &judge.Failure{Cause: "the connection to the provider failed", Transient: true}
	}
}
