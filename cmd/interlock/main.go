// Interlock decides whether an AI agent's tool call may run.
package main

import (
	_ "time/tzdata" // Rules name time zones, and a container may have none.

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/cli/hookcmd"
)

func main() { cli.Main(rootCommand()) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "interlock",
		Short: "Decide whether an AI agent's tool call may run",
		Long: "Interlock decides whether an AI agent's tool call may run.\n\n" +
			"Every flag is also an environment variable: --data-dir is INTERLOCK_DATA_DIR.\n" +
			"The exit status is 0 for success, 1 for a failed check or run, and 2 for wrong usage.",
	}
	root.AddCommand(commands()...)
	return root
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		serveCommand(),
		demoCommand(),
		evalCommand(),
		applyCommand(),
		getCommand(),
		rollbackCommand(),
		deleteCommand(),
		constraintsCommand(),
		dataCommand(),
		approvalsCommand(),
		endCommand(),
		stopCommand(),
		loginCommand(),
		logoutCommand(),
		keysCommand(),
		auditCommand(),
		reviewCommand(),
		backtestCommand(),
		proxyCommand(),
		mcpCommand(),
		hookcmd.New("hook"),
		checkCommand(),
		schemaCommand(),
		replayCommand(),
		suggestCommand(),
		compileCommand(),
		judgeEvalCommand(),
	}
}

// group makes a command that only holds others, and refuses an unknown one.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	return cmd
}
