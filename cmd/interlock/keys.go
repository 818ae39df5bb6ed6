package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/server"
)

func keysCommand() *cobra.Command {
	return group("keys", "Create, list and revoke API keys", createKeyCommand(), listKeysCommand(), revokeKeyCommand())
}

func createKeyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Create a key, and print its secret this once", Args: cobra.ExactArgs(1),
		Example: "  interlock keys create support-prod --scopes evaluate --agents support",
	}
	scopes := cmd.Flags().StringSlice("scopes", nil, "what the key may do: "+strings.Join(server.Scopes, ", "))
	agents := cmd.Flags().StringSlice("agents", nil, "the agents that the key is tied to (default: all)")
	partners := cmd.Flags().StringSlice("task-agents", nil, "other agents whose sessions may share a task with the key's, though it cannot act as them")
	person := cmd.Flags().String("person", "", "who holds it, spelt as their principal's ID is")
	groups := cmd.Flags().StringSlice("groups", nil, "with --person, the groups by which a constraint's approvers know them")
	data := cmd.Flags().StringSlice("data", nil, "the data that it may put and read (default: all, or none with --agents)")
	var expiry *timestamppb.Timestamp
	expiryFlag(cmd, &expiry)
	cli.Require(cmd, "scopes")
	complete(cmd, "scopes", server.Scopes...)
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		if cmd.Flags().Changed("agents") && len(*agents) == 0 {
			return cli.Usagef("--agents is empty; leave it out for a key that covers all agents")
		}
		if cmd.Flags().Changed("data") && len(*data) == 0 {
			return cli.Usagef("--data is empty; leave it out for a key that covers all data")
		}
		reply, err := c.CreateKey(ctx, &v1.CreateKeyRequest{
			Name: args[0], Scopes: *scopes, Agents: *agents, TaskAgents: *partners, Person: *person, Groups: *groups, Data: *data, ExpireTime: expiry,
		})
		if err != nil {
			return err
		}
		cmd.PrintErrf("Created the key %s. Its secret cannot be shown again.\n", phrase.Visible(reply.Key.Id))
		return c.result(reply, "%s", reply.Secret)
	})
}

func listKeysCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List keys, without their secrets", Args: cobra.NoArgs}
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return listing[*v1.Key]{
			noun: "key", headings: []any{"ID", "NAME", "SCOPES", "AGENTS", "PERSON", "CREATED", "EXPIRES", "REVOKED", "RETIRED"},
			row: func(k *v1.Key) []any {
				agents := cmp.Or(strings.Join(k.Agents, ","), "(all)")
				if len(k.TaskAgents) > 0 {
					agents += " (tasks with " + strings.Join(k.TaskAgents, ",") + ")"
				}
				scopes := strings.Join(k.Scopes, ",")
				if len(k.Data) > 0 {
					scopes += " (data: " + strings.Join(k.Data, ",") + ")"
				}
				if k.SignedIn {
					scopes, agents = "(signed in)", "(by group)"
				}
				return []any{k.Id, k.Name, scopes, agents, brief(describePerson(k)), when(k.CreateTime), when(k.ExpireTime), when(k.RevokeTime), when(k.RetireTime)}
			},
			fetch: func(size int32, token string) ([]*v1.Key, string, error) {
				page, err := c.ListKeys(ctx, &v1.ListKeysRequest{PageSize: size, PageToken: token})
				return page.GetKeys(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func revokeKeyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke ID", Short: "Revoke a key for good", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.RevokeKey(ctx, &v1.RevokeKeyRequest{Id: args[0]})
		if err != nil {
			return err
		}
		return c.result(reply, "Revoked the key %q.", reply.Key.Name)
	})
}

func describePerson(k *v1.Key) string {
	if len(k.Groups) == 0 {
		return k.Person
	}
	return k.Person + " of " + strings.Join(k.Groups, ", ")
}
