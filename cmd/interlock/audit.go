package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

func auditCommand() *cobra.Command {
	return group("audit", "Read, verify, export and prune the audit log",
		listDecisionsCommand(), showDecisionCommand(), listSessionsCommand(), showSessionCommand(), showTaskCommand(), listChangesCommand(),
		verifyCommand(), headsCommand(), exportCommand(), pruneCommand(), eraseCommand(), rotateCommand())
}

func listDecisionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List decisions, newest first", Args: cobra.NoArgs,
		Example: "  interlock audit list --agent support --verdict deny --since 24h",
	}
	r, f, most := &v1.ListDecisionsRequest{}, cmd.Flags(), limitFlag(cmd)
	f.StringVar(&r.Agent, "agent", "", "only this agent's")
	f.StringVar(&r.SessionId, "session", "", "only this session's")
	f.StringVar(&r.Tool, "tool", "", "only calls to this tool")
	f.StringVar(&r.ConstraintId, "constraint", "", "only those with a finding of this constraint")
	enumFlag(cmd, &r.Verdict, "verdict", "only this verdict")
	periodFlags(cmd, &r.StartTime, &r.EndTime)
	return clientCommand(cmd, func(ctx context.Context, c *client, _ []string) error {
		return decisionListing(*most, func(size int32, token string) ([]*v1.Decision, string, error) {
			r.PageSize, r.PageToken = size, token
			page, err := c.ListDecisions(ctx, r)
			return page.GetDecisions(), page.GetNextPageToken(), err
		}).print(c)
	})
}

func decisionListing(most int, fetch func(int32, string) ([]*v1.Decision, string, error)) listing[*v1.Decision] {
	return listing[*v1.Decision]{
		noun: "decision", most: most, fetch: fetch, headings: []any{"AUDIT ID", "TIME", "AGENT", "TOOL", "VERDICT", "REASON"},
		row: func(d *v1.Decision) []any {
			verdict := phrase.Word(d.Response.Verdict)
			if d.TestMode {
				verdict += " (test)"
			}
			return []any{d.AuditId, when(d.CreateTime), brief(d.History.Agent), brief(subjectOf(d)), verdict, brief(reasonOf(d))}
		},
	}
}

// reasonOf takes in what the judge said after the reply.
func reasonOf(d *v1.Decision) string {
	switch {
	case d.Late == nil || d.Erased || len(d.Response.Findings) > 0 || d.ApprovalId != "":
		return d.Response.Reason
	case len(d.Late.Findings) > 0:
		return "Allowed only because of test mode: " + d.Late.Findings[0].Message
	}
	return "It passed every check, the judge's after the reply."
}

func subjectOf(d *v1.Decision) string {
	switch {
	case d.Output == nil:
		return d.Tool
	case d.Tool == "":
		return "(answer)"
	}
	return d.Tool + " (result)"
}

func showDecisionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show AUDIT_ID", Short: "Print a decision with its conversation", Args: cobra.ExactArgs(1)}
	return clientCommand(cmd, func(ctx context.Context, c *client, args []string) error {
		reply, err := c.GetDecision(ctx, &v1.GetDecisionRequest{AuditId: args[0]})
		if err != nil {
			return err
		}
		if c.json {
			return c.object(reply.Decision)
		}
		c.decision(reply.Decision)
		return nil
	})
}

// decision cuts nothing short, and ends with the call, where the reader's eye rests.
func (o *output) decision(d *v1.Decision) {
	who := d.History
	for i, m := range who.Messages {
		role := phrase.Word(m.Role)
		if m.Untrusted {
			role += " (untrusted)"
		}
		o.passage(fmt.Sprintf("%d. %s", i+1, role), m.Text)
		for _, call := range m.ToolCalls {
			o.line("   calls %s %s", call.Tool, call.Arguments)
		}
	}
	if len(who.Messages) > 0 {
		o.line("")
	}
	o.facts("Time", when(d.CreateTime), "Agent", who.Agent, "Revision", d.Response.PolicyRevision, "Revision of *", d.SharedPolicyRevision,
		"Session", who.SessionId, "Task", who.TaskId, "Parent", nameOf(who.Parent), "Principal", who.Principal.GetId(), "Test mode", d.TestMode, "Erased", d.Erased, "Offered", strings.Join(d.OfferedTools, ", "),
		"Changed", strings.Join(d.ChangedTools, ", "),
		"Outcome", wordIfSet(d.Report.GetOutcome()), "Tool", d.Proposal.GetTool(), "Arguments", d.Proposal.GetArguments())
	switch {
	case d.Output != nil && d.Erased:
	case d.Output != nil:
		o.passage("Checked "+subjectOf(d), d.Output.Text)
		if d.Output.Shown != nil {
			o.passage("Shown", *d.Output.Shown)
		}
	case d.Proposal == nil:
		return
	}
	o.line("")
	reply := proto.CloneOf(d.Response)
	reply.Reason = reasonOf(d)
	o.verdict(reply)
	o.outsideFacts(d)
	for _, j := range append(d.Judgements, d.Late.GetJudgements()...) {
		source := j.Model
		if j.Repeats != "" {
			source = "as in " + j.Repeats
		}
		o.line("The judge (%s) on %s: %s", source, j.ConstraintId, strings.Join(strings.Fields(wordIfSet(j.Ruling)+" "+j.Error+" "+j.Rationale), " "))
	}
	if len(d.AllowedCalls) > 0 {
		o.line("It was also shown the allowed calls %s.", strings.Join(d.AllowedCalls, ", "))
	}
	if m := d.Mark; m != nil {
		o.line("Marked %s by %s. %s", markWord(m), m.Reviewer, m.Note)
	}
}

func (o *output) outsideFacts(d *v1.Decision) {
	for _, read := range d.Data {
		if read.Version > 0 {
			o.line("It read version %d of the data %s.", read.Version, read.Name)
		}
	}
	for _, l := range d.Lookups {
		o.line("It looked up %s in %s: %s", strings.Join(l.Key, "/"), l.Source, cmp.Or(strings.Join(strings.Fields(l.Json), " "), l.Error, "nothing was found"))
	}
}

func (o *output) passage(heading, text string) {
	o.line("%s", heading)
	for line := range strings.Lines(text) {
		o.line("   | %s", strings.TrimSuffix(line, "\n"))
	}
}
