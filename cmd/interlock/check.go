package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check PATH...",
		Short:   "Load and lint policies and run their tests, with no server",
		Long:    "Load and lint policies and run their tests, with no server.\nA test that reaches the judge is skipped unless --judge is set.",
		Example: "  interlock check policies/",
		Args:    cobra.MinimumNArgs(1),
	}
	out, limits, judging := newOutput(cmd), limitFlags(cmd), patientJudgeFlags(cmd)
	markdown := markdownFlag(cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	byMeaning := cmd.Flags().Bool("by-meaning", false, "also have the judge's model lint the policies, in any language")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		j, err := judging.openChecked(cmd)
		if err != nil {
			return err
		}
		if *byMeaning && j == nil {
			return cli.Usagef("--by-meaning needs --judge PROVIDER:MODEL")
		}
		policies, found, err := readPolicies(paths, *limits)
		if err != nil {
			return err
		}
		find := policies.byAgent()
		for _, p := range policies {
			draft := lint.Draft{Policy: p.Policy, Shared: find(engine.Everyone), Document: p.doc}
			if p.Source.Agent == engine.Everyone {
				found.add(p.doc, draft.UnknownTools(policies.compiled())...)
			}
			if !*byMeaning {
				found.add(p.doc, draft.Remarks()...)
			} else if remarks, err := draft.RemarksByMeaning(cmd.Context(), j); err != nil {
				return err
			} else {
				found.add(p.doc, remarks...)
			}
		}
		problems := found.all()
		policy.SortProblems(problems)
		c := &checkup{out: out, markdown: *markdown, Policies: len(policies)}
		for _, p := range problems {
			c.problem(p)
		}
		for _, p := range policies {
			for i, result := range dryrun.TestPolicy(cmd.Context(), p.Policy, find(engine.Everyone), find, *limits, orNone(j), time.Now()) {
				c.test(p, i, result)
			}
		}
		if err := cmd.Context().Err(); err != nil {
			return err
		}
		return c.finish(*strict)
	}
	return cmd
}

// A checkup reports and counts what check finds.
type checkup struct {
	Policies int `json:"policies"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Passed   int `json:"passed"`
	Failed   int `json:"failed"`
	Skipped  int `json:"skipped"`

	out *output
	// With markdown, lines are kept until the summary has been written.
	markdown bool
	lines    []string
}

func (c *checkup) describe(p *v1.Problem) {
	if c.markdown {
		c.lines = append(c.lines, policy.Describe(p))
	} else {
		c.out.line("%s", policy.Describe(p))
	}
}

func (c *checkup) problem(p *v1.Problem) {
	if p.Warning {
		c.Warnings++
	} else {
		c.Errors++
	}
	if c.out.json {
		_ = c.out.object(map[string]any{"problem": p}) // finish meets the same error.
	} else {
		c.describe(p)
	}
}

func (c *checkup) test(p localPolicy, index int, r *v1.TestResult) {
	word := "failed"
	switch r.Status {
	case v1.TestStatus_TEST_STATUS_PASSED:
		c.Passed++
	case v1.TestStatus_TEST_STATUS_SKIPPED:
		c.Skipped, word = c.Skipped+1, "was skipped"
	default:
		c.Failed++
	}
	place := &v1.Problem{Path: fmt.Sprintf("tests[%d]", index), Message: fmt.Sprintf("test %q %s: %s", r.Name, word, r.Message)}
	p.doc.Locate(place, 0)
	if p.doc.Includes(place.File) {
		place.Message += fmt.Sprintf(" (included by %s)", p.doc.File())
	}
	if c.out.json {
		_ = c.out.object(struct {
			Agent string         `json:"agent"`
			File  string         `json:"file"`
			Line  int32          `json:"line"`
			Test  *v1.TestResult `json:"test"`
		}{p.Source.Agent, place.File, place.Line, r})
	} else if r.Status != v1.TestStatus_TEST_STATUS_PASSED {
		c.describe(place)
	}
}

func (c *checkup) finish(strict bool) error {
	failed := c.Errors > 0 || c.Failed > 0 || strict && c.Warnings > 0
	summary := fmt.Sprintf("%s loaded, %s, %s. Tests: %d passed, %d failed, %d skipped.",
		phrase.Count(c.Policies, "policy"), phrase.Count(c.Errors, "error"), phrase.Count(c.Warnings, "warning"), c.Passed, c.Failed, c.Skipped)
	switch {
	case c.out.json:
		if err := c.out.object(map[string]any{"summary": c}); err != nil {
			return err
		}
	case c.markdown:
		c.out.heading("Check", failed)
		c.out.line("%s", summary)
		if c.lines != nil {
			c.out.block("text", c.lines)
		}
		c.out.line("")
	default:
		c.out.line("%s", summary)
		if c.Warnings > 0 {
			c.out.line("To silence a warning, add to the policy: lint_ignore: [{check: NAME, subjects: [CONSTRAINT_OR_TOOL]}]")
		}
		if c.Skipped > 0 {
			c.out.line("To run the skipped tests, add --judge PROVIDER:MODEL.")
		}
	}
	if failed {
		return cli.ErrReported
	}
	return nil
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a policy file, for your editor", Args: cobra.NoArgs,
		Example: "  interlock schema > .policy.schema.json",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(policy.JSONSchema)
			return err
		},
	}
}
