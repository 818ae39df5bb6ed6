package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/interlock-pdp/interlock/engine"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/policy"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "check PATH...",
		Short:   "Load policies and run their tests, with no server",
		Long:    "Load policies and run their tests, with no server.\nA test that reaches the judge is skipped unless --judge is set.",
		Example: "  interlock check policies/",
		Args:    cobra.MinimumNArgs(1),
	}
	out, limits, judging := newOutput(cmd), limitFlags(cmd), judgeFlags(cmd)
	strict := cmd.Flags().Bool("strict", false, "fail on warnings too")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		j, err := judging.open(warnings(cmd))
		if err != nil {
			return err
		}
		policies, problems, err := readPolicies(paths, *limits)
		if err != nil {
			return err
		}
		c := &checkup{out: out, Policies: len(policies)}
		for _, p := range problems {
			c.problem(p)
		}
		for _, p := range policies {
			for i, result := range p.Test(cmd.Context(), policies.find(engine.Everyone), *limits, j, time.Now()) {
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
		c.out.line("%s", policy.Describe(p))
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
	if c.out.json {
		_ = c.out.object(struct {
			Agent string         `json:"agent"`
			File  string         `json:"file"`
			Line  int32          `json:"line"`
			Test  *v1.TestResult `json:"test"`
		}{p.Source.Agent, place.File, place.Line, r})
	} else if r.Status != v1.TestStatus_TEST_STATUS_PASSED {
		c.out.line("%s", policy.Describe(place))
	}
}

func (c *checkup) finish(strict bool) error {
	if !c.out.json {
		c.out.line("%s loaded, %s, %s. Tests: %d passed, %d failed, %d skipped.",
			phrase.Count(c.Policies, "policy"), phrase.Count(c.Errors, "error"), phrase.Count(c.Warnings, "warning"), c.Passed, c.Failed, c.Skipped)
		if c.Skipped > 0 {
			c.out.line("To run the skipped tests, add --judge PROVIDER:MODEL.")
		}
	} else if err := c.out.object(map[string]any{"summary": c}); err != nil {
		return err
	}
	if c.Errors > 0 || c.Failed > 0 || strict && c.Warnings > 0 {
		return errReported
	}
	return nil
}
