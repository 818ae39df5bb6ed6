// Package oidctest runs a real OpenID Connect provider inside a test. internal/console/test/provider.js says whom it knows.
package oidctest

import (
	"bufio"
	"errors"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2/clientcredentials"

	"github.com/interlock-pdp/interlock/internal/identity"
	"github.com/interlock-pdp/interlock/server"
)

// The audiences for which Install makes a server take tokens.
const (
	API   = "https://interlock.example"
	Users = "https://shop.example"
)

// A Provider is running.
type Provider struct {
	t      testing.TB
	Issuer string
	// Stop is also called when the test ends.
	Stop func()
}

// Start serves on a free loopback port.
func Start(t testing.TB) *Provider {
	p := &Provider{t: t}
	p.start("0")
	return p
}

// Restart serves at the same address with a new signing key.
func (p *Provider) Restart() {
	p.Stop()
	p.start(p.Issuer[strings.LastIndexByte(p.Issuer, ':')+1:])
}

func (p *Provider) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *Provider) start(port string) {
	_, here, _, _ := runtime.Caller(0)
	cmd := exec.Command("node", filepath.Join(here, "../../../console/test/provider.js"), port) //nolint:gosec // The port is its own.
	var said strings.Builder
	cmd.Stderr = &said
	in, err := cmd.StdinPipe()
	p.check(err)
	out, err := cmd.StdoutPipe()
	p.check(errors.Join(err, cmd.Start()))
	p.Stop = sync.OnceFunc(func() { _, _ = in.Close(), cmd.Wait() })
	p.t.Cleanup(p.Stop)
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if issuer, isReady := strings.CutPrefix(lines.Text(), "issuer "); isReady {
			p.Issuer = issuer
			return
		}
	}
	p.Stop()
	p.t.Fatalf("the provider did not start; run `make setup-console`:\n%s", &said)
}

// Token returns an access token of a person, or of the workload ci.
func (p *Provider) Token(name, audience string) string {
	config := clientcredentials.Config{ClientID: name, ClientSecret: "secret", TokenURL: p.Issuer + "/token", EndpointParams: url.Values{"resource": {audience}}}
	token, err := config.Token(p.t.Context())
	p.check(err)
	return token.AccessToken
}

// Browse signs in as a browser would, and returns the address to which the provider then sends it.
func (p *Provider) Browse(address, name string) *url.URL {
	jar, _ := cookiejar.New(nil) // It does not fail.
	browser := http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if "http://"+next.URL.Host != p.Issuer {
			return http.ErrUseLastResponse
		}
		next.URL.RawQuery = "name=" + name
		return nil
	}}
	reply, err := browser.Get(address)
	p.check(err)
	defer reply.Body.Close()
	back, err := reply.Location()
	p.check(err)
	return back
}

// Install returns the option of a server that uses the provider for everything, with grants as --oidc-group takes them.
func (p *Provider) Install(grants ...string) func(*server.Config) {
	return func(c *server.Config) {
		provider, err := identity.NewProvider(p.Issuer)
		p.check(err)
		claims := identity.Claims{Name: "email", Groups: "groups", Attributes: []string{"tier"}}
		c.People = server.People{
			SignIn:  &identity.SignIn{Tokens: provider.Tokens("interlock", "", claims), Secret: "secret", Scopes: []string{"openid", "email", "profile"}, Lasts: time.Hour},
			Callers: provider.Tokens(API, Users, claims), Principals: provider.Tokens(Users, "", claims),
		}
		for _, text := range grants {
			grant, err := identity.ParseGrant(text, server.Scopes)
			p.check(err)
			c.People.Grants = append(c.People.Grants, grant)
		}
	}
}
