// Package hookcmd is the command `interlock hook`, which is also all of the program interlock-hook.
package hookcmd

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/host/hook"
)

// New takes the name by which it is run.
func New(name string) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name + " --agent AGENT",
		Short: "Decide the tool calls of Claude Code, Codex or Gemini CLI, as their hook",
		Long: "Read one hook event from standard input. A call is decided, and denied if there is no verdict. A result is reported,\n" +
			"and the end of a session reports any that are left.",
		Example: `  echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | interlock hook --agent coder`,
		Args:    cobra.NoArgs,
	}
	cmd.AddCommand(installCommand())
	options, f := hookFlags(cmd), cmd.Flags()
	f.Bool("json", true, "as for other commands, though a hook always answers in JSON")
	var host hook.Host
	f.Var(cli.Parsed(&host, "name", "", hook.ParseHost), "host", "claude, codex or gemini (default: told from the event)")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings := hook.Settings{
			Server: options.server.Config.Server, Agent: options.Agent, Session: options.Session(),
			Wait: options.wait, HistoryBytes: options.HistoryBytes, StateDir: options.stateDir,
		}
		event, err := readEvent(cmd, host)
		h := hook.New(settings, event, cmd.OutOrStdout())
		if err == nil {
			err = answer(cmd.Context(), h, options.server)
		}
		if err == nil {
			return nil
		}
		failure := h.Fail(err)
		// Hosts run the tool if a hook exits with 1, so a proposal never does. They block on 2.
		if failure != nil && event.IsProposal() {
			return cli.UsageError{Cause: failure}
		}
		return failure
	}
	return cmd
}

func answer(ctx context.Context, h *hook.Hook, server *cli.Connection) error {
	client, err := server.Open()
	if err != nil {
		return err
	}
	defer client.Close()
	return server.Explain(h.Answer(ctx, client))
}

type hookOptions struct {
	*cli.HostOptions
	server   *cli.Connection
	wait     time.Duration
	stateDir string
}

func hookFlags(cmd *cobra.Command) *hookOptions {
	o := &hookOptions{HostOptions: cli.HostFlags(cmd), server: cli.ConnectionFlags(cmd)}
	cmd.Flags().DurationVar(&o.wait, "wait", 0, "wait this long for an approver, in place of asking Claude Code's user")
	cache, _ := os.UserCacheDir() // Without one, the temporary folder does.
	cmd.Flags().StringVar(&o.stateDir, "state-dir", cmp.Or(cache, os.TempDir()), "where one run leaves calls and notes for the next, under interlock/")
	return o
}

func readEvent(cmd *cobra.Command, host hook.Host) (hook.Event, error) {
	text, err := cli.ReadText(cli.OpenInput(cmd, "-"))
	if err != nil {
		return hook.Event{Host: host}, err
	}
	return hook.Parse(text, host)
}
