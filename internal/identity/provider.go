// Package identity learns who people and workloads are from an OpenID Connect provider, and what their groups may do.
package identity

import (
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/interlock-pdp/interlock/internal/transport"
)

// ErrUnavailable means that a token could not be checked, and not that it is bad.
var ErrUnavailable = errors.New("the identity provider cannot be reached")

const (
	patience = 5 * time.Second
	// Signing keys are read again at keysLast, and for a token that none has signed, but at most once in keysRest.
	keysLast, keysRest = 10 * time.Minute, time.Second
)

// A Provider is not asked anything before its first use, so a server starts while it is down.
type Provider struct {
	issuer  string
	client  *http.Client
	known   atomic.Pointer[metadata]
	reading singleflight.Group
}

type metadata struct {
	found *oidc.Provider
	keys  oidc.StaticKeySet
	// read is when the provider was last asked, and err why that failed. Earlier keys then stay.
	read time.Time
	err  error
}

// NewProvider takes an issuer as its tokens spell it.
func NewProvider(issuer string) (*Provider, error) {
	u, err := url.Parse(issuer)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !transport.IsLoopback(u.Host)) {
		return nil, errors.New("an issuer must be an https URL, or http on loopback")
	}
	p := &Provider{issuer: issuer, client: &http.Client{Timeout: patience}}
	p.known.Store(&metadata{})
	return p, nil
}

// metadata waits only if what is known was read before a time.
func (p *Provider) metadata(ctx context.Context, since time.Time) *metadata {
	known := p.known.Load()
	if known.read.Before(since) {
		select {
		case <-p.reading.DoChan("", p.read):
		case <-ctx.Done():
			return &metadata{err: ctx.Err()}
		}
	} else if time.Since(known.read) > keysLast {
		p.reading.DoChan("", p.read)
	}
	return p.known.Load()
}

func (p *Provider) read() (any, error) {
	fresh, err := p.discover(oidc.ClientContext(context.Background(), p.client))
	if err != nil {
		fresh = *p.known.Load()
		fresh.err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	fresh.read = time.Now()
	p.known.Store(&fresh)
	return nil, nil
}

func (p *Provider) discover(ctx context.Context) (m metadata, _ error) {
	found, err := oidc.NewProvider(ctx, p.issuer)
	if err != nil {
		return m, err
	}
	var links struct {
		Keys string `json:"jwks_uri"`
	}
	if err := found.Claims(&links); err != nil {
		return m, err
	}
	response, err := p.client.Get(links.Keys)
	if err != nil {
		return m, err
	}
	defer response.Body.Close()
	var set struct{ Keys []json.RawMessage }
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&set); err != nil || len(set.Keys) == 0 {
		return m, fmt.Errorf("its signing keys cannot be read: status %d", response.StatusCode)
	}
	for _, text := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			m.keys.PublicKeys = append(m.keys.PublicKeys, crypto.PublicKey(key.Key))
		}
	}
	m.found = found
	return m, nil
}

var algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// verify returns no error that repeats the token.
func (p *Provider) verify(ctx context.Context, text, audience string) (*oidc.IDToken, error) {
	keys := &signatures{Provider: p}
	token, err := oidc.NewVerifier(p.issuer, keys, &oidc.Config{ClientID: audience, SupportedSigningAlgs: algorithms}).Verify(ctx, text)
	if _, hasExpired := errors.AsType[*oidc.TokenExpiredError](err); hasExpired {
		return nil, errors.New("the token has expired")
	}
	switch {
	case keys.unavailable != nil:
		return nil, keys.unavailable
	case err != nil:
		return nil, fmt.Errorf("the token is not one that %s has signed for the audience %q", p.issuer, audience)
	}
	return token, nil
}

// signatures keeps the reason why one could not be checked, which the verifier would lose.
type signatures struct {
	*Provider
	unavailable error
}

func (s *signatures) VerifySignature(ctx context.Context, token string) ([]byte, error) {
	if payload, err := s.metadata(ctx, time.Time{}.Add(1)).keys.VerifySignature(ctx, token); err == nil {
		return payload, nil
	}
	fresh := s.metadata(ctx, time.Now().Add(-keysRest))
	payload, err := fresh.keys.VerifySignature(ctx, token)
	if err != nil {
		s.unavailable = fresh.err
	}
	return payload, err
}
