package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/session"
)

func approvalsCommand() *cobra.Command {
	return group("approvals", "Answer the calls that wait for a person",
		listApprovalsCommand(), showApprovalCommand(), waitCommand(),
		resolveCommand("approve", "Allow the call once", true), resolveCommand("reject", "Deny the call for the rest of its session", false))
}

func listApprovalsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List pending approvals, newest first", Args: cobra.NoArgs}
	r, f, most := &v1.ListApprovalsRequest{Status: session.Pending}, cmd.Flags(), limitFlag(cmd)
	f.StringVar(&r.Agent, "agent", "", "only this agent's")
	f.StringVar(&r.SessionId, "session", "", "only this session's")
	enumFlag(cmd, &r.Status, "status", "those with this status instead")
	all := f.Bool("all", false, "those with any status")
	cmd.MarkFlagsMutuallyExclusive("status", "all")
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		if *all {
			r.Status = 0
		}
		return listing[*v1.Approval]{
			noun: "approval", most: *most, headings: []any{"ID", "STATUS", "EXPIRES", "AGENT", "TOOL", "AWAITS", "ARGUMENTS"},
			row: func(a *v1.Approval) []any {
				d := a.Decision
				return []any{a.Id, phrase.Word(a.Status), when(a.ExpireTime), d.History.Agent, brief(d.Tool), awaited(a), brief(d.Proposal.Arguments)}
			},
			fetch: func(size int32, token string) ([]*v1.Approval, string, error) {
				r.PageSize, r.PageToken = size, token
				page, err := c.ListApprovals(ctx, r)
				return page.GetApprovals(), page.GetNextPageToken(), err
			},
		}.print(c)
	})
}

func showApprovalCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Print the exact call, why it was held, and the conversation", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.GetApproval(ctx, &v1.GetApprovalRequest{ApprovalId: args[0]})
		if err != nil {
			return err
		}
		if d := reply.Approval.Decision; d != nil && !c.json {
			c.decision(d)
			c.line("")
		}
		return c.approval(reply.Approval)
	})
}

func (o *output) approval(a *v1.Approval) error {
	if o.json {
		return o.object(a)
	}
	var expires string
	if a.Status == session.Pending || a.Status == session.Approved {
		expires = when(a.ExpireTime)
	}
	o.facts("Status", phrase.Word(a.Status), "Expires", expires, "Approved by", strings.Join(session.ApprovedBy(a), ", "), "Awaits", awaited(a), "Approver", a.Approver, "Note", a.Note)
	return nil
}

// awaited is empty unless named people must still answer.
func awaited(a *v1.Approval) string {
	if a.Status != session.Pending {
		return ""
	}
	text := strings.Join(session.Awaited(a), ", and ")
	if a.CannotAnswer != "" {
		text += " (not you)"
	}
	return text
}

func waitCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "wait ID", Short: "Wait for the answer, and exit with 0 only if it is yes", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		for {
			reply, err := c.GetApproval(ctx, &v1.GetApprovalRequest{ApprovalId: args[0], Wait: durationpb.New(time.Minute)})
			if err != nil {
				return err
			}
			if reply.Approval.Status == session.Pending {
				continue
			}
			if err = c.approval(reply.Approval); err == nil && reply.Approval.Status != session.Approved {
				return cli.ErrReported
			}
			return err
		}
	})
}

func resolveCommand(verb, short string, approve bool) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " ID", Short: short, Args: cobra.ExactArgs(1)}
	r := &v1.ResolveApprovalRequest{Approve: approve}
	cmd.Flags().StringVar(&r.Note, "note", "", "why; the model is shown the note of a rejection")
	cmd.Flags().StringVar(&r.Approver, "approver", "", "who is answering, if the key names no person (default: the name of the key)")
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		r.ApprovalId = args[0]
		reply, err := c.ResolveApproval(ctx, r)
		if err != nil {
			return err
		}
		return c.approval(reply.Approval)
	})
}
