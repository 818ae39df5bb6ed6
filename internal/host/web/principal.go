package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Headers name those that say who a request is for. Any may be empty.
type Headers struct {
	// Principal and Roles are set by an authenticating proxy.
	Principal, Roles string
	// Token has the caller's own from the identity provider, with or without Bearer before it.
	Token string
}

// A Refusal says why a caller is not known.
type Refusal struct {
	Status int
	Reason string
}

// Identify returns no principal if no header is to name one.
func (h Headers) Identify(r *http.Request, client *interlock.Client) (interlock.Principal, *Refusal) {
	name := cmp.Or(h.Token, h.Principal)
	value := r.Header.Get(name)
	switch {
	case name == "":
		return interlock.Principal{}, nil
	case value == "" || len(r.Header.Values(name)) > 1 || !utf8.ValidString(value):
		return interlock.Principal{}, &Refusal{http.StatusUnauthorized, "the request needs one " + name + " header"}
	case h.Token == "":
		return interlock.Principal{ID: value, Roles: rolesIn(r.Header.Values(h.Roles))}, nil
	}
	if scheme, token, hasScheme := strings.Cut(value, " "); hasScheme && strings.EqualFold(scheme, "Bearer") {
		value = token
	}
	return verify(r.Context(), client, value)
}

// verify asks before the token's first use, since a host must not let a forged one near another caller's session.
func verify(ctx context.Context, client *interlock.Client, token string) (interlock.Principal, *Refusal) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := v1.NewCallerServiceClient(client.Conn()).VerifyPrincipal(ctx, &v1.VerifyPrincipalRequest{Token: token})
	switch fault := status.Convert(err); {
	case err == nil:
		return interlock.Principal{ID: reply.Principal.Id, Roles: reply.Principal.Roles, Token: token}, nil
	case fault.Code() == codes.InvalidArgument:
		return interlock.Principal{}, &Refusal{http.StatusUnauthorized, fault.Message()}
	default:
		return interlock.Principal{}, &Refusal{http.StatusServiceUnavailable, "the token cannot be checked: " + fault.Message()}
	}
}

func rolesIn(values []string) (roles []string) {
	for role := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if role = strings.TrimSpace(role); role != "" {
			roles = append(roles, role)
		}
	}
	return roles
}
