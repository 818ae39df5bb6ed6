// Interlock decides whether an AI agent's tool call may run.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // Rules name time zones, and a container may have none.

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A usageError exits with status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported exits with status 1, once the output has said why.
var errReported = errors.New("failed")

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	started := false
	root := &cobra.Command{
		Use:   "interlock",
		Short: "Decide whether an AI agent's tool call may run",
		Long: "Interlock decides whether an AI agent's tool call may run.\n\n" +
			"Every flag is also an environment variable: --data-dir is INTERLOCK_DATA_DIR.\n" +
			"The exit status is 0 for success, 1 for a failed check or run, and 2 for wrong usage.",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(readEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			started = err == nil
			return err
		},
	}
	root.AddCommand(commands()...)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch _, isUsage := errors.AsType[usageError](err); {
	case err == nil:
		return 0
	case isUsage || !started:
		fmt.Fprintf(stderr, "interlock: %s\nSee '%s --help'.\n", visibleLines(err.Error()), cmd.CommandPath())
		return 2
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "interlock: interrupted")
	case !errors.Is(err, errReported):
		fmt.Fprintf(stderr, "interlock: %s\n", visibleLines(err.Error()))
	}
	return 1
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
		approvalsCommand(),
		endCommand(),
		keysCommand(),
		auditCommand(),
		reviewCommand(),
		backtestCommand(),
		proxyCommand(),
		mcpCommand(),
		hookCommand(),
		checkCommand(),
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

// fromEnvironment is the annotation of a flag whose value came from its variable.
const fromEnvironment = "environment"

// readEnvironment gives each flag that is not on the command line the value of its variable.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "INTERLOCK_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		values := []string{os.Getenv(name)}
		if f.Changed || values[0] == "" || f.Name == "help" || f.Name == "version" {
			return
		}
		if f.Value.Type() == "stringArray" {
			values = filepath.SplitList(values[0])
		}
		for _, value := range values {
			if bad := flags.Set(f.Name, value); bad != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, bad))
			}
		}
		_ = flags.SetAnnotation(f.Name, fromEnvironment, []string{name}) // The flag exists.
	})
	return err
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
