package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func backtestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest PATH...",
		Short: "Show which stored calls a draft would decide otherwise than the policy in force",
		Long: "Show which stored calls a draft would decide otherwise than the policy in force. Nothing is stored or spent.\n" +
			"Of several policies, those that have changed are tried together. --json gives every call, and then the summary.",
		Example: "  interlock backtest support.yaml --since 168h\n  interlock backtest policies/ --since 168h --max-loosened 0 --markdown",
		Args:    cobra.MinimumNArgs(1),
	}
	r := &v1.BacktestRequest{}
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	cmd.Flags().BoolVar(&r.UseJudge, "use-judge", false, "ask the server's judge where no answer is stored")
	cmd.Flags().BoolVar(&r.AgainstStored, "against-stored", false, "compare with the verdicts as they were given, under the revisions of their time")
	agent := cmd.Flags().String("agent", "", "try only this agent's policy")
	var report backtestReport
	cmd.Flags().Var(cli.Parsed(&report.maxLoosened, "int", "", parseWhole[int64]), "max-loosened", "exit 1 if more verdicts than this would be less strict")
	var markdown *bool
	clientCommand(cmd, func(ctx context.Context, c *client, paths []string) error {
		policies, err := loadPolicies(cmd, paths, engine.AnyPolicy)
		if err != nil {
			return err
		}
		drafts, err := c.chooseDrafts(ctx, policies, *agent)
		if err != nil {
			return err
		}
		report.output, report.BacktestSummary, report.drafts, report.againstStored = c.output, &v1.BacktestSummary{}, len(drafts), r.AgainstStored
		if len(drafts) > 0 {
			r.Source, r.MorePolicies = &v1.BacktestRequest_Policy{Policy: drafts[0]}, drafts[1:]
			if report.BacktestSummary, err = c.backtest(ctx, r); err != nil {
				return err
			}
		}
		return report.write(*markdown)
	})
	markdown = markdownFlag(cmd)
	return cmd
}

// chooseDrafts takes one policy even if it is in force, since its rules in test mode are worth trying.
func (c *client) chooseDrafts(ctx context.Context, policies localPolicies, agent string) (drafts []*v1.Policy, _ error) {
	if agent != "" {
		policies = slices.DeleteFunc(policies, func(p localPolicy) bool { return p.Source.Agent != agent })
	}
	switch len(policies) {
	case 0:
		return nil, cli.Usagef("there is no policy for the agent %q in those files", agent)
	case 1:
		return []*v1.Policy{policies[0].Source}, nil
	}
	for _, p := range policies {
		current, err := c.policyInForce(ctx, p.Source.Agent)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Source.Agent, c.connection.Explain(err))
		}
		if !proto.Equal(current, p.Source) {
			drafts = append(drafts, p.Source)
		}
	}
	return drafts, nil
}

// backtest writes each call as it comes, with --json.
func (c *client) backtest(ctx context.Context, r *v1.BacktestRequest) (*v1.BacktestSummary, error) {
	stream, err := c.Backtest(ctx, r)
	bar := newProgress(c.cmd)
	defer bar.clear()
	for err == nil {
		var event *v1.BacktestResponse
		event, err = stream.Recv()
		switch {
		case event.GetSummary() != nil:
			return event.GetSummary(), nil
		case event.GetProgress() != nil:
			bar.show("%d of %s", event.GetProgress().Decisions, phrase.Count(event.GetProgress().Total, "decision"))
		case err == nil && c.json:
			bar.clear()
			err = c.object(event)
		}
	}
	return nil, err
}
