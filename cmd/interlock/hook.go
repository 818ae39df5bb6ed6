package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/host/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook --agent AGENT",
		Short: "Decide the tool calls of Claude Code, Codex or Gemini CLI, as their hook",
		Long: "Read one hook event from standard input. A call is decided, and denied if there is no verdict. A result is reported,\n" +
			"and the end of a session reports any that are left.",
		Example: `  echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | interlock hook --agent coder`,
		Args:    cobra.NoArgs,
	}
	cmd.AddCommand(hookInstallCommand())
	options, f := hookFlags(cmd), cmd.Flags()
	var host hook.Host
	f.Var(&parsed[hook.Host]{&host, "name", "", hook.ParseHost}, "host", "claude, codex or gemini (default: told from the event)")

	var h *hook.Hook
	connectAndAnswer := clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error { return h.Answer(ctx, c.agents) }).RunE

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings := hook.Settings{
			Server: f.Lookup("server").Value.String(), Agent: options.agent, Session: options.session(),
			Wait: options.wait, HistoryBytes: options.historyBytes, StateDir: options.stateDir,
		}
		event, err := readEvent(cmd, host)
		h = hook.New(settings, event, cmd.OutOrStdout())
		if err == nil {
			err = connectAndAnswer(cmd, args)
		}
		if err == nil {
			return nil
		}
		failure := h.Fail(err)
		// Hosts run the tool if a hook exits with 1, so a proposal never does. They block on 2.
		if failure != nil && event.IsProposal() {
			return usageError{failure}
		}
		return failure
	}
	return cmd
}

type hookOptions struct {
	*hostOptions
	wait     time.Duration
	stateDir string
}

func hookFlags(cmd *cobra.Command) *hookOptions {
	o := &hookOptions{hostOptions: hostFlags(cmd)}
	cmd.Flags().DurationVar(&o.wait, "wait", 0, "wait this long for an approver, in place of asking Claude Code's user")
	cache, _ := os.UserCacheDir() // Without one, the temporary folder does.
	cmd.Flags().StringVar(&o.stateDir, "state-dir", cmp.Or(cache, os.TempDir()), "where one run leaves calls and notes for the next, under interlock/")
	return o
}

func readEvent(cmd *cobra.Command, host hook.Host) (hook.Event, error) {
	text, err := readText(openInput(cmd, "-"))
	if err != nil {
		return hook.Event{Host: host}, err
	}
	return hook.Parse(text, host)
}
