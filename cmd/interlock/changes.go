package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func listChangesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "changes", Short: "List changes to policies, data, stops, keys, the log and the secret, newest first", Args: cobra.NoArgs}
	r, most := &v1.ListChangesRequest{}, limitFlag(cmd)
	cmd.Flags().StringVar(&r.Agent, "agent", "", "only those to this agent's policy and stops")
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return listing[*v1.Change]{
			noun: "change", most: *most, headings: []any{"CHANGE", "TIME", "BY", "WHAT"},
			row: func(c *v1.Change) []any {
				return []any{c.Sequence, when(c.CreateTime), cmp.Or(c.KeyId, "(the server)"), describeChange(c)}
			},
			fetch: func(size int32, token string) ([]*v1.Change, string, error) {
				r.PageSize, r.PageToken = size, token
				page, err := c.ListChanges(ctx, r)
				return page.GetChanges(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func describeChange(c *v1.Change) string {
	switch e := c.Event.(type) {
	case *v1.Change_Policy:
		return fmt.Sprintf("policy of %s, revision %d: %s", e.Policy.Agent, e.Policy.Revision, e.Policy.Summary)
	case *v1.Change_Data:
		if e.Data.Deleted {
			return "deleted the data " + e.Data.Name
		}
		return fmt.Sprintf("data %s, version %d: %s", e.Data.Name, e.Data.Version, phrase.Count(e.Data.Entries, "entry"))
	case *v1.Change_KeyCreated:
		return "created " + describeKey(e.KeyCreated)
	case *v1.Change_KeyRevoked:
		return "revoked " + describeKey(e.KeyRevoked)
	case *v1.Change_KeyRetired:
		return "retired " + describeKey(e.KeyRetired)
	case *v1.Change_KeyRestored:
		return "restored " + describeKey(e.KeyRestored)
	case *v1.Change_StopCreated:
		return strings.TrimSuffix(fmt.Sprintf("stopped %s: %s", describeStop(e.StopCreated), brief(e.StopCreated.Reason)), ": ")
	case *v1.Change_StopDeleted:
		return "lifted the stop on " + describeStop(e.StopDeleted)
	case *v1.Change_Pruning:
		text := fmt.Sprintf("pruned %s from before %s", phrase.Count(e.Pruning.Records, "record"), when(e.Pruning.BeforeTime))
		if e.Pruning.Faults > 0 {
			text += ", despite " + phrase.Count(e.Pruning.Faults, "fault")
		}
		return text
	case *v1.Change_Erasure:
		text := "began to erase"
		if e.Erasure.Finished {
			text = "erased " + phrase.Count(e.Erasure.Records, "record") + " of"
		}
		return strings.TrimSuffix(fmt.Sprintf("%s principal %s: %s", text, e.Erasure.Pseudonym, brief(e.Erasure.Reason)), ": ")
	case *v1.Change_Rotation:
		return fmt.Sprintf("rotated the secret from %s to %s", e.Rotation.OldFingerprint, e.Rotation.NewFingerprint)
	case *v1.Change_UnredactedExport:
		return "exported unredacted records of " + cmp.Or(brief(e.UnredactedExport.Agent), "all agents")
	}
	return "(a kind of change that this version does not know)"
}

func describeKey(k *v1.Key) string {
	if k.SignedIn {
		return fmt.Sprintf("sign-in %s of %s", k.Id, brief(describePerson(k)))
	}
	text := fmt.Sprintf("key %s (%s): %s for %s", k.Id, brief(k.Name), strings.Join(k.Scopes, ", "), cmp.Or(brief(strings.Join(k.Agents, ", ")), "all agents"))
	if len(k.Data) > 0 {
		text += ", with the data " + brief(strings.Join(k.Data, ", "))
	}
	if k.Person != "" {
		text += ", held by " + brief(describePerson(k))
	}
	return text
}
