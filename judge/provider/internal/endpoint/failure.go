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
	overflow     = regexp.MustCompile(`(?i)context[ _](length|size|window|limit)|prompt is too long|input token count.{0,40}exceeds`)
	missingModel = regexp.MustCompile(`(?i)model_not_found|invalid model|model.{0,200}(not found|does not exist)|"message":\s*"model: `)
	badKey       = regexp.MustCompile(`API_KEY_INVALID|API key (not valid|expired)`)
	noQuota      = regexp.MustCompile(`insufficient_quota|credit balance is too low`)
	retryDelay   = regexp.MustCompile(`"retryDelay":\s*"([0-9.]{1,12}s)"`)
)

func (c *Client) statusFailure(resp *http.Response, body string) *judge.Failure {
	var f judge.Failure
	key := strings.TrimSuffix("the key from "+c.target.KeyOrigin, " from ")
	switch status := resp.StatusCode; {
	case c.target.Key == "" && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		f.Cause = "the provider wants a key, and none is set"
	case status == http.StatusUnauthorized || badKey.MatchString(body):
		f.Cause = "the provider rejected " + key
	case status == http.StatusForbidden:
		f.Cause = fmt.Sprintf("%s may not use the model %q", key, c.target.Model)
	case status == http.StatusPaymentRequired || noQuota.MatchString(body):
		f.Cause = "the provider's quota is used up"
	case status == http.StatusTooManyRequests:
		f.Cause, f.Transient = "the provider's rate limit was reached", true
	case status == http.StatusRequestEntityTooLarge || overflow.MatchString(body):
		f.Cause = "the prompt is longer than the model's context"
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout:
		f.Cause, f.Transient = "the provider failed", true
	case missingModel.MatchString(body):
		f.Cause = fmt.Sprintf("the provider has no model %q", c.target.Model)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status < http.StatusBadRequest:
		f.Cause = "the provider's API is not at the judge's URL"
	default:
		f.Cause = "the provider rejected the request"
	}
	f.Cause += fmt.Sprintf(" (HTTP %d)", resp.StatusCode)
	f.RetryAfter = retryAfter(resp.Header.Get("Retry-After"), body)
	return &f
}

// retryAfter reads a number of seconds or a date, or else the delay that Gemini puts in the body.
// Anything else asks for no wait.
func retryAfter(header, body string) (wait time.Duration) {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = time.Until(date)
	} else if m := retryDelay.FindStringSubmatch(body); m != nil {
		wait, _ = time.ParseDuration(m[1])
	}
	return min(wait, 24*time.Hour)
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
