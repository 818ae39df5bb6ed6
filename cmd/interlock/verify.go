package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the audit log is as it was written",
		Long: "Check that the audit log is as it was written, and name each place where it is not. Any fault exits with 1.\n" +
			"Only heads that were kept outside the database can show that its latest records were cut off.",
		Example: "  interlock audit verify --heads /var/log/interlock.log --heads heads.jsonl",
		Args:    cobra.NoArgs,
	}
	files := cmd.Flags().StringArray("heads", nil, "a server's log or the output of 'audit heads', gzip or not, or - for standard input; repeat for more")
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		heads, err := readHeads(cmd, *files)
		if err != nil {
			return err
		}
		stream, err := c.VerifyLog(ctx, &v1.VerifyLogRequest{Heads: heads})
		bar := newProgress(cmd)
		defer bar.clear()
		for err == nil {
			var event *v1.VerifyLogResponse
			event, err = stream.Recv()
			switch {
			case event.GetFault() != nil:
				bar.clear()
				err = c.result(event, "FAULT  %s", event.GetFault().Message)
			case event.GetSummary() != nil:
				bar.clear()
				return c.verification(event, len(heads) > 0)
			default:
				bar.show("%s", phrase.Count(event.GetProgress(), "record"))
			}
		}
		return err
	})
}

func (o *output) verification(event *v1.VerifyLogResponse, hadHeads bool) error {
	s := event.GetSummary()
	covered := fmt.Sprintf("%s in %s, and %s", phrase.Count(s.Records, "record"), phrase.Count(s.Chains, "chain"), phrase.Count(s.Changes, "change"))
	if s.Faults > 0 {
		if err := o.result(event, "The log does not verify: %s among %s.", phrase.Count(s.Faults, "fault"), covered); err != nil {
			return err
		}
		return cli.ErrReported
	}
	if err := o.result(event, "The log verifies: %s.", covered); err != nil || o.json {
		return err
	}
	if s.ErasedRecords > 0 {
		o.line("Logged erasures account for the content of %s.", phrase.Count(s.ErasedRecords, "record"))
	}
	switch {
	case !hadHeads:
		o.line("Without --heads, this cannot show that the latest records were not cut off.")
	case s.PrunedHeads > 0:
		o.line("It reaches %s, and has been pruned past %d more.", phrase.Count(s.Heads, "given head"), s.PrunedHeads)
	default:
		o.line("It reaches %s.", phrase.Count(s.Heads, "given head"))
	}
	return nil
}
