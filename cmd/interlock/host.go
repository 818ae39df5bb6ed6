package main

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/host/web"
)

// webOptions are those of a host that serves HTTP.
type webOptions struct {
	tlsCert, tlsKey string
	allowPlaintext  bool
	caller          web.Headers
}

// webFlags takes the words with which to start the help of a flag that does not always apply.
func webFlags(cmd *cobra.Command, address, when string) *webOptions {
	o, f := &webOptions{}, cmd.Flags()
	f.String("listen", address, when+"where to serve")
	f.StringVar(&o.tlsCert, "tls-cert", "", when+"a PEM certificate chain to serve TLS")
	f.StringVar(&o.tlsKey, "tls-key", "", "the PEM private key of --tls-cert")
	plaintextFlag(cmd, &o.allowPlaintext)
	f.StringVar(&o.caller.Principal, "principal-header", "", when+"the header in which an authenticating proxy names the caller")
	f.StringVar(&o.caller.Roles, "roles-header", "", "with --principal-header, the header with the caller's roles")
	f.StringVar(&o.caller.Token, "principal-token-header", "", when+"the header with the caller's token from the identity provider, which the server checks")
	cmd.MarkFlagsMutuallyExclusive("principal-header", "principal-token-header")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return o
}

func (o *webOptions) check() error {
	if o.caller.Roles != "" && o.caller.Principal == "" {
		return cli.Usagef("--roles-header needs --principal-header")
	}
	return nil
}

// serve logs a message once it listens, and returns when the command is stopped.
func (o *webOptions) serve(cmd *cobra.Command, handler http.Handler, log *slog.Logger, message string, attributes ...any) error {
	ctx := cmd.Context()
	secure, err := serverTLS(o.tlsCert, o.tlsKey, "")
	if err != nil {
		return err
	}
	listener, err := listen(cmd, "listen", secure != nil || o.allowPlaintext)
	if err != nil {
		return err
	}
	s := &http.Server{Handler: handler, TLSConfig: secure, ReadHeaderTimeout: 10 * time.Second, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- s.ServeTLS(listener, "", "")
		} else {
			failed <- s.Serve(listener)
		}
	}()
	log.With("address", listener.Addr().String(), "tls", secure != nil).Info(message, attributes...)
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	// Streams that only listen never end, so running calls get a few seconds and no more.
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if s.Shutdown(draining) != nil {
		_ = s.Close()
	}
	return err
}
