package hookcmd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/host/hook"
	"github.com/interlock-pdp/interlock/internal/shell"
	"github.com/interlock-pdp/interlock/internal/text"
)

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install claude|codex|gemini --agent AGENT",
		Short: "Add the hook to a coding agent's settings",
		Long: "Add the hook to the settings of the project in this folder, with the flags that are given here.\n" +
			"It takes the place of an earlier Interlock hook, and leaves all else as it is. No key is written: the hook reads INTERLOCK_KEY.",
		Example:   "  interlock hook install claude --agent coder",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{string(hook.Claude), string(hook.Codex), string(hook.Gemini)},
	}
	options := hookFlags(cmd)
	forUser := cmd.Flags().Bool("user", false, "add it to your own settings, for every project")
	file := cmd.Flags().String("settings", "", "add it to this file")
	cmd.MarkFlagsMutuallyExclusive("user", "settings")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		host, err := hook.ParseHost(args[0])
		if err != nil {
			return cli.UsageError{Cause: err}
		}
		if self, _ := os.Executable(); strings.Contains(self, "go-build") && filepath.Base(self) == "interlock" {
			return cli.Usagef("`go run` leaves no program for the host to run: first `go install ./cmd/...`")
		}
		path, dir := *file, "."
		if *forUser {
			if dir, err = os.UserHomeDir(); err != nil {
				return err
			}
		}
		if path == "" {
			path = host.SettingsFile(dir)
		}
		err = rewriteFile(path, func(settings []byte) ([]byte, error) {
			return host.Install(settings, hookLine(cmd, host), options.wait)
		})
		if err != nil {
			return fmt.Errorf("%s is unchanged: %w", path, err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "The hook is in %s.\n", path)
		if host == hook.Codex {
			fmt.Fprintln(cmd.OutOrStdout(), "Codex runs it only once you have trusted it: start Codex, and type /hooks.")
		}
		return nil
	}
	return cmd
}

// program returns the words that start the hook: interlock-hook if that is beside this program, since it starts faster.
// They name it in full unless PATH leads to it.
func program() []string {
	self, _ := os.Executable()
	words := []string{cmp.Or(self, "interlock"), "hook"}
	if quick, err := exec.LookPath(filepath.Join(filepath.Dir(self), "interlock-hook")); err == nil {
		words = []string{quick}
	}
	if onPath, err := exec.LookPath(filepath.Base(words[0])); err == nil && isSameFile(onPath, words[0]) {
		words[0] = filepath.Base(words[0])
	}
	words[0] = shell.Quote(words[0])
	return words
}

func isSameFile(a, b string) bool {
	first, _ := os.Stat(a) // SameFile is false for one that is missing.
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// hookLine leaves what the environment gave for the hook to read there.
func hookLine(cmd *cobra.Command, host hook.Host) string {
	words := append(program(), "--host", string(host))
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, isList := f.Value.(interface{ GetSlice() []string }); isList {
			values = list.GetSlice()
		}
		if slices.Contains([]string{"key", "user", "settings"}, f.Name) || f.Annotations[cli.FromEnvironment] != nil {
			return
		}
		for _, value := range values {
			if slices.Contains([]string{"data-dir", "state-dir", "server-ca", "client-cert", "client-key"}, f.Name) {
				whole, _ := filepath.Abs(value) // A host runs the hook in any folder.
				value = cmp.Or(whole, value)
			}
			words = append(words, "--"+f.Name, shell.Quote(value))
		}
	})
	return strings.Join(words, " ")
}

// rewriteFile replaces a file whole or not at all, through any link and with its permissions. It need not exist.
func rewriteFile(path string, edit func([]byte) ([]byte, error)) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		path, _ = filepath.EvalSymlinks(path) // It has just been found.
	}
	old, err := text.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := edit(old)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	fresh := path + ".new"
	defer func() { _ = os.Remove(fresh) }() // It is gone if all went well.
	if err := os.WriteFile(fresh, edited, mode); err != nil {
		return err
	}
	return os.Rename(fresh, path)
}
