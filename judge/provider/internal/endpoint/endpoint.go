// Package endpoint is the HTTP client that providers share. It turns every failed exchange into a
// judge.Failure that holds no secret.
package endpoint

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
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
	// credentials is what errors call them, or "" if there are none. signIn may be nil.
	credentials string
	signIn      *signIn
}

// New returns a Client that keeps the key, the headers and any credentials in the URL out of its errors.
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
	if t.Key != "" || len(t.Header) > 0 {
		c.credentials = "the key"
	}
	if t.Key != "" && t.KeyOrigin != "" {
		c.credentials += " from " + t.KeyOrigin
	}
	for _, values := range t.Header {
		for _, value := range values {
			c.secrets = append(c.secrets, value, strings.TrimPrefix(value, "Bearer "))
		}
	}
	if t.Base != nil && t.Base.User != nil {
		user := t.Base.User
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		c.secrets = append(c.secrets, basic, user.String(), password, user.Username())
	}
	return c
}

// Do returns a response with status 200 whose body is already in memory, or a *judge.Failure.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	token, err := c.Token(req.Context())
	if err != nil {
		return nil, err
	}
	req = req.Clone(req.Context())
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	maps.Copy(req.Header, c.target.Header)
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.withDetail(networkFailure(err), err.Error())
	}
	defer func(body io.Closer) { _ = body.Close() }(resp.Body)
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReplyBytes+1))
	var failure *judge.Failure
	switch {
	case resp.StatusCode != http.StatusOK:
		failure = c.statusFailure(resp, string(body))
	case err != nil:
		return nil, c.withDetail(networkFailure(err), err.Error())
	case len(body) > maxReplyBytes:
		return nil, &judge.Failure{Cause: "the provider's reply is larger than 4 MiB"}
	default:
		failure = c.failureInBody(resp, body)
	}
	if failure != nil {
		return nil, c.withDetail(failure, string(body), token, req.Header.Get("X-Amz-Security-Token"))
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
func (c *Client) withDetail(f *judge.Failure, text string, more ...string) *judge.Failure {
	for _, secret := range slices.Concat(c.secrets, more) {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	f.Detail = strings.ToValidUTF8(text[:min(len(text), maxDetailBytes)], "")
	return f
}
