package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A localPolicy is one that loaded from a file.
type localPolicy struct {
	*engine.Policy
	doc *policy.Document
}

func (p localPolicy) file() string {
	place := &v1.Problem{}
	p.doc.Locate(place, 0)
	return place.File
}

type localPolicies []localPolicy

// find returns nil if there is no policy for the agent.
func (ps localPolicies) find(agent string) *engine.Policy {
	if i := slices.IndexFunc(ps, func(p localPolicy) bool { return p.Source.Agent == agent }); i >= 0 {
		return ps[i].Policy
	}
	return nil
}

func (ps localPolicies) compiled() (all []*engine.Policy) {
	for _, p := range ps {
		all = append(all, p.Policy)
	}
	return all
}

// readPolicies returns the policies that load, and every problem of all of them.
func readPolicies(paths []string, limits engine.Limits) (loaded localPolicies, problems []*v1.Problem, err error) {
	files, err := policy.Files(paths...)
	if err != nil {
		return nil, nil, err
	}
	defined := map[string]*v1.Problem{}
	for _, file := range files {
		docs, err := policy.ReadFile(file)
		if err != nil {
			return nil, nil, err
		}
		for _, doc := range docs {
			p, found := engine.Load(doc, limits)
			problems = append(problems, found...)
			if p == nil {
				continue
			}
			place := &v1.Problem{Path: "agent"}
			doc.Locate(place, 0)
			if first := defined[p.Source.Agent]; first != nil {
				place.Message = fmt.Sprintf("the agent %q already has a policy at %s:%d", p.Source.Agent, first.File, first.Line)
				problems = append(problems, place)
				continue
			}
			defined[p.Source.Agent], loaded = place, append(loaded, localPolicy{p, doc})
		}
	}
	return loaded, problems, nil
}

// loadPolicies prints any problems, and fails unless every policy loads.
func loadPolicies(cmd *cobra.Command, paths []string, limits engine.Limits) (localPolicies, error) {
	loaded, problems, err := readPolicies(paths, limits)
	printProblems(cmd, problems)
	if slices.ContainsFunc(problems, func(p *v1.Problem) bool { return !p.Warning }) {
		return nil, cli.ErrReported
	}
	return loaded, err
}

func printProblems(cmd *cobra.Command, problems []*v1.Problem) {
	for _, p := range problems {
		cmd.PrintErrln(phrase.Visible(policy.Describe(p)))
	}
}
