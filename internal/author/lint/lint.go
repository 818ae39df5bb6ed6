// Package lint finds what is doubtful in a policy that loads: wording that a judge will misread,
// rules that work against each other, and a prompt that disagrees with the tools and permissions.
package lint

import (
	"fmt"
	"slices"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// Policies name these in lint_ignore, so a name never changes.
const (
	subjectiveTerm     = "subjective-term"
	weakPhrasing       = "weak-phrasing"
	timeWithoutZone    = "time-without-zone"
	unknownTerm        = "unknown-term"
	numericLimit       = "numeric-limit"
	missingDescription = "missing-description"
	thinDescription    = "thin-description"
	longDescription    = "long-description"
	contradiction      = "contradiction"
	shadowed           = "shadowed"
	neverFires         = "never-fires"
	promptForbidden    = "prompt-forbidden"
	unusedPermission   = "unused-permission"
	unpromptedTool     = "unprompted-tool"
	promptWithoutTool  = "prompt-without-tool"
	unenforcedNever    = "unenforced-never"
	unlimitedRoute     = "unlimited-route"
	perSession         = "per-session"
	overlookedDefault  = "overlooked-default"
	refusedDeclaration = "refused-declaration"
	unknownCheck       = "unknown-check"
	incomplete         = "incomplete"
)

// These name the warnings of UnknownTools.
const (
	CheckUnknownTool  = "unknown-tool"
	CheckUnknownLabel = "unknown-label"
	CheckUnknownAgent = "unknown-agent"
)

// Checks lists the name of every warning.
var Checks = []string{
	subjectiveTerm, weakPhrasing, timeWithoutZone, unknownTerm, numericLimit, missingDescription, thinDescription, longDescription,
	contradiction, shadowed, neverFires, promptForbidden, unusedPermission, unpromptedTool, promptWithoutTool, unenforcedNever,
	CheckUnknownTool, CheckUnknownLabel, CheckUnknownAgent, unlimitedRoute, perSession, overlookedDefault, refusedDeclaration, unknownCheck, incomplete,
	policy.CheckUncheckedArguments, policy.CheckLoad,
}

// A Draft is a policy to lint.
type Draft struct {
	*engine.Policy
	// Shared is the policy for every agent. It may be nil.
	Shared *engine.Policy
	// Document gives remarks their lines and columns. It may be nil.
	Document *policy.Document
}

const (
	// maxRemarks keeps a reply small. Silenced remarks do not count.
	maxRemarks = 1000
	// maxSteps bounds the comparisons of one part with another, which grow as the product of the two.
	maxSteps = 20_000_000
)

// Remarks returns the warnings that need no model, in the order of the text. Those from loading
// the policy are not among them.
func (d Draft) Remarks() []*v1.Problem { return d.lint().finish() }

// RuleRemarks returns only the warnings about rules that contradict, shadow or never fire.
func (d Draft) RuleRemarks() []*v1.Problem {
	l := d.newLinter()
	l.checkRules()
	return l.finish()
}

type linter struct {
	Draft
	tools []*tool
	// covered lists the tools of each constraint of the draft.
	covered map[*v1.Constraint][]*tool
	// verbs counts the tools with each verb in their name.
	verbs   map[string]int
	clauses []clause
	steps   int
	remarks []*v1.Problem
	offsets map[*v1.Problem]int
}

func (d Draft) newLinter() *linter {
	if d.Source.Agent == engine.Everyone {
		d.Shared = nil
	}
	l := &linter{Draft: d, steps: maxSteps, offsets: map[*v1.Problem]int{}}
	l.readTools()
	return l
}

func (d Draft) lint() *linter {
	l := d.newLinter()
	l.checkIgnores()
	l.checkDescriptions()
	l.checkPermissions()
	l.checkWording()
	l.checkPrompt()
	l.checkRules()
	l.checkComparisons()
	l.checkOwnName()
	l.checkBudgets()
	l.checkWindows()
	l.checkDefaults()
	l.checkDeclarations()
	l.checkComplete()
	return l
}

func (l *linter) checkComplete() {
	if l.steps <= 0 {
		l.remark(incomplete, at{path: "agent"}, "the policy is too large for every rule, tool and sentence to be compared", "split it by agent, or name the tools of each constraint")
	}
}

// afford takes n steps, and reports whether there were enough.
func (l *linter) afford(n int) bool {
	l.steps -= n
	return l.steps > 0
}

// An at is the place of a remark. Without a subject, that is the constraint or tool in the path.
type at struct {
	path, subject string
	// offset counts characters into the text at path.
	offset int
}

func within(path, text string, byteOffset int) at {
	return at{path: path, offset: utf8.RuneCountInString(text[:byteOffset])}
}

func (l *linter) remark(check string, place at, message, fix string) {
	p := &v1.Problem{Warning: true, Check: check, Path: place.path, Subject: place.subject, Message: message, Fix: fix}
	l.remarks = append(l.remarks, p)
	l.offsets[p] = place.offset
}

func (l *linter) finish() []*v1.Problem {
	remarks := policy.Sift(l.Source, l.remarks)
	if more := len(remarks) - maxRemarks; more > 0 {
		remarks = append(remarks[:maxRemarks], &v1.Problem{
			Warning: true, Check: incomplete, Path: "agent", Message: fmt.Sprintf("%d more warnings are not shown", more), Fix: "mend or silence these first",
		})
	}
	if l.Document != nil {
		for _, p := range remarks {
			l.Document.Locate(p, l.offsets[p])
		}
	}
	policy.SortProblems(remarks)
	return remarks
}

func (l *linter) checkIgnores() {
	for i, ignore := range l.Source.LintIgnore {
		if slices.Contains(Checks, ignore.Check) {
			continue
		}
		fix := "copy the name in brackets at the end of the warning"
		if meant := spelling.Nearest(ignore.Check, Checks); meant != "" {
			fix = fmt.Sprintf("write %q", meant)
		}
		l.remark(unknownCheck, at{path: fmt.Sprintf("lint_ignore[%d].check", i), subject: ignore.Check}, fmt.Sprintf("there is no check %q to ignore", ignore.Check), fix)
	}
}
