package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/lint"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func applyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply PATH...",
		Short: "Put policies in force",
		Long: "Put policies in force, all at once. None is applied unless all of them load, each that has changed passes\n" +
			"its own tests, and none would undo a change that was made through the API or the console.",
		Example: "  interlock apply policies/ --prune --dry-run",
		Args:    cobra.MinimumNArgs(1),
	}
	expected, options := expectedFlag(cmd), &v1.ApplyPoliciesRequest{}
	cmd.Flags().BoolVar(&options.Overwrite, "overwrite", false, "also undo changes that were made through the API or the console")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "print what would change, and change nothing")
	cmd.Flags().BoolVar(&options.Prune, "prune", false, "also delete each agent that came from a file, and has none in these folders")
	var markdown *bool
	clientCommand(cmd, func(ctx context.Context, c *client, paths []string) error {
		if *markdown && !options.DryRun {
			return cli.Usagef("--markdown goes with --dry-run")
		}
		if options.Prune && !slices.ContainsFunc(paths, isFolder) {
			return cli.Usagef("--prune deletes every other agent, so it needs the folder that holds them all")
		}
		policies, err := loadPolicies(cmd, paths, engine.AnyPolicy) // The limits are the server's to keep.
		if err != nil {
			return err
		}
		if *expected != nil && len(policies) > 1 {
			return cli.Usagef("--expected-revision is for one policy, and there are %d", len(policies))
		}
		replies, err := c.applyAll(ctx, policies, *expected, options)
		if err != nil {
			return err
		}
		a := applied{policies: policies, replies: replies}
		printProblems(cmd, a.warnings())
		if options.DryRun {
			return c.showPlan(ctx, a, *markdown)
		}
		return c.showApplied(a)
	})
	markdown = markdownFlag(cmd)
	return cmd
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// applyAll returns a reply for each policy, in order, and then for each agent that is pruned.
func (c *client) applyAll(ctx context.Context, policies localPolicies, expected *int32, options *v1.ApplyPoliciesRequest) (replies []*v1.ApplyPoliciesResponse, _ error) {
	stream, err := c.ApplyPolicies(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range policies {
		r := &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Policy{Policy: p.Source}, ExpectedRevision: expected}
		if p.doc.Source != "" { // The text keeps its comments.
			r.Source = &v1.ApplyPolicyRequest_Yaml{Yaml: p.doc.Source}
		}
		if stream.Send(&v1.ApplyPoliciesRequest{Policies: []*v1.ApplyPolicyRequest{r}, Overwrite: options.Overwrite, Prune: options.Prune, DryRun: options.DryRun}) != nil {
			break // Receiving says why.
		}
	}
	_ = stream.CloseSend()
	for {
		switch reply, err := stream.Recv(); {
		case errors.Is(err, io.EOF):
			return replies, nil
		case status.Code(err) == codes.Unimplemented:
			return nil, errors.New("the server is older than this command, and cannot apply policies together; upgrade it first")
		case err != nil:
			return nil, err
		default:
			replies = append(replies, reply)
		}
	}
}

// applied is what a server made of some policies.
type applied struct {
	policies localPolicies
	replies  []*v1.ApplyPoliciesResponse
}

// serverChecks are those whose warnings loading has not already printed.
var serverChecks = []string{dryrun.CheckFailingTest, lint.CheckUnknownTool, lint.CheckUnknownLabel, lint.CheckUnknownAgent, catalog.CheckMissingData}

func (a applied) warnings() []*v1.Problem {
	var found problemList
	for i, p := range a.policies {
		for _, warning := range a.replies[i].Warnings {
			if slices.Contains(serverChecks, warning.Check) {
				found.add(p.doc, p.locate(proto.CloneOf(warning)))
			}
		}
	}
	return found.all()
}

// locate gives a server's problem its place in the files.
func (p localPolicy) locate(problem *v1.Problem) *v1.Problem {
	if p.doc.Source == "" {
		p.doc.Locate(problem, 0)
	} else {
		problem.File = p.doc.File()
	}
	return problem
}

// refusals is nil if there are none.
func (a applied) refusals() error {
	var all []error
	for i, reply := range a.replies {
		agent := reply.Agent
		if i < len(a.policies) {
			agent = a.policies[i].Source.Agent
		}
		for _, problem := range reply.Problems {
			if !problem.Warning {
				all = append(all, fmt.Errorf("%s: %s", agent, policy.Describe(a.policies[i].locate(problem))))
			}
		}
		if reply.Refusal != "" && reply.Problems == nil {
			all = append(all, fmt.Errorf("%s: %s", agent, reply.Refusal))
		}
	}
	return errors.Join(all...)
}

func (c *client) showApplied(a applied) error {
	if err := a.refusals(); err != nil {
		return err
	}
	for _, reply := range a.replies {
		text := fmt.Sprintf("unchanged at revision %d", reply.Revision)
		if reply.Deleted {
			text = fmt.Sprintf("deleted; a rollback to revision %d restores it", reply.Revision-1)
		} else if reply.Changed {
			text = fmt.Sprintf("revision %d is in force", reply.Revision)
		}
		if err := c.result(reply, "%s: %s", reply.Agent, text); err != nil {
			return err
		}
	}
	return nil
}
