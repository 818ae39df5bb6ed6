package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	pdp "github.com/interlock-pdp/interlock/clients/go"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/host/mcp"
)

// upstreamFlag makes a command take an MCP server either as its arguments or by its address.
func upstreamFlag(cmd *cobra.Command, into **url.URL) {
	cmd.Flags().Var(cli.Parsed(into, "url", "", func(text string) (*url.URL, error) {
		u, err := url.Parse(text)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("write the MCP endpoint in full, such as http://127.0.0.1:8000/mcp")
		}
		return u, nil
	}), "upstream", "the endpoint of a streamable HTTP server, in place of a command")
	cmd.Args = cobra.ArbitraryArgs
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) > 0) == (*into != nil) || len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return cli.Usagef("give either the server's command after --, or --upstream")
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
			return cli.Usagef("give either the server's command after --, or --config")
		case os.Getenv(mcp.InsideVariable) != "":
			return cli.Usagef("a gateway with --config cannot be a server of another; take its entry out of the file")
		}
		return nil
	}
	return path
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
	g, o := &mcp.Gateway{Drift: mcp.Pin}, &mcp.HTTPOptions{Sessions: 1000}
	host, web, f := cli.HostFlags(cmd), webFlags(cmd, "127.0.0.1:7472", "with --upstream, "), cmd.Flags()
	upstreamFlag(cmd, &o.Upstream)
	file := configFlag(cmd)
	f.Var(cli.Parsed(&g.Drift, "word", string(g.Drift), parseDrift), "changed-tools", "for a tool whose description or schema is not the policy's: pin, hide or warn")
	f.DurationVar(&g.Wait, "wait", 50*time.Second, "how long to hold a call for an approval")
	approverKey := f.String("approver-key", "", "a key with the approve scope, with which the host's own user is asked to approve")
	f.DurationVar(&o.Idle, "idle", 30*time.Minute, "with --upstream, the silence after which a session's history may be forgotten, to make room for another")
	cli.PositiveFlag(cmd, &o.Sessions, "max-sessions", "with --upstream, the most sessions whose history is kept")
	cmd.MarkFlagsMutuallyExclusive("upstream", "session")
	cmd.AddCommand(importCommand())

	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) (err error) {
		g.Client, g.Agent, g.Session, g.HistoryBytes, g.Log = c.agents, host.Agent, host.Session(), host.HistoryBytes, newLog(cmd, c.json, slog.LevelInfo)
		if err := web.check(); err != nil {
			return err
		}
		if o.Idle <= 0 {
			return cli.Usagef("--idle must be more than 0")
		}
		if config := c.connection.Config; *approverKey != "" {
			config.Key = *approverKey
			if g.Approver, err = pdp.New(config); err != nil {
				return cli.Usagef("--approver-key: %w", err)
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
		o.Secret, o.Caller = c.connection.Config.Key, web.caller
		defer g.Drain()
		return web.serve(cmd, g.Handler(*o), g.Log, "serving MCP", "path", o.Upstream.Path)
	})
}

func parseDrift(text string) (mcp.Drift, error) {
	if drift := mcp.Drift(text); slices.Contains([]mcp.Drift{mcp.Pin, mcp.Hide, mcp.Warn}, drift) {
		return drift, nil
	}
	return "", errors.New("it must be one of pin, hide, warn")
}
