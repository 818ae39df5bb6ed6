package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"golang.org/x/oauth2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/transport"
)

func loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Sign in through the server's identity provider",
		Long:  "Sign in with a browser. Other commands then act as you at this server, unless they are given a key.",
		Args:  cobra.NoArgs,
	}
	address := cmd.Flags().String("callback", "127.0.0.1:7475", "the address on loopback to which the provider sends the browser back")
	c := clientFlags(cmd, newOutput(cmd))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !transport.IsLoopback(*address) {
			return cli.Usagef("--callback must be on loopback")
		}
		c.connection.Config.Key = "none-is-needed-to-sign-in"
		if err := c.connect(); err != nil {
			return err
		}
		defer c.agents.Close()
		return c.connection.Explain(c.login(cmd.Context(), *address))
	}
	return cmd
}

func (c *client) login(ctx context.Context, address string) error {
	callers := v1.NewCallerServiceClient(c.agents.Conn())
	provider, err := callers.GetProvider(ctx, &v1.GetProviderRequest{})
	if err != nil {
		return err
	}
	if provider.AuthorizationUrl == "" {
		return errors.New("this server has no identity provider, so use a key")
	}
	request, err := c.authorize(ctx, provider.AuthorizationUrl, address)
	if err != nil {
		return err
	}
	reply, err := callers.SignIn(ctx, request)
	if err != nil {
		return err
	}
	file, err := c.connection.LoginFile()
	_ = c.signOut(ctx, file) // An earlier sign-in that cannot be ended expires.
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(reply.Secret+"\n"), 0o600)); err != nil {
		return err
	}
	return c.result(reply.Key, "Signed in as %s until %s, with the scopes %s.", reply.Key.Person, when(reply.Key.ExpireTime), strings.Join(reply.Key.Scopes, ", "))
}

// authorize sends the person's browser to the provider, and waits for it to come back with a code.
func (c *client) authorize(ctx context.Context, link, address string) (*v1.SignInRequest, error) {
	target, err := url.Parse(link)
	if err != nil || target.Scheme != "https" && target.Scheme != "http" {
		return nil, errors.New("the provider's address is not a web page's")
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--callback: %w", err)
	}
	request, state := &v1.SignInRequest{CodeVerifier: oauth2.GenerateVerifier(), RedirectUri: "http://" + listener.Addr().String() + "/"}, rand.Text()
	query := target.Query()
	maps.Copy(query, url.Values{
		"redirect_uri": {request.RedirectUri}, "state": {state},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(request.CodeVerifier)}, "code_challenge_method": {"S256"},
	})
	target.RawQuery = query.Encode()
	c.cmd.PrintErrf("Sign in at %s\n", target)
	if isTerminal(c.cmd.ErrOrStderr()) {
		go func() { _ = browser.OpenURL(target.String()) }() // The link has been printed.
	}

	answer, err := awaitCallback(ctx, listener, state)
	if request.Code = answer.Get("code"); err == nil && request.Code == "" {
		err = fmt.Errorf("the provider refused the sign-in: %.100q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
	}
	return request, err
}

// awaitCallback returns the query of the first request that has the state, and closes the listener.
func awaitCallback(ctx context.Context, listener net.Listener, state string) (url.Values, error) {
	const patience = 10 * time.Minute
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the sign-in that the command began.", http.StatusBadRequest)
			return
		}
		const text = "You can close this page, and go back to the command line.\n"
		w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		fmt.Fprint(w, text)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }() // It ends only when it is closed.
	defer server.Close()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(patience):
		return nil, errors.New("no browser came back within ten minutes")
	}
}

func logoutCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "logout", Short: "End the sign-in that `interlock login` made", Args: cobra.NoArgs}
	c := clientFlags(cmd, newOutput(cmd))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		file, err := c.connection.LoginFile()
		if err == nil {
			err = c.signOut(cmd.Context(), file)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return c.result(&v1.SignOutResponse{}, "You are not signed in.")
		}
		if err != nil {
			return c.connection.Explain(err)
		}
		return c.result(&v1.SignOutResponse{}, "Signed out.")
	}
	return cmd
}

// signOut revokes the key in a file. The file stays for another try if that fails.
func (c *client) signOut(ctx context.Context, file string) (err error) {
	config := c.connection.Config
	if config.Key, err = cli.ReadSecret(file); err != nil {
		return err
	}
	asPerson, err := pdp.New(config)
	if err != nil {
		return err
	}
	defer asPerson.Close()
	if _, err := v1.NewCallerServiceClient(asPerson.Conn()).SignOut(ctx, &v1.SignOutRequest{}); err != nil && status.Code(err) != codes.Unauthenticated {
		return err
	}
	return os.Remove(file)
}
