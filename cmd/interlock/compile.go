package main

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/compile"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

func compileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile --policy PATH --judge PROVIDER:MODEL (TEXT | - | --constraint ID)",
		Short: "Draft rules and limits from a constraint in plain language",
		Long: "Draft rules, limits and their tests from a constraint in plain language, and leave the rest to the judge.\n" +
			"The policy gives the tools, and is not changed. The draft goes to standard output. Review it before use.\n" +
			"\"-\" reads the text from standard input.",
		Example: `  interlock compile --policy cloud.yaml --judge openai:gpt-5 "Servers run only in eu-west, for at most 72 hours."`,
		Args:    cobra.MaximumNArgs(1),
	}
	out, limits, judging, f := newOutput(cmd), limitFlags(cmd), patientJudgeFlags(cmd), cmd.Flags()
	job := compile.Job{Source: &v1.Constraint{}, Attempts: 3}
	paths := f.StringArray("policy", nil, "a policy file or folder; repeat it for more")
	agent := f.String("agent", "", "the agent, if the policies are for more than one")
	existing := f.String("constraint", "", "the ID of a judged constraint of the policy, to compile in place of TEXT")
	f.StringVar(&job.Source.Id, "id", "draft", "how the IDs of the new constraints start")
	f.StringSliceVar(&job.Source.Tools, "tools", nil, "the tools that TEXT is about (default: all)")
	cli.PositiveFlag(cmd, &job.Attempts, "attempts", "the most times that the model is asked")
	cli.Require(cmd, "policy", "judge")
	cmd.MarkFlagsMutuallyExclusive("constraint", "id")
	cmd.MarkFlagsMutuallyExclusive("constraint", "tools")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (*existing == "") == (len(args) == 0) {
			return cli.Usagef("give either the text, in quotes, or --constraint ID")
		}
		policies, err := loadPolicies(cmd, *paths, *limits)
		if err != nil {
			return err
		}
		if job.Policy, err = chooseAgent(policies, *agent); err != nil {
			return err
		}
		if *existing != "" {
			job.Source, err = judgedConstraint(job.Policy.Source, *existing)
		} else {
			err = newConstraint(cmd, job.Policy.Source, job.Source, args[0])
		}
		if err != nil {
			return err
		}
		j, err := judging.openChecked(cmd)
		if err != nil {
			return err
		}
		job.Limits, job.Rejected = *limits, func(attempt int, faults []string) {
			for _, fault := range faults {
				cmd.PrintErrf("attempt %d: %s\n", attempt, phrase.Visible(fault))
			}
		}
		draft, err := compile.Compile(cmd.Context(), j, job)
		if err != nil {
			return err
		}
		if out.json {
			return out.object(map[string]any{"yaml": string(draft.YAML), "rules": draft.Rules, "judged": draft.Judged, "tests": draft.Tests, "attempts": draft.Attempts})
		}
		_, err = cmd.OutOrStdout().Write(draft.YAML)
		cmd.PrintErrf("Drafted %s as code and %d for the judge, with %s. Nothing was applied.\n", phrase.Count(draft.Rules, "constraint"), draft.Judged, phrase.Count(draft.Tests, "test"))
		return err
	}
	return cmd
}

func judgedConstraint(p *v1.Policy, id string) (*v1.Constraint, error) {
	var ids []string
	for _, k := range p.Constraints {
		if k.Judge != "" && k.Id == id {
			return k, nil
		} else if k.Judge != "" {
			ids = append(ids, k.Id)
		}
	}
	return nil, cli.Usagef("the policy of %q has no constraint %q with a `judge` text%s", p.Agent, id, spelling.Hint(id, ids))
}

func newConstraint(cmd *cobra.Command, p *v1.Policy, k *v1.Constraint, text string) (err error) {
	if text == "-" {
		if text, err = cli.ReadText(cli.OpenInput(cmd, text)); err != nil {
			return err
		}
	}
	k.Judge = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case k.Judge == "":
		return cli.Usagef("the text is empty")
	case !utf8.ValidString(k.Judge):
		return cli.Usagef("the text is not valid UTF-8")
	case slices.ContainsFunc(p.Constraints, func(other *v1.Constraint) bool { return other.Id == k.Id }):
		return cli.Usagef("the policy already has a constraint %q; choose another --id", k.Id)
	}
	return nil
}
