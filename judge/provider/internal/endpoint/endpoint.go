// Package endpoint is the HTTP client that providers share. It turns every failed exchange into a
// judge.Failure that holds no secret.
package endpoint

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/interlock-pdp/interlock/judge"
)

const (
	maxReplyBytes  = 4 << 20
	maxDetailBytes = 300
	// maxIdleConns is high so that the judge's concurrency, not the pool, decides how many stay open.
	maxIdleConns = 1024
)

// ErrForeignReply is the failure for a reply that is not in the provider's format.
var ErrForeignReply = &judge.Failure{Cause: "the reply is not in the provider's format; check the judge's URL"}

// A Client sends requests to one provider.
type Client struct {
	target  judge.Target
	http    *http.Client
	secrets []string
}

// New returns a Client that keeps the key, and any credentials in the URL, out of its errors.
func New(t judge.Target) *Client {
	c := &Client{target: t, secrets: []string{t.Key}, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: maxIdleConns,
			IdleConnTimeout:     90 * time.Second,
			// A handshake outlives the request that started it, so it needs a bound of its own.
			TLSHandshakeTimeout: 10 * time.Second,
			// Pings find an HTTP/2 connection that died silently, which every question would share.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
		},
		// A redirect would send the conversation to a place that the operator did not name.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if user := t.Base.User; user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		c.secrets = append(c.secrets, basic, user.String(), password, user.Username())
	}
	return c
}

// Do returns a response with status 200 whose body is already in memory, or a *judge.Failure.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.withDetail(networkFailure(err), err.Error())
	}
	defer func(body io.Closer) { _ = body.Close() }(resp.Body)
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, c.withDetail(c.statusFailure(resp, string(body)), string(body))
	case err != nil:
		return nil, c.withDetail(networkFailure(err), err.Error())
	case len(body) > maxReplyBytes:
		return nil, &judge.Failure{Cause: "the provider's reply is larger than 4 MiB"}
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// RoundTrip is Do, for an SDK that wants an http.Client.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) { return c.Do(req) }

// Unwrap returns the Failure behind an SDK's error. Any other error is the SDK's own, about a
// reply that it could not read.
func Unwrap(err error) *judge.Failure {
	if failure, ok := errors.AsType[*judge.Failure](err); ok {
		return failure
	}
	return ErrForeignReply
}

// withDetail removes secrets before it shortens the text, so that no part of one is left.
func (c *Client) withDetail(f *judge.Failure, text string) *judge.Failure {
	for _, secret := range c.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	f.Detail = strings.ToValidUTF8(text[:min(len(text), maxDetailBytes)], "")
	return f
}
