package main

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/host/proxy"
)

func proxyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proxy --agent AGENT --upstream URL",
		Short: "Stand between an agent and its model, and decide each tool call",
		Long: "Stand between an agent and its model's vendor: offer only the permitted tools, decide each call, and relay the rest.\n" +
			"It speaks OpenAI's Chat Completions and Responses, Anthropic's Messages, and Gemini. Give the agent its address as the base URL.",
		Example: "  interlock proxy --agent support --upstream https://api.openai.com    # OPENAI_BASE_URL=http://127.0.0.1:7473/v1\n" +
			"  interlock proxy --agent coder --upstream https://api.anthropic.com   # ANTHROPIC_BASE_URL=http://127.0.0.1:7473",
	}
	var config proxy.Config
	host, web, f := cli.HostFlags(cmd), webFlags(cmd, "127.0.0.1:7473", ""), cmd.Flags()
	f.Var(cli.Parsed(&config.Upstream, "url", "", parseVendorURL), "upstream", "the vendor's address, to which each request's path is appended")
	f.DurationVar(&config.Wait, "wait", 50*time.Second, "how long to hold a reply for approvals")
	retries := f.Uint8("retries", 2, "how often to ask the model again after a reply whose calls were all denied")
	wrappers := f.StringArray("outside", nil, `what marks outsiders' text in the user's or the system's role: a tag's name, or "START...END"; repeat it for more`)
	cli.Require(cmd, "upstream")

	return clientCommand(cmd, func(_ context.Context, c *client, _ []string) error {
		if err := web.check(); err != nil {
			return err
		}
		for _, text := range *wrappers {
			wrapper, err := proxy.ParseWrapper(text)
			if err != nil {
				return cli.Usagef("--outside %q: %w", text, err)
			}
			config.Wrappers = append(config.Wrappers, wrapper)
		}
		config.Client, config.Agent, config.Session, config.HistoryBytes = c.agents, host.Agent, host.Session(), host.HistoryBytes
		config.Caller, config.Retries = web.caller, int(*retries)
		config.Draft, config.Log = draftFor(host.Agent), newLog(cmd, c.json, slog.LevelInfo)
		if os.Getenv("GOGC") == "" { // Open streams hold their conversations for long, and by default the heap grows to twice that.
			debug.SetGCPercent(60)
		}
		p := proxy.New(config)
		defer p.Drain()
		return web.serve(cmd, p, config.Log, "serving the model proxy", "upstream", config.Upstream.Host)
	})
}

func parseVendorURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return nil, errors.New("write the vendor's address in full and with no password, such as https://api.openai.com")
	}
	return u, nil
}

func draftFor(agent string) func(context.Context, []*v1.Tool, []string) ([]byte, error) {
	return func(ctx context.Context, tools []*v1.Tool, domains []string) ([]byte, error) {
		options, err := draftingFlags{domains: &domains, doubts: new("ask")}.options(agent, engine.DefaultLimits)
		if err != nil {
			return nil, err
		}
		options.Tools = tools
		draft, err := author.Suggest(ctx, options, nil)
		if err != nil {
			return nil, err
		}
		return draft.YAML, nil
	}
}
