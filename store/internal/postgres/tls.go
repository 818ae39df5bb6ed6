package postgres

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/interlock-pdp/interlock/internal/transport"
)

// parsing is held while a URL is parsed, since hasSSLMode changes a variable that the driver reads.
var parsing sync.Mutex

// parseURL reads a URL or keywords as the driver does, but for one default: with no sslmode, a host
// beyond loopback is reached as with verify-full. It reports whether that default applied.
func parseURL(url string) (config *pgxpool.Config, verifiedByDefault bool, err error) {
	parsing.Lock()
	defer parsing.Unlock()
	config, err = pgxpool.ParseConfig(url)
	if err != nil {
		return nil, false, err
	}
	// The driver tries each host with TLS, and then without.
	c := config.ConnConfig
	attempts := append([]*pgconn.FallbackConfig{{Host: c.Host, Port: c.Port, TLSConfig: c.TLSConfig}}, c.Fallbacks...)
	if !slices.ContainsFunc(attempts, isRemote) {
		return config, false, nil
	}
	chosen, err := hasSSLMode(url)
	if err != nil || chosen {
		return config, false, err
	}
	attempts = slices.DeleteFunc(attempts, func(a *pgconn.FallbackConfig) bool { return isRemote(a) && a.TLSConfig == nil })
	for _, a := range attempts {
		if isRemote(a) {
			a.TLSConfig.InsecureSkipVerify = false
			a.TLSConfig.ServerName = a.Host
		}
	}
	c.Host = attempts[0].Host
	c.Port = attempts[0].Port
	c.TLSConfig = attempts[0].TLSConfig
	c.Fallbacks = attempts[1:]
	return config, true, nil
}

func isRemote(a *pgconn.FallbackConfig) bool {
	network, address := pgconn.NetworkAddress(a.Host, a.Port)
	return network != "unix" && !transport.IsLoopback(address)
}

// emptySSLMode is what a template leaves when its variable is unset. The driver takes it for prefer.
var emptySSLMode = regexp.MustCompile(`(?:^|[?&\s])sslmode\s*=\s*(?:''|&|$)`)

// hasSSLMode reports whether the URL, its service or the environment gives an sslmode. The URL must
// parse, and name a TCP host.
//
// The driver does not say. But the environment yields to the other two, so a mode there that is no
// mode fails the parse unless one of them gives another.
func hasSSLMode(url string) (bool, error) {
	const variable = "PGSSLMODE"
	if emptySSLMode.MatchString(url) {
		return false, errors.New("the database's URL has an empty sslmode: remove it, or give it a value")
	}
	if os.Getenv(variable) != "" {
		return true, nil
	}
	if err := os.Setenv(variable, "none given"); err != nil {
		return false, err
	}
	_, refusal := pgconn.ParseConfig(url)
	return refusal == nil, os.Unsetenv(variable)
}

// explainTLS adds the choices to a failure to connect, if verified TLS is what failed.
func explainTLS(err error) error {
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	if !unverified && !strings.Contains(err.Error(), "tls error") {
		return err
	}
	return fmt.Errorf("%w\nbeyond loopback, Postgres must show a certificate that verifies for its host name, unless the URL sets sslmode: "+
		"add sslrootcert=FILE to trust its authority, sslmode=require to encrypt without checking who answers, or sslmode=disable for plain text", err)
}
