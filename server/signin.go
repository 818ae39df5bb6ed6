package server

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/identity"
	"github.com/interlock-pdp/interlock/internal/refusal"
)

// People says how a server knows them. Each of the first three may be nil.
type People struct {
	SignIn *identity.SignIn
	// Callers checks the tokens that stand in for a key, and Principals those of end users.
	Callers, Principals *identity.Tokens
	Grants              identity.Grants
}

func keyOf(p identity.Person) *v1.Key {
	key := &v1.Key{Name: p.Name, Groups: distinct(p.Groups), ExpireTime: timestamppb.New(p.Expires), SignedIn: true}
	if !p.IsWorkload { // A workload is no approver.
		key.Person = p.Name
	}
	return key
}

func loggedAs(person string) string { return "person:" + person }

// granted returns a key as it counts for a request that any of some scopes allows. That of a person who is signed in has their name as its ID.
func (s *Server) granted(key *v1.Key, wanted []string) *v1.Key {
	if !key.SignedIn {
		return key
	}
	key = proto.CloneOf(key)
	key.Id = loggedAs(key.Name)
	key.Scopes, key.Agents = s.config.People.Grants.For(key.Name, key.Groups, wanted)
	return key
}

// callerAs returns the caller as they would count in a request that needs another scope.
func (s *Server) callerAs(c caller, scope string) caller {
	c.Key = s.granted(c.Key, []string{scope})
	return c
}

// tokenFault tells a bad token from one that could not be checked.
func (s *Server) tokenFault(err error, code codes.Code, reason string) error {
	if errors.Is(err, identity.ErrUnavailable) {
		s.outage.Do(func() { s.log.Error("tokens cannot be checked", "error", err) })
		return refusal.New(codes.Unavailable, "PROVIDER_UNAVAILABLE", identity.ErrUnavailable.Error()+"; try again")
	}
	return refusal.New(code, reason, err.Error())
}

func (s callerService) GetProvider(ctx context.Context, _ *v1.GetProviderRequest) (*v1.GetProviderResponse, error) {
	if s.config.People.SignIn == nil {
		return &v1.GetProviderResponse{}, nil
	}
	address, err := s.config.People.SignIn.AuthorizationURL(ctx)
	if err != nil {
		return nil, s.tokenFault(err, codes.Unavailable, "PROVIDER_UNAVAILABLE")
	}
	return &v1.GetProviderResponse{AuthorizationUrl: address}, nil
}

func (s callerService) SignIn(ctx context.Context, r *v1.SignInRequest) (*v1.SignInResponse, error) {
	const longest = 16 << 10
	flow := s.config.People.SignIn
	switch {
	case flow == nil:
		return nil, refusal.New(codes.FailedPrecondition, "NO_PROVIDER", "this server has no identity provider")
	case r.Code == "" || r.CodeVerifier == "" || proto.Size(r) > longest:
		return nil, refusal.Invalid("code and code_verifier are required, and may have %d bytes", longest)
	case !s.signIns.Allow():
		return nil, refusal.Overloaded("sign-ins come too fast")
	}
	person, err := flow.Exchange(ctx, r.Code, r.CodeVerifier, r.RedirectUri)
	if err != nil {
		return nil, s.tokenFault(err, codes.Unauthenticated, "SIGN_IN_REFUSED")
	}
	person.Expires = time.Now().Add(flow.Lasts)
	key, secret := keyOf(person), NewSecret()
	if len(s.granted(key, nil).Scopes) == 0 {
		return nil, refusal.Forbidden("%.128q is in no group to which this server gives a scope", person.Name)
	}
	key.CreatorKeyId = loggedAs(person.Name)
	if key, err = s.store.AddKey(ctx, key, secret); err != nil {
		return nil, err
	}
	s.log.Info("signed in", "person", person.Name, "created_key_id", key.Id)
	return &v1.SignInResponse{Key: s.granted(key, nil), Secret: secret}, nil
}

func (s callerService) SignOut(ctx context.Context, _ *v1.SignOutRequest) (*v1.SignOutResponse, error) {
	c := callerOf(ctx)
	key := c.snapshot.Key(c.hash)
	if !key.GetSignedIn() {
		return &v1.SignOutResponse{}, nil
	}
	defer s.catalog.Refresh(ctx)
	return &v1.SignOutResponse{}, s.store.RevokeKey(ctx, key, c.Id)
}

func (s callerService) VerifyPrincipal(ctx context.Context, r *v1.VerifyPrincipalRequest) (*v1.VerifyPrincipalResponse, error) {
	if r.Token == "" {
		return nil, refusal.Invalid("token is required")
	}
	who := &v1.SessionHistory{Principal: &v1.Principal{Token: r.Token}}
	err := s.verifyPrincipal(ctx, who)
	return &v1.VerifyPrincipalResponse{Principal: who.Principal}, err
}

// verifyPrincipal puts the claims of a principal's token in its place, so that nothing later sees the token. who may be nil.
func (s *Server) verifyPrincipal(ctx context.Context, who *v1.SessionHistory) error {
	claimed := who.GetPrincipal()
	if claimed.GetToken() == "" {
		if claimed != nil {
			claimed.Verified = false
		}
		return nil
	}
	who.Principal = nil
	if s.config.People.Principals == nil {
		return refusal.New(codes.FailedPrecondition, "NO_PROVIDER", "the principal has a token, but this server has no --principal-audience")
	}
	person, err := s.config.People.Principals.CheckNamed(ctx, claimed.Token)
	if err != nil {
		return s.tokenFault(err, codes.InvalidArgument, "PRINCIPAL_TOKEN_INVALID")
	}
	who.Principal = &v1.Principal{Id: person.Name, Roles: slices.Clone(person.Groups), Verified: true}
	if len(person.Attributes) > 0 {
		who.Principal.Attributes, err = structpb.NewStruct(person.Attributes)
	}
	return err
}
