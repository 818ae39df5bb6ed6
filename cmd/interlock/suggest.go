package main

import (
	"fmt"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/replay"
)

func suggestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "suggest --agent NAME --tools FILE RECORDING...",
		Short: "Draft a least-privilege policy from recordings of good runs",
		Long: "Draft a least-privilege policy from tool declarations and recordings of good runs, with no model and no server.\n" +
			"The draft goes to standard output, with its evidence as comments. Review it before use.\n" +
			"Recordings are read as replay reads them. If one cannot be read, there is no draft.",
		Example: "  interlock suggest --agent support --tools tools.json runs.jsonl.gz > support.yaml",
		Args:    cobra.MinimumNArgs(1),
	}
	out, limits, files := newOutput(cmd), limitFlags(cmd), recordingFlags(cmd)
	agent := cmd.Flags().String("agent", "", "the agent's name")
	tools := cmd.Flags().StringArray("tools", nil, "a file of MCP, OpenAI, Anthropic or Gemini tool declarations; repeat it for more")
	headroom := cmd.Flags().Uint16("headroom", 100, "how many percent budgets and limits lie above the most that a run used")
	require(cmd, "agent", "tools")

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if p, problems := engine.Compile(&v1.Policy{Agent: *agent}, *limits); p == nil {
			return usagef("--agent: %s", problems[0].Message)
		} else if *agent == engine.Everyone {
			return usagef(`--agent must name one agent, since the policy for "*" has no tools`)
		}
		declared, problems := engine.Load(policy.ReadTools(*agent, *tools...), *limits)
		printProblems(cmd, problems)
		if declared == nil {
			return errReported
		}
		var runs []author.Run
		bar := newProgress(cmd)
		err := files.each(names, bar, func(t replay.Transcript) error {
			runs = append(runs, author.Run{ID: t.ID, Messages: t.Messages})
			bar.show("%d transcripts", len(runs))
			return nil
		})
		if err != nil {
			return err
		}
		options := author.Options{Agent: *agent, Tools: declared.Source.Tools, Headroom: int(*headroom), Limits: *limits}
		draft, err := author.Suggest(cmd.Context(), options, runs)
		if err != nil {
			return err
		}
		reportRefusals(cmd, draft.Refused)
		if out.json {
			return out.object(map[string]any{"yaml": string(draft.YAML), "calls": draft.Calls, "refused": len(draft.Refused)})
		}
		_, err = cmd.OutOrStdout().Write(draft.YAML)
		return err
	}
	return cmd
}

func reportRefusals(cmd *cobra.Command, refused []author.Refusal) {
	const shown = 10
	for _, r := range refused[:min(len(refused), shown)] {
		cmd.PrintErrln(phrase.Visible(fmt.Sprintf("warning: the draft denies call %d of %s, to %.128s: %s", r.Call, r.Run, r.Tool, r.Reason)))
	}
	if len(refused) > shown {
		cmd.PrintErrf("warning: and %d more; replay lists them all\n", len(refused)-shown)
	}
}
