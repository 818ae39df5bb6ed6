package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/transport"
)

// A Connection is what the flags say of a server.
type Connection struct {
	// Config has the key once Open has found it.
	Config pdp.Config
	// MayUseLogin lets a person's sign-in stand in for a key. A host must not act as the person.
	MayUseLogin bool
	dir         string
	usesLogin   bool
}

// ConnectionFlags are those of every command that talks to a server.
func ConnectionFlags(cmd *cobra.Command) *Connection {
	c, f := &Connection{}, cmd.Flags()
	f.StringVar(&c.Config.Server, "server", pdp.DefaultServer, "the server's gRPC address, reached by TLS unless it is loopback; https:// before it chooses TLS, and http:// plain text")
	f.StringVar(&c.Config.Key, "key", "", "an API key (default: "+AdminKeyVariable+", or the admin key of a local server)")
	f.StringVar(&c.dir, "data-dir", "", "the data directory in which a local server keeps its admin key")
	f.StringVar(&c.Config.ServerCA, "server-ca", "", "PEM certificates to trust in place of the system's")
	f.StringVar(&c.Config.ClientCert, "client-cert", "", "a PEM certificate, for mutual TLS")
	f.StringVar(&c.Config.ClientKey, "client-key", "", "the PEM private key of --client-cert")
	cmd.MarkFlagsRequiredTogether("client-cert", "client-key")
	return c
}

// Open returns a client for the caller to close.
func (c *Connection) Open() (*pdp.Client, error) {
	if err := c.findKey(); err != nil {
		return nil, err
	}
	return pdp.New(c.Config)
}

// findKey never sends a local server's key to another host.
func (c *Connection) findKey() error {
	key := &c.Config.Key
	*key = strings.TrimSpace(cmp.Or(*key, os.Getenv(AdminKeyVariable)))
	if *key == "" && c.MayUseLogin {
		*key = c.savedLogin()
		c.usesLogin = *key != ""
	}
	if *key == "" {
		if !transport.IsLoopback(c.Config.Address()) {
			return Usagef("a key is needed: set INTERLOCK_KEY or --key, or as a person run `interlock login`")
		}
		dir, err := DataDir(c.dir)
		if err == nil {
			*key, err = ReadSecret(filepath.Join(dir, AdminKeyFile))
		}
		if err != nil {
			return Usagef("a key is needed: set INTERLOCK_KEY or --key, or --data-dir as `interlock serve` has it (%w)", err)
		}
	}
	if err := CheckKey(*key); err != nil {
		return UsageError{err}
	}
	return nil
}

// CheckKey says why an operator's own text will not do as a key.
func CheckKey(secret string) error {
	const minKeyChars = 16
	if len(secret) < minKeyChars || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("a key needs at least %d characters, all ASCII and none of them a space", minKeyChars)
	}
	return nil
}

// Explain words an RPC's error for people, and returns any other as it is.
func (c *Connection) Explain(err error) error {
	s, fromRPC := status.FromError(err)
	switch {
	case err == nil || !fromRPC:
		return err
	case s.Code() == codes.Unauthenticated && c.usesLogin:
		return errors.New("your sign-in has ended; run `interlock login`")
	case s.Code() == codes.Unavailable && len(s.Details()) == 0:
		return fmt.Errorf("no gRPC server answers at %s; is `interlock serve` running, and is --server right? (%s)", c.Config.Server, transport.WithAdvice(s.Message()))
	}
	return errors.New(s.Message())
}
