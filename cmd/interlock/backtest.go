package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest PATH",
		Short: "Show what a draft policy would have changed in stored decisions",
		Long: "Show what a draft policy would have changed in stored decisions. Nothing is stored or spent.\n" +
			"--json gives every change, and then the summary.",
		Example: "  interlock backtest support.yaml --since 168h",
		Args:    cobra.ExactArgs(1),
	}
	r := &v1.BacktestRequest{}
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	cmd.Flags().BoolVar(&r.UseJudge, "use-judge", false, "ask the server's judge where no answer is stored")
	agent := cmd.Flags().String("agent", "", "the policy to try, if PATH holds several")
	return clientCommand(cmd, func(ctx context.Context, c *client, paths []string) error {
		policies, err := loadPolicies(cmd, paths, engine.AnyPolicy)
		if err != nil {
			return err
		}
		if *agent == "" && len(policies) > 1 {
			return cli.Usagef("%s holds %d policies; choose one with --agent", paths[0], len(policies))
		}
		draft := policies.find(cmp.Or(*agent, policies[0].Source.Agent))
		if draft == nil {
			return cli.Usagef("%s holds no policy for the agent %q", paths[0], *agent)
		}
		r.Source = &v1.BacktestRequest_Policy{Policy: draft.Source}
		stream, err := c.Backtest(ctx, r)
		bar := newProgress(cmd)
		defer bar.clear()
		for err == nil {
			var event *v1.BacktestResponse
			event, err = stream.Recv()
			if event.GetProgress() != nil {
				bar.show("%d of %s", event.GetProgress().Decisions, phrase.Count(event.GetProgress().Total, "decision"))
			} else if err == nil && c.json {
				bar.clear()
				err = c.object(event)
			}
			if summary := event.GetSummary(); summary != nil {
				bar.clear()
				if !c.json {
					return c.backtest(summary)
				}
				return err
			}
		}
		return err
	})
}

func (o *output) backtest(s *v1.BacktestSummary) error {
	o.line("Of %s, %d would be stricter and %d less strict.", phrase.Count(s.Decisions, "decision"), s.Tightened, s.Loosened)
	if s.Unjudged > 0 {
		o.line("In %d, a judged constraint had no stored answer and was taken as met; --use-judge asks the judge.", s.Unjudged)
	}
	if s.Erased > 0 {
		o.line("That leaves out %s whose content was erased.", phrase.Count(s.Erased, "decision"))
	}
	if s.Decisions == 0 || len(s.Causes) == 0 {
		return nil
	}
	name := func(c *v1.BacktestCause) string { return cmp.Or(c.ConstraintId, "("+phrase.Word(c.Code)+")") }
	o.line("")
	t := o.table("CONSTRAINT", "FIRED", "WOULD FIRE", "STRICTER", "LESS STRICT")
	for _, c := range s.Causes {
		t.row(name(c), c.FiredBefore, c.FiredAfter, c.Tightened, c.Loosened)
	}
	err := t.Flush()
	for _, c := range s.Causes {
		for i, e := range c.Examples {
			if i == 0 {
				o.line("")
				o.line("%s, for example:", name(c))
			}
			o.line("  %s  %s  %s -> %s  %s", e.AuditId, brief(e.Tool), phrase.Word(e.Before), phrase.Word(e.After), e.Reason)
		}
	}
	return err
}
