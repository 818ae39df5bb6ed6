package endpoint

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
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
	overflow     = regexp.MustCompile(`(?i)context[ _](length|size|window|limit)|(prompt|input) is too long|input token count.{0,40}exceeds`)
	missingModel = regexp.MustCompile(`(?i)model_not_found|DeploymentNotFound|invalid model|model identifier is invalid|model.{0,200}(not found|does not exist)|"message":\s*"model: `)
	badKey       = regexp.MustCompile(`API_KEY_INVALID|API key (not valid|expired)|UnrecognizedClientException|ExpiredTokenException|InvalidSignatureException`)
	filtered     = regexp.MustCompile(`"code":\s*"content_filter"`)
	retryDelay   = regexp.MustCompile(`"retryDelay":\s*"([0-9.]{1,12}s)"`)
	noQuota      = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`insufficient_quota|billing_hard_limit|usage_limit_exceeded|credit_balance_exhausted`,              // OpenAI
		`credit balance is too low|specified (workspace )?API usage limits|spend_limit_(reached|exceeded)`, // Anthropic
		`"quotaId":\s*"\w*PerDay|spending cap`,                                                             // Google
		`ServiceQuotaExceededException|too many tokens per day`,                                            // Bedrock
		`budget_exceeded|ExceededBudget|budget has been exceeded|exceeded budget`,                          // LiteLLM
	}, "|"))
)

// statusFailure takes a reply whose status is not 200.
func (c *Client) statusFailure(resp *http.Response, body string) *judge.Failure {
	f := c.classify(resp.StatusCode, resp.Header.Get("X-Amzn-Errortype")+" "+body)
	f.Cause += fmt.Sprintf(" (HTTP %d)", resp.StatusCode)
	f.RetryAfter = retryAfter(resp.Header, body)
	return f
}

// failureInBody returns nil unless a reply with status 200 holds an error, as a gateway's does that had begun to answer.
func (c *Client) failureInBody(resp *http.Response, body []byte) *judge.Failure {
	var reply struct{ Error any }
	if json.Unmarshal(body, &reply) != nil || reply.Error == nil || reply.Error == "" {
		return nil
	}
	details, _ := reply.Error.(map[string]any)
	status, err := strconv.Atoi(fmt.Sprint(details["code"]))
	if err != nil || status < http.StatusBadRequest || status > 599 {
		status = http.StatusBadGateway
	}
	text, _ := json.Marshal(reply.Error) // It was JSON.
	f := c.classify(status, string(text))
	f.Cause += " (an error in a reply with HTTP 200)"
	f.RetryAfter = retryAfter(resp.Header, string(text))
	return f
}

func (c *Client) classify(status int, body string) *judge.Failure {
	var f judge.Failure
	switch {
	case c.credentials == "" && (status == http.StatusUnauthorized || status == http.StatusForbidden):
		f.Cause = "the provider wants a key, and none is set"
	case status == http.StatusPaymentRequired || noQuota.MatchString(body):
		f.Cause = "the provider's quota is used up"
	case status == http.StatusUnauthorized || badKey.MatchString(body):
		f.Cause = "the provider rejected " + cmp.Or(c.credentials, "the key")
	case status == http.StatusForbidden && strings.Contains(body, "prompt caching"):
		f.Cause, f.Rejected = "the provider rejected the request", true
	case status == http.StatusForbidden:
		f.Cause = fmt.Sprintf("%s may not use the model %q", c.credentials, c.target.Model)
	case status == http.StatusTooManyRequests:
		f.Cause, f.Transient = "the provider's rate limit was reached", true
	case status == http.StatusRequestEntityTooLarge || overflow.MatchString(body):
		f.Cause = "the prompt is longer than the model's context"
	case filtered.MatchString(body):
		f.Cause = "the provider's content filter refused the prompt"
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusFailedDependency:
		f.Cause, f.Transient = "the provider failed", true
	case missingModel.MatchString(body):
		f.Cause = fmt.Sprintf("the provider has no model %q", c.target.Model)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status < http.StatusBadRequest:
		f.Cause = "the provider's API is not at the judge's URL"
	default:
		f.Cause, f.Rejected = "the provider rejected the request", true
	}
	return &f
}

// retryAfter reads milliseconds, seconds or a date, or else the delay that Gemini puts in the body.
// Anything else asks for no wait.
func retryAfter(header http.Header, body string) (wait time.Duration) {
	if millis, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		wait = millis
	} else if seconds, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		wait = seconds
	} else if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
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
