package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// confirmFlag is for a command that cannot be undone, and so is a dry run unless confirmed.
func confirmFlag(cmd *cobra.Command, into *bool) {
	cmd.Flags().BoolVar(into, "yes", false, "do it; without this, only say what would be done")
}

// outcome says what a command did, or in a dry run what it would do.
func (o *output) outcome(confirmed bool, did, wouldDo, what string, notes ...string) {
	if confirmed {
		o.line("%s %s.", did, what)
	} else {
		o.line("This would %s %s.", wouldDo, what)
	}
	for _, note := range notes {
		o.line("%s", note)
	}
	if !confirmed {
		o.line("Nothing was changed. Add --yes to do it; it cannot be undone.")
	}
}

func pruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune --before TIME",
		Short: "Delete old records under a signed checkpoint",
		Long: "Delete old records under a signed checkpoint, and the sessions, approvals and spends that have expired.\n" +
			"`interlock serve --retention` does the same on a schedule.",
		Example: "  interlock audit prune --before 90d --yes",
		Args:    cobra.NoArgs,
	}
	r := &v1.PruneLogRequest{}
	timestampFlag(cmd, &r.BeforeTime, "before", "delete what is older than this time or age, such as 90d")
	cmd.Flags().BoolVar(&r.DespiteDamage, "despite-damage", false, "also delete records that do not verify, and log that")
	confirmFlag(cmd, &r.Confirm)
	cli.Require(cmd, "before")
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		done, err := c.PruneLog(ctx, r)
		if err != nil {
			return err
		}
		if c.json {
			return c.object(done)
		}
		var notes []string
		p := done.Pruning
		if p.BeforeTime.AsTime().Before(r.BeforeTime.AsTime()) {
			notes = append(notes, "An approval from that time is still open, so what follows it stays.")
		}
		if done.DataVersions > 0 {
			notes = append(notes, fmt.Sprintf("With them goes the text of %s of data.", phrase.Count(done.DataVersions, "replaced version")))
		}
		if p.Faults > 0 {
			notes = append(notes, fmt.Sprintf("Verification found %s, which the checkpoint notes.", phrase.Count(p.Faults, "fault")))
		}
		c.outcome(r.Confirm, "Deleted", "delete", fmt.Sprintf("%s, %s, %s and %s from before %s", phrase.Count(p.Records, "record"),
			phrase.Count(done.Sessions, "session"), phrase.Count(done.Approvals, "approval"), phrase.Count(done.Spends, "spend"), when(p.BeforeTime)), notes...)
		return nil
	})
}

func eraseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "erase PRINCIPAL_ID",
		Short: "Erase the content of one principal's records and sessions",
		Long: "Erase the content of one principal's records, and end and erase each session that the principal took part in.\n" +
			"Times, tools and verdicts remain, and the log still verifies. If it is interrupted, run it again.",
		Example: "  interlock audit erase u-9 --reason 'request 4711' --yes",
		Args:    cobra.ExactArgs(1),
	}
	r := &v1.ErasePrincipalRequest{}
	cmd.Flags().StringVar(&r.Reason, "reason", "", "why, for the log; it is kept for good, so do not name the principal")
	confirmFlag(cmd, &r.Confirm)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		r.PrincipalId = args[0]
		done, err := c.ErasePrincipal(ctx, r)
		if err != nil {
			return err
		}
		e := done.Erasure
		notes := []string{"The log knows this principal as " + e.Pseudonym + "."}
		if e.SharedSessions > 0 {
			notes = append(notes, fmt.Sprintf("Other principals took part in %d of the sessions, whose content goes too.", e.SharedSessions))
		}
		if e.Records+e.Sessions == 0 {
			notes = append(notes, "Nothing is stored under exactly this ID.")
		}
		if c.json {
			err = c.object(e)
		} else {
			c.outcome(r.Confirm, "Erased", "erase", fmt.Sprintf("the content of %s, %s and %s",
				phrase.Count(e.Records, "record"), phrase.Count(e.Sessions, "session"), phrase.Count(e.Approvals, "approval")), notes...)
		}
		if err == nil && e.UnreadableRecords > 0 {
			err = fmt.Errorf("%s could not be read, and may be this principal's; run `interlock audit verify`", phrase.Count(e.UnreadableRecords, "record"))
		}
		return err
	})
}

func rotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rotate",
		Short: "Change to the secret in the servers' " + nextSecretVariable,
		Long: "Change the secret that seals and signs the log.\n\n" +
			"  1. Restart the replicas one by one, with the new secret in " + nextSecretVariable + ".\n" +
			"  2. Run this command with --yes. A replica that lacks the new secret stops answering.\n" +
			"  3. Move the new secret to " + secretVariable + ", and restart them again.",
		Args: cobra.NoArgs,
	}
	r := &v1.RotateSecretRequest{}
	confirmFlag(cmd, &r.Confirm)
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		done, err := c.RotateSecret(ctx, r)
		if err != nil {
			return err
		}
		if c.json {
			return c.object(done.Rotation)
		}
		note := "First back up the new secret, and check that every replica logged its fingerprint at start."
		if r.Confirm {
			note = "Only the new secret opens the database now. Put it in " + secretVariable + ", or in the data directory's file `secret`."
		}
		c.outcome(r.Confirm, "Rotated", "rotate", fmt.Sprintf("the secret from the fingerprint %s to %s", done.Rotation.OldFingerprint, done.Rotation.NewFingerprint), note)
		return nil
	})
}
