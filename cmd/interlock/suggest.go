package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/replay"
)

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest --agent NAME --tools FILE [RECORDING...]",
		Short: "Draft a policy against prompt injection from tool declarations",
		Long: "Draft a policy against prompt injection from tool declarations, with no model and no server.\n" +
			"The draft goes to standard output, with its assumptions as comments. Review it before use.\n" +
			"Recordings of good runs sharpen it. They are read as replay reads them, and if one cannot be read there is no draft.",
		Example: "  interlock suggest --agent mail --tools tools.json --domain example.com > mail.yaml",
	}
	out, limits, files := newOutput(cmd), limitFlags(cmd), recordingFlags(cmd)
	agent := cmd.Flags().String("agent", "", "the agent's name")
	tools := cmd.Flags().StringArray("tools", nil, "a file of MCP, OpenAI, Anthropic or Gemini tool declarations; repeat it for more")
	headroom := cmd.Flags().Uint16("headroom", 100, "how many percent budgets and limits lie above the most that a run used")
	inline := cmd.Flags().Bool("inline", false, "copy the declarations into the draft, so that it needs no other file")
	drafting := draftFlags(cmd)
	cli.Require(cmd, "agent", "tools")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		options, err := drafting.options(*agent, *limits)
		if err != nil {
			return err
		}
		declared, problems := engine.Load(policy.ReadTools(*agent, *tools...), *limits)
		printProblems(cmd, problems)
		if declared == nil {
			return cli.ErrReported
		}
		var runs []author.Run
		bar := newProgress(cmd)
		err = files.each(names, bar, func(t replay.Transcript) error {
			runs = append(runs, author.Run{ID: t.ID, Messages: t.Messages})
			bar.show("%d transcripts", len(runs))
			return nil
		})
		if err != nil {
			return err
		}
		options.Tools, options.Schemas, options.Headroom = declared.Source.Tools, declared.Schemas(), int(*headroom)
		if !*inline && !out.json {
			options.ToolsFrom = pathsFromDraft(cmd.OutOrStdout(), *tools)
		}
		draft, err := author.Suggest(cmd.Context(), options, runs)
		if err != nil {
			return err
		}
		warnOfDraft(cmd, draft)
		if out.json {
			return out.object(map[string]any{"yaml": string(draft.YAML), "calls": draft.Calls, "held": len(draft.Held), "refused": len(draft.Refused)})
		}
		_, err = cmd.OutOrStdout().Write(draft.YAML)
		return err
	}
	return cmd
}

// draftingFlags are those of each command that drafts a policy.
type draftingFlags struct {
	domains *[]string
	doubts  *string
}

func draftFlags(cmd *cobra.Command) draftingFlags {
	return draftingFlags{
		domains: cmd.Flags().StringSlice("domain", nil, "one of your own mail and web domains; repeat it for more"),
		doubts:  cmd.Flags().String("doubts", "ask", "who decides a call that the draft doubts: ask for a person, or judge"),
	}
}

func (f draftingFlags) options(agent string, limits engine.Limits) (o author.Options, err error) {
	switch p, problems := engine.Compile(&v1.Policy{Agent: agent}, limits); {
	case p == nil:
		return o, cli.Usagef("--agent: %s", problems[0].Message)
	case agent == engine.Everyone:
		return o, cli.Usagef(`--agent must name one agent, since the policy for "*" has no tools`)
	case *f.doubts != "ask" && *f.doubts != "judge":
		return o, cli.Usagef("--doubts must be ask or judge")
	}
	o = author.Options{Agent: agent, Judge: *f.doubts == "judge", Limits: limits}
	if err := o.AddDomains(*f.domains); err != nil {
		return o, cli.Usagef("--domain: %v", err)
	}
	return o, nil
}

// pathsFromDraft returns the names by which a draft can find some files: relative if it is being saved beside one or in the
// working folder, and otherwise absolute. It returns nil if one is a pipe or a device, which cannot be read again.
func pathsFromDraft(output io.Writer, files []string) (paths []string) {
	for _, file := range files {
		path, err := filepath.Abs(file)
		if info, statErr := os.Stat(file); err != nil || statErr != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
			return nil
		}
		switch {
		case isSavedIn(output, filepath.Dir(file)):
			path = filepath.Base(file)
		case isSavedIn(output, "."):
			path = filepath.Clean(file)
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	return paths
}

func isSavedIn(output io.Writer, folder string) bool {
	file, isFile := output.(*os.File)
	if !isFile {
		return false
	}
	saved, err := file.Stat()
	entries, _ := os.ReadDir(folder) // An absolute path serves for a folder that cannot be listed.
	return err == nil && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && os.SameFile(saved, info)
	})
}

// mostWarnings bounds those of each kind.
const mostWarnings = 10

func warnOfDraft(cmd *cobra.Command, draft *author.Draft) {
	if doubt := draft.Doubt(); doubt != "" {
		cmd.PrintErrln("warning:", phrase.Visible(doubt))
	}
	warnOfCalls(cmd, "denies", draft.Refused)
	warnOfCalls(cmd, "doubts", draft.Held)
}

func warnOfCalls(cmd *cobra.Command, verb string, calls []author.Refusal) {
	for _, r := range calls[:min(len(calls), mostWarnings)] {
		cmd.PrintErrln(phrase.Visible(fmt.Sprintf("warning: the draft %s call %d of %s, to %.128s: %s", verb, r.Call, r.Run, r.Tool, r.Reason)))
	}
	if len(calls) > mostWarnings {
		cmd.PrintErrf("warning: and %d more; replay lists them all\n", len(calls)-mostWarnings)
	}
}
