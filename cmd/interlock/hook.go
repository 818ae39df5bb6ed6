package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/host/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook --agent AGENT",
		Short: "Decide Claude Code's tool calls, as its PreToolUse hook",
		Long: "Read one Claude Code hook event from standard input. PreToolUse and PreSkillShellCommand are decided, and denied if there\n" +
			"is no verdict. PostToolUse and PostToolUseFailure report the outcome, and SessionEnd reports any that are left.",
		Example: `  echo '{"tool_name": "Bash", "tool_input": {"command": "ls"}}' | interlock hook --agent coder`,
		Args:    cobra.NoArgs,
	}
	host, f := hostFlags(cmd), cmd.Flags()
	wait := f.Duration("wait", 0, "wait this long for an approver, in place of asking Claude Code's user")
	cache, _ := os.UserCacheDir() // Without one, the temporary folder does.
	state := f.String("state-dir", cmp.Or(cache, os.TempDir()), "where one run leaves calls and notes for the next, under interlock/")

	var h *hook.Hook
	connectAndAnswer := clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error { return h.Answer(ctx, c.agents) }).RunE

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings := hook.Settings{
			Server: f.Lookup("server").Value.String(), Agent: host.agent, Session: host.session(),
			Wait: *wait, HistoryBytes: host.historyBytes, StateDir: *state,
		}
		event, err := readEvent(cmd)
		h = hook.New(settings, event, cmd.OutOrStdout())
		if err == nil {
			err = connectAndAnswer(cmd, args)
		}
		if err == nil {
			return nil
		}
		failure := h.Fail(err)
		// Claude Code runs the tool if a hook exits with 1, so a proposal never does. It blocks on 2.
		if failure != nil && event.IsProposal() {
			return usageError{failure}
		}
		return failure
	}
	return cmd
}

func readEvent(cmd *cobra.Command) (hook.Event, error) {
	text, err := readText(openInput(cmd, "-"))
	if err != nil {
		return hook.Event{}, err
	}
	return hook.Parse(text)
}
