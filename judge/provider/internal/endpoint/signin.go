package endpoint

import (
	"context"
	"time"

	"github.com/interlock-pdp/interlock/judge"
)

// A TokenSource gets a bearer token from a cloud's identity service.
type TokenSource func(ctx context.Context) (token string, expiry time.Time, err error)

// A signIn keeps a token, since some sources start a program for each.
type signIn struct {
	source TokenSource
	// turn guards the rest, and can be waited for with a deadline.
	turn   chan struct{}
	token  string
	expiry time.Time
}

// SignIn makes the client send tokens from source. credentials is what errors call them.
func (c *Client) SignIn(credentials string, source TokenSource) {
	c.credentials = credentials
	c.signIn = &signIn{source: source, turn: make(chan struct{}, 1)}
}

// Signed says that the requests come with credentials that are no key, and what errors call them.
func (c *Client) Signed(credentials string) { c.credentials = credentials }

// Token returns "" for a client that does not sign in. An error is a *judge.Failure.
func (c *Client) Token(ctx context.Context) (string, error) {
	s := c.signIn
	if s == nil {
		return "", nil
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return "", c.NoCredentials(ctx.Err())
	}
	if time.Until(s.expiry) < time.Minute {
		token, expiry, err := s.source(ctx)
		if err != nil {
			return "", c.NoCredentials(err)
		}
		s.token, s.expiry = token, expiry
	}
	return s.token, nil
}

// NoCredentials is the failure for credentials that could not be had. Their service may only be down.
func (c *Client) NoCredentials(cause error) *judge.Failure {
	return c.withDetail(&judge.Failure{Cause: c.credentials + " could not be found or renewed", Transient: true}, cause.Error())
}
