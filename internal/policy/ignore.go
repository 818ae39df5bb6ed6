package policy

import (
	"cmp"
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// The checks whose warnings come from loading a policy. Lint has the others.
const (
	CheckUncheckedArguments = "unchecked-arguments"
	// CheckLoad names every other such warning.
	CheckLoad = "load"
)

// Sift gives each warning a check and a subject if it has none, and drops those that p's
// lint_ignore silences. An error is never dropped.
func Sift(p *v1.Policy, problems []*v1.Problem) []*v1.Problem {
	ignores := map[string][]string{}
	for _, ignore := range p.GetLintIgnore() {
		ignores[ignore.Check] = append(ignores[ignore.Check], ignore.Subjects...)
		if len(ignore.Subjects) == 0 {
			ignores[ignore.Check] = []string{"*"}
		}
	}
	return slices.DeleteFunc(problems, func(problem *v1.Problem) bool {
		if !problem.Warning {
			return false
		}
		problem.Check, problem.Subject = cmp.Or(problem.Check, CheckLoad), cmp.Or(problem.Subject, subjectAt(p, problem.Path))
		return slices.ContainsFunc(ignores[problem.Check], func(glob string) bool { return MatchGlob(glob, problem.Subject) })
	})
}

// subjectAt returns the constraint or tool that a path lies in, or else the path.
func subjectAt(p *v1.Policy, path string) string {
	var i int
	if _, err := fmt.Sscanf(path, "constraints[%d]", &i); err == nil && i < len(p.Constraints) {
		return p.Constraints[i].Id
	}
	if _, err := fmt.Sscanf(path, "tools[%d]", &i); err == nil && i < len(p.Tools) {
		return p.Tools[i].Name
	}
	return path
}

// SortProblems puts problems in the order of the text.
func SortProblems(problems []*v1.Problem) {
	slices.SortStableFunc(problems, func(a, b *v1.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
