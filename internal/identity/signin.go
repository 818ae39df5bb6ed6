package identity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// SignIn is the server's side of the authorization code flow with PKCE.
type SignIn struct {
	// Tokens has the client's ID as its audience.
	*Tokens
	// Secret is empty for a public client.
	Secret string
	Scopes []string
	// Lasts is how long a person stays signed in.
	Lasts time.Duration
}

func (s *SignIn) config(ctx context.Context) (*oauth2.Config, error) {
	m := s.provider.metadata(ctx, time.Time{}.Add(1))
	if m.err != nil {
		m = s.provider.metadata(ctx, time.Now().Add(-keysRest))
	}
	if m.err != nil {
		return nil, m.err
	}
	config := &oauth2.Config{ClientID: s.audience, ClientSecret: s.Secret, Scopes: s.Scopes, Endpoint: m.found.Endpoint()}
	if s.Secret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return config, nil
}

// AuthorizationURL lacks only what is particular to one sign-in.
func (s *SignIn) AuthorizationURL(ctx context.Context) (string, error) {
	config, err := s.config(ctx)
	if err != nil {
		return "", err
	}
	return config.AuthCodeURL(""), nil
}

// Exchange returns who has signed in.
func (s *SignIn) Exchange(ctx context.Context, code, verifier, redirect string) (Person, error) {
	config, err := s.config(ctx)
	if err != nil {
		return Person{}, err
	}
	config.RedirectURL = redirect
	tokens, err := config.Exchange(oidc.ClientContext(ctx, s.provider.client), code, oauth2.VerifierOption(verifier))
	if refused, isAnswer := errors.AsType[*oauth2.RetrieveError](err); isAnswer && refused.ErrorCode != "" {
		return Person{}, fmt.Errorf("the provider refused the sign-in: %.100s", refused.ErrorCode)
	}
	if err != nil {
		return Person{}, ErrUnavailable
	}
	text, _ := tokens.Extra("id_token").(string)
	claims, _, err := s.claimsOf(ctx, text)
	if err == nil {
		err = s.complete(ctx, claims, tokens)
	}
	if err != nil {
		return Person{}, err
	}
	return s.named(s.claims.personIn(claims))
}

// complete asks for the claims that an ID token lacks, since many providers give them only so.
func (s *SignIn) complete(ctx context.Context, claims map[string]any, tokens *oauth2.Token) error {
	provider := s.provider.known.Load().found
	if claimAt(claims, s.claims.Name) != nil && claimAt(claims, s.claims.Groups) != nil || provider.UserInfoEndpoint() == "" {
		return nil
	}
	var more map[string]any
	info, err := provider.UserInfo(oidc.ClientContext(ctx, s.provider.client), oauth2.StaticTokenSource(tokens))
	if err != nil || info.Claims(&more) != nil || info.Subject != claims["sub"] {
		return fmt.Errorf("%w: it gave no details of the person", ErrUnavailable)
	}
	for name, value := range more {
		if claims[name] == nil {
			claims[name] = value
		}
	}
	return nil
}
