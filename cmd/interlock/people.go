package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/identity"
	"github.com/interlock-pdp/interlock/server"
)

// peopleOptions say how a server uses identity providers.
type peopleOptions struct {
	issuer, clientID, audience string
	signIn                     identity.SignIn
	claims                     identity.Claims
	grants                     []string

	principalIssuer, principalAudience string
	principalClaims                    identity.Claims
}

func peopleFlags(cmd *cobra.Command) *peopleOptions {
	o, f := &peopleOptions{}, cmd.Flags()
	f.StringVar(&o.issuer, "oidc-issuer", "", "the URL of your OpenID Connect provider, as its tokens spell it")
	f.StringVar(&o.clientID, "oidc-client-id", "", "the client with which people sign in to the console and the command line")
	f.StringVar(&o.signIn.Secret, "oidc-client-secret", "", "that client's secret, if it has one")
	f.StringSliceVar(&o.signIn.Scopes, "oidc-scopes", []string{"openid", "email", "profile"}, "what a sign-in asks for; some providers also need groups")
	f.DurationVar(&o.signIn.Lasts, "oidc-session", 8*time.Hour, "how long a person stays signed in")
	f.StringVar(&o.audience, "oidc-audience", "", "the audience of the provider's tokens that stand in for a key")
	f.StringVar(&o.claims.Name, "oidc-person-claim", "email", "the claim that names a person; a token without it is named by sub")
	f.StringVar(&o.claims.Groups, "oidc-groups-claim", "groups", "the claim with a person's groups, which may be a path such as realm_access.roles")
	f.StringArrayVar(&o.grants, "oidc-group", nil, "GROUP=SCOPES or GROUP=SCOPES@AGENTS: what its members may do; repeat for more")
	f.StringVar(&o.principalAudience, "principal-audience", "", "the audience of end users' tokens, from which a principal is taken")
	f.StringVar(&o.principalIssuer, "principal-issuer", "", "the provider of those tokens (default: --oidc-issuer)")
	f.StringVar(&o.principalClaims.Name, "principal-id-claim", "", "the claim with a principal's ID (default: --oidc-person-claim)")
	f.StringVar(&o.principalClaims.Groups, "principal-roles-claim", "", "the claim with a principal's roles (default: --oidc-groups-claim)")
	f.StringSliceVar(&o.principalClaims.Attributes, "principal-attribute-claims", nil, "the claims that become a principal's attributes")
	return o
}

func (o *peopleOptions) check() error {
	switch hasUse := o.clientID != "" || o.audience != ""; {
	case hasUse && o.issuer == "", o.principalAudience != "" && cmp.Or(o.principalIssuer, o.issuer) == "":
		return cli.Usagef("--oidc-issuer is needed")
	case hasUse != (o.grants != nil):
		return cli.Usagef("--oidc-group goes with --oidc-client-id or --oidc-audience, since nobody has a scope without it")
	case o.issuer != "" && !hasUse && o.principalAudience == "", o.principalIssuer != "" && o.principalAudience == "":
		return cli.Usagef("an issuer needs --oidc-client-id, --oidc-audience or --principal-audience")
	case o.audience != "" && o.audience == o.principalAudience:
		return cli.Usagef("--principal-audience must differ from --oidc-audience, or an agent could approve with its user's token")
	case o.signIn.Lasts < time.Minute:
		return cli.Usagef("--oidc-session must be at least 1m")
	case !slices.Contains(o.signIn.Scopes, "openid"):
		return cli.Usagef("--oidc-scopes must have openid")
	}
	return nil
}

func (o *peopleOptions) open() (people server.People, _ error) {
	if err := o.check(); err != nil {
		return people, err
	}
	for _, text := range o.grants {
		grant, err := identity.ParseGrant(text, server.Scopes)
		if err != nil {
			return people, cli.Usagef("--oidc-group: %w", err)
		}
		people.Grants = append(people.Grants, grant)
	}
	if o.principalAudience != "" {
		provider, err := identity.NewProvider(cmp.Or(o.principalIssuer, o.issuer))
		if err != nil {
			return people, cli.UsageError{Cause: err}
		}
		claims := o.principalClaims
		claims.Name, claims.Groups = cmp.Or(claims.Name, o.claims.Name), cmp.Or(claims.Groups, o.claims.Groups)
		people.Principals = provider.Tokens(o.principalAudience, "", claims)
	}
	if people.Grants == nil {
		return people, nil
	}
	provider, err := identity.NewProvider(o.issuer)
	if err != nil {
		return people, cli.UsageError{Cause: err}
	}
	if o.audience != "" {
		people.Callers = provider.Tokens(o.audience, o.principalAudience, o.claims)
	}
	if o.clientID != "" {
		o.signIn.Tokens, people.SignIn = provider.Tokens(o.clientID, "", o.claims), &o.signIn
	}
	return people, nil
}
