package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/interlock-pdp/interlock/judge"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// failureOf posts to address and returns the failure that it expects.
func failureOf(t *testing.T, address, key string) *judge.Failure {
	t.Helper()
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, http.NoBody)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := New(judge.Target{Model: "m-1", Base: base, Key: key, KeyOrigin: "MY_KEY"}).Do(req)
	if err == nil {
		_ = resp.Body.Close()
	}
	failure, ok := errors.AsType[*judge.Failure](err)
	if !ok {
		t.Fatalf("error = %v, want a failure", err)
	}
	return failure
}

func TestStatuses(t *testing.T) {
	for _, c := range []struct {
		status      int
		body, cause string
		transient   bool
	}{
		{400, "bad field", "the provider rejected the request", false},
		{400, "context_length_exceeded", "the prompt is longer than the model's context", false},
		{401, "", "the provider rejected the key from MY_KEY", false},
		{403, "", `the key from MY_KEY may not use the model "m-1"`, false},
		{404, "model_not_found", `the provider has no model "m-1"`, false},
		{404, "page not found", "the provider's API is not at the judge's URL", false},
		{408, "", "the provider failed", true},
		{429, "slow down", "the provider's rate limit was reached", true},
		{429, "insufficient_quota", "the provider's quota is used up", false},
		{429, `{"type":"budget_exceeded"}`, "the provider's quota is used up", false},
		{400, "Budget has been exceeded! Max budget: 10", "the provider's quota is used up", false},
		{400, "You have reached your specified API usage limits.", "the provider's quota is used up", false},
		{429, `{"error_code":"enforced_spend_limit_reached"}`, "the provider's quota is used up", false},
		{429, `{"quotaId":"GenerateRequestsPerDayPerProject"}`, "the provider's quota is used up", false},
		{429, `You exceeded your current quota {"quotaId":"GenerateRequestsPerMinute"}`, "the provider's rate limit was reached", true},
		{400, `{"code":"content_filter"}`, "the provider's content filter refused the prompt", false},
		{409, "", "the provider failed", true},
		{500, "exceeds the context size", "the prompt is longer than the model's context", false},
		{503, "", "the provider failed", true},
	} {
		got := failureOf(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3")
			http.Error(w, c.body, c.status)
		}), "k1")
		want := judge.Failure{Cause: fmt.Sprintf("%s (HTTP %d)", c.cause, c.status), Detail: c.body, Transient: c.transient, RetryAfter: 3 * time.Second}
		want.Rejected = c.cause == "the provider rejected the request"
		if *got != want {
			t.Errorf("got %#v, want %#v", *got, want)
		}
	}
}

func TestBrokenExchanges(t *testing.T) {
	selfSigned := httptest.NewTLSServer(http.NotFoundHandler())
	defer selfSigned.Close()
	dropping := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	short := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") })
	huge := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, maxReplyBytes+1)) })
	for address, want := range map[string]judge.Failure{
		dropping:       {Cause: "the connection to the provider failed", Transient: true},
		short:          {Cause: "the connection to the provider failed", Transient: true},
		huge:           {Cause: "the provider's reply is larger than 4 MiB"},
		selfSigned.URL: {Cause: "the provider's TLS certificate is not trusted"},

		strings.Replace(short, "http:", "https:", 1): {Cause: "the judge's URL says https, but the provider speaks http"},
	} {
		if got := failureOf(t, address, ""); got.Cause != want.Cause || got.Transient != want.Transient {
			t.Errorf("got %#v, want %#v", *got, want)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	got := failureOf(t, serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP), "")
	if want := "the provider's API is not at the judge's URL (HTTP 307)"; got.Cause != want {
		t.Errorf("cause = %q, want %q", got.Cause, want)
	}
}

func TestDetailHoldsNoSecret(t *testing.T) {
	padding := strings.Repeat("x", maxDetailBytes-len("Basic *** *** *** ***"))
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, "Basic YWRhOmh1bnRlcjI= ada\nhunter2 "+padding+"the-long-key and more")
	})
	got := failureOf(t, strings.Replace(address, "//", "//ada:hunter2@", 1), "the-long-key")
	if want := "Basic *** *** *** " + padding + "***"; got.Detail != want {
		t.Errorf("detail = %q, want %q", got.Detail, want)
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inAMinute := time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)
		for header, want := range map[string]time.Duration{"7": 7 * time.Second, inAMinute: time.Minute, "": 0, "soon": 0} {
			if got := retryAfter(http.Header{"Retry-After": {header}}, ""); got != want {
				t.Errorf("retryAfter(%q) = %s, want %s", header, got, want)
			}
		}
		if got := retryAfter(http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250.5"}}, ""); got != 250500*time.Microsecond {
			t.Errorf("milliseconds gave %s", got)
		}
		if got := retryAfter(nil, `{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.5s"}`); got != 1500*time.Millisecond {
			t.Errorf("a delay in the body gave %s", got)
		}
	})
}
