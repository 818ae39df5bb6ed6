package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/cli"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/phrase"
	"github.com/interlock-pdp/interlock/internal/policy"
)

// A localPolicy is one that loaded from a file.
type localPolicy struct {
	*engine.Policy
	doc *policy.Document
}

type localPolicies []localPolicy

// byAgent returns a search, which gives nil for an agent that has no policy.
func (ps localPolicies) byAgent() dryrun.Policies {
	index := make(map[string]*engine.Policy, len(ps))
	for _, p := range ps {
		index[p.Source.Agent] = p.Policy
	}
	return func(agent string) *engine.Policy { return index[agent] }
}

func (ps localPolicies) compiled() (all []*engine.Policy) {
	for _, p := range ps {
		all = append(all, p.Policy)
	}
	return all
}

// A problemList has a problem of a shared file once, however many policies meet it.
type problemList struct {
	problems []*v1.Problem
	// includers has the files that met each such problem, by its description.
	includers map[string][]string
	// isIncluded is false for a file of tools, whose problems seldom depend on the policy.
	isIncluded map[string]bool
}

func (l *problemList) add(doc *policy.Document, problems ...*v1.Problem) {
	if l.includers == nil {
		l.includers, l.isIncluded = map[string][]string{}, map[string]bool{}
	}
	for _, p := range problems {
		described := policy.Describe(p)
		if l.includers[described] == nil {
			l.problems = append(l.problems, p)
		}
		if p.File != doc.File() {
			l.includers[described] = append(l.includers[described], doc.File())
			l.isIncluded[p.File] = doc.Includes(p.File)
		}
	}
}

// all is called once.
func (l *problemList) all() []*v1.Problem {
	for _, p := range l.problems {
		switch files := l.includers[policy.Describe(p)]; {
		case len(files) == 1 && l.isIncluded[p.File]:
			p.Message += fmt.Sprintf(" (included by %s)", files[0])
		case len(files) > 1:
			p.Message += fmt.Sprintf(" (included by %s and %d more)", files[0], len(files)-1)
		}
	}
	return l.problems
}

// readPolicies returns the policies that load, and every problem of all of them.
func readPolicies(paths []string, limits engine.Limits) (loaded localPolicies, problems *problemList, err error) {
	problems = &problemList{}
	files, err := policy.Files(paths...)
	if err != nil {
		return nil, problems, err
	}
	defined := map[string]*v1.Problem{}
	for _, file := range files {
		docs, err := policy.ReadFile(file)
		if err != nil {
			return nil, problems, err
		}
		for _, doc := range docs {
			p, found := engine.Load(doc, limits)
			problems.add(doc, found...)
			if p == nil {
				continue
			}
			place := &v1.Problem{Path: "agent"}
			doc.Locate(place, 0)
			if first := defined[p.Source.Agent]; first != nil {
				place.Message = fmt.Sprintf("the agent %q already has a policy at %s:%d", p.Source.Agent, first.File, first.Line)
				problems.add(doc, place)
				continue
			}
			defined[p.Source.Agent], loaded = place, append(loaded, localPolicy{p, doc})
		}
	}
	return loaded, problems, nil
}

// loadPolicies prints any problems, and fails unless every policy loads.
func loadPolicies(cmd *cobra.Command, paths []string, limits engine.Limits) (localPolicies, error) {
	loaded, found, err := readPolicies(paths, limits)
	problems := found.all()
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
