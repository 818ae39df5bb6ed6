package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/host/mcp"
)

// hostOptions are shared by the commands that stand in for an orchestrator.
type hostOptions struct {
	agent        string
	who          *v1.SessionHistory
	historyBytes int
}

func hostFlags(cmd *cobra.Command) *hostOptions {
	o := &hostOptions{who: sessionFlags(cmd), historyBytes: 2 << 20}
	cmd.Flags().StringVar(&o.agent, "agent", "", "the agent whose policy decides")
	cmd.Flags().StringVar(&o.who.SessionId, "session", "", "a session to share with other processes, in place of one of its own")
	cmd.Flags().StringVar(&o.who.TaskId, "task", "", "a task to join, whose sessions share what they have read")
	positiveFlag(cmd, &o.historyBytes, "max-history-bytes", "how much of a session's latest history goes with a call")
	require(cmd, "agent")
	return o
}

func (o *hostOptions) session() pdp.SessionOptions {
	return pdp.SessionOptions{
		ID: o.who.SessionId, TaskID: o.who.TaskId, Route: o.who.Route, Scopes: o.who.Scopes,
		Principal: pdp.Principal{ID: o.who.Principal.Id, Roles: o.who.Principal.Roles},
	}
}

// upstreamFlag makes a command take an MCP server either as its arguments or by its address.
func upstreamFlag(cmd *cobra.Command, into **url.URL) {
	cmd.Flags().Var(&parsed[*url.URL]{into, "url", "", func(text string) (*url.URL, error) {
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("write the MCP endpoint in full, such as http://127.0.0.1:8000/mcp")
		}
		return u, nil
	}}, "upstream", "the endpoint of a streamable HTTP server, in place of a command")
	cmd.Args = cobra.ArbitraryArgs
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) > 0) == (*into != nil) || len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return usagef("give either the server's command after --, or --upstream")
		}
		return nil
	}
}

// configFlag lets a command that has upstreamFlag take a file of servers instead.
func configFlag(cmd *cobra.Command) *string {
	path, checkOneServer := cmd.Flags().String("config", "", `a JSON file with "mcpServers", to stand before all of them as one task`), cmd.PreRunE
	cmd.MarkFlagsMutuallyExclusive("config", "upstream")
	cmd.MarkFlagsMutuallyExclusive("config", "session")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *path == "":
			return checkOneServer(cmd, args)
		case len(args) > 0:
			return usagef("give either the server's command after --, or --config")
		case os.Getenv(mcp.InsideVariable) != "":
			return usagef("a gateway with --config cannot be a server of another; take its entry out of the file")
		}
		return nil
	}
	return path
}

type mcpOptions struct {
	mcp.HTTPOptions
	tlsCert, tlsKey string
	allowPlaintext  bool
}

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp --agent AGENT (-- COMMAND... | --config FILE | --upstream URL)",
		Short: "Stand in front of MCP servers, and decide each of their tool calls",
		Long: "Stand in front of an MCP server: list only the permitted tools, decide each call and read, and relay the rest.\n" +
			"With a command or --config, speak MCP on standard input and output. With --upstream, serve streamable HTTP.\n" +
			"With --config, each server runs under the policy of its name if the key covers one, and otherwise under --agent.",
		Example: "  interlock mcp --agent support -- python shop_server.py\n  interlock mcp --agent desktop --config servers.json\n" +
			"  interlock mcp --agent support --upstream http://127.0.0.1:8000/mcp",
	}
	g, o := &mcp.Gateway{Drift: mcp.Pin}, &mcpOptions{HTTPOptions: mcp.HTTPOptions{Sessions: 1000}}
	host, f := hostFlags(cmd), cmd.Flags()
	upstreamFlag(cmd, &o.Upstream)
	file := configFlag(cmd)
	f.Var(&parsed[mcp.Drift]{&g.Drift, "word", string(g.Drift), parseDrift}, "changed-tools", "for a tool whose description or schema is not the policy's: pin, hide or warn")
	f.DurationVar(&g.Wait, "wait", 50*time.Second, "how long to hold a call for an approval")
	approverKey := f.String("approver-key", "", "a key with the approve scope, with which the host's own user is asked to approve")
	f.String("listen", "127.0.0.1:7472", "with --upstream, where to serve")
	f.StringVar(&o.tlsCert, "tls-cert", "", "with --upstream, a PEM certificate chain to serve TLS")
	f.StringVar(&o.tlsKey, "tls-key", "", "the PEM private key of --tls-cert")
	plaintextFlag(cmd, &o.allowPlaintext)
	f.StringVar(&o.PrincipalHeader, "principal-header", "", "with --upstream, the header in which an authenticating proxy names the caller")
	f.StringVar(&o.RolesHeader, "roles-header", "", "with --principal-header, the header with the caller's roles")
	f.DurationVar(&o.Idle, "idle", 30*time.Minute, "with --upstream, the silence after which a session's history may be forgotten, to make room for another")
	positiveFlag(cmd, &o.Sessions, "max-sessions", "with --upstream, the most sessions whose history is kept")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("upstream", "session")
	cmd.AddCommand(importCommand())

	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) (err error) {
		g.Client, g.Agent, g.Session, g.HistoryBytes, g.Log = c.agents, host.agent, host.session(), host.historyBytes, newLog(cmd, c.json, slog.LevelInfo)
		if o.RolesHeader != "" && o.PrincipalHeader == "" || o.Idle <= 0 {
			return usagef("--roles-header needs --principal-header, and --idle must be more than 0")
		}
		if config := c.config; *approverKey != "" {
			config.Key = *approverKey
			if g.Approver, err = pdp.New(config); err != nil {
				return usagef("--approver-key: %w", err)
			}
			defer g.Approver.Close()
		}
		if *file != "" {
			servers, err := mcp.ReadServers(*file, g.Log)
			if err != nil {
				return err
			}
			return g.ServeAll(ctx, servers, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		}
		if o.Upstream == nil {
			return g.ServeStdio(ctx, args, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		}
		o.Secret = c.config.Key
		return o.serve(cmd, g)
	})
}

func parseDrift(text string) (mcp.Drift, error) {
	if drift := mcp.Drift(text); slices.Contains([]mcp.Drift{mcp.Pin, mcp.Hide, mcp.Warn}, drift) {
		return drift, nil
	}
	return "", errors.New("it must be one of pin, hide, warn")
}

func (o *mcpOptions) serve(cmd *cobra.Command, g *mcp.Gateway) error {
	ctx := cmd.Context()
	secure, err := serverTLS(o.tlsCert, o.tlsKey, "")
	if err != nil {
		return err
	}
	listener, err := listen(cmd, "listen", secure != nil || o.allowPlaintext)
	if err != nil {
		return err
	}
	s := &http.Server{Handler: g.Handler(o.HTTPOptions), TLSConfig: secure, ReadHeaderTimeout: 10 * time.Second, ErrorLog: slog.NewLogLogger(g.Log.Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- s.ServeTLS(listener, "", "")
		} else {
			failed <- s.Serve(listener)
		}
	}()
	g.Log.Info("serving MCP", "address", listener.Addr().String(), "path", o.Upstream.Path, "tls", secure != nil)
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
	g.Drain()
	return err
}
