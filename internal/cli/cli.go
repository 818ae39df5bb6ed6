// Package cli has what the programs interlock and interlock-hook share: running a command, common flags, and reaching a server.
// The second runs for every tool call, so this imports nothing that is slow to start.
package cli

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

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/interlock-pdp/interlock/internal/phrase"
)

// Main runs a program, and exits.
func Main(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	os.Exit(Run(ctx, root, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A UsageError exits with status 2.
type UsageError struct{ Cause error }

func (e UsageError) Error() string { return e.Cause.Error() }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// ErrReported exits with status 1, once the output has said why.
var ErrReported = errors.New("failed")

// Run returns the exit status.
func Run(ctx context.Context, root *cobra.Command, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	started := false
	root.Version, root.SilenceErrors, root.SilenceUsage = Version(), true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(readEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch _, isUsage := errors.AsType[UsageError](err); {
	case err == nil:
		return 0
	case isUsage || !started:
		fmt.Fprintf(stderr, "interlock: %s\nSee '%s --help'.\n", VisibleLines(err.Error()), cmd.CommandPath())
		return 2
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "interlock: interrupted")
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(stderr, "interlock: %s\n", VisibleLines(err.Error()))
	}
	return 1
}

// VisibleLines is phrase.Visible for text whose line breaks are Interlock's own.
func VisibleLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = phrase.Visible(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}

// FromEnvironment is the annotation of a flag whose value came from its variable.
const FromEnvironment = "environment"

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
		_ = flags.SetAnnotation(f.Name, FromEnvironment, []string{name}) // The flag exists.
	})
	return err
}

// Version is the one that Go stamps into a build.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}
