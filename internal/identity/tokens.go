package identity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// A Person is who a token names. It may be a workload.
type Person struct {
	Name   string
	Groups []string
	// IsWorkload means that the token lacks the claim for a name, which is then its sub.
	IsWorkload bool
	// Attributes has those of the wanted claims that the token has.
	Attributes map[string]any
	Expires    time.Time
}

// Claims says where a provider's tokens have what is needed. A name with dots may be a path, as in realm_access.roles.
type Claims struct {
	Name, Groups string
	Attributes   []string
}

// Tokens checks those for one audience. It is safe for concurrent use.
type Tokens struct {
	provider *Provider
	audience string
	// notFor is an audience whose tokens others hold, and which must not pass here. It may be empty.
	notFor  string
	claims  Claims
	checked *lru.Cache[digest.Sum, checked]
}

type checked struct {
	Person
	until time.Time
}

// Tokens refuses one that is also for the audience notFor, if that is set.
func (p *Provider) Tokens(audience, notFor string, claims Claims) *Tokens {
	const mostKept = 1 << 14
	cache, _ := lru.New[digest.Sum, checked](mostKept) // Its size is positive.
	return &Tokens{provider: p, audience: audience, notFor: notFor, claims: claims, checked: cache}
}

// IsToken tells one from a key.
func IsToken(text string) bool {
	return strings.HasPrefix(text, "eyJ") && strings.Count(text, ".") == 2
}

// Check returns a person who must not be changed.
func (t *Tokens) Check(ctx context.Context, text string) (Person, error) {
	const keptFor = time.Minute
	key, now := digest.Of(text), time.Now()
	if c, isKept := t.checked.Get(key); isKept && now.Before(c.until) && now.Before(c.Expires) {
		return c.Person, nil
	}
	claims, expires, err := t.claimsOf(ctx, text)
	if err != nil {
		return Person{}, err
	}
	p, err := t.claims.personIn(claims)
	if p.Expires = expires; err == nil {
		t.checked.Add(key, checked{p, now.Add(keptFor)})
	}
	return p, err
}

// CheckNamed refuses a workload, since one person under two names could approve their own call.
func (t *Tokens) CheckNamed(ctx context.Context, text string) (Person, error) {
	return t.named(t.Check(ctx, text))
}

func (t *Tokens) named(p Person, err error) (Person, error) {
	if err == nil && p.IsWorkload {
		err = fmt.Errorf("the token lacks the claim %q", t.claims.Name)
	}
	return p, err
}

func (t *Tokens) claimsOf(ctx context.Context, text string) (claims map[string]any, expires time.Time, _ error) {
	const mostBytes = 32 << 10
	if len(text) > mostBytes {
		return nil, expires, fmt.Errorf("the token has more than %d KiB", mostBytes>>10)
	}
	token, err := t.provider.verify(ctx, text, t.audience)
	switch {
	case err != nil:
		return nil, expires, err
	case slices.Contains(token.Audience, t.notFor):
		return nil, expires, fmt.Errorf("the token is also for the audience %q, which agents hold", t.notFor)
	case token.Claims(&claims) != nil:
		return nil, expires, errors.New("the token's claims cannot be read")
	}
	return claims, token.Expiry, nil
}

func claimAt(claims map[string]any, name string) any {
	if value, has := claims[name]; has {
		return value
	}
	if first, rest, isPath := strings.Cut(name, "."); isPath {
		inner, _ := claims[first].(map[string]any)
		return claimAt(inner, rest)
	}
	return nil
}

func (c Claims) personIn(claims map[string]any) (p Person, _ error) {
	p.Name, _ = claimAt(claims, c.Name).(string)
	if isVerified := claims["email_verified"]; c.Name == "email" && p.Name != "" && (isVerified == false || isVerified == "false") {
		return p, errors.New("the provider has not verified the token's mail address")
	}
	if p.IsWorkload = p.Name == ""; p.IsWorkload {
		p.Name, _ = claims["sub"].(string)
	}
	const longest = 512
	if p.Name == "" || len(p.Name) > longest || strings.ContainsFunc(p.Name, unicode.IsControl) {
		return p, fmt.Errorf("the token has no name on one line in %q or in sub", c.Name)
	}
	groups, isList := claimAt(claims, c.Groups).([]any)
	if !isList {
		groups = []any{claimAt(claims, c.Groups)}
	}
	for _, group := range groups {
		if name, isText := group.(string); isText {
			p.Groups = append(p.Groups, name)
		}
	}
	p.Attributes = map[string]any{}
	for _, name := range c.Attributes {
		if value := claimAt(claims, name); value != nil {
			p.Attributes[name] = value
		}
	}
	return p, nil
}
