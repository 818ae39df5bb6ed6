package replay

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const examplesPerCause = 3

// A comparison counts how the drafts' verdicts differ from those before.
type comparison struct {
	decisions, tightened, loosened, trials, unjudged, unanswered, erased int64

	guardsChanged bool
	causes        map[findingCause]*v1.BacktestCause
}

// A findingCause is a constraint, or the code of a finding that comes from none.
type findingCause struct {
	agent, constraint string
	code              v1.Code
}

// A verdict is one side of a comparison.
type verdict struct {
	*v1.EvaluateResponse
	// late has the findings that a stored reply did not wait for.
	late []*v1.Finding
	// These mean that a constraint was taken as met, for want of the judge's answer or of a source's.
	unjudged, unanswered bool
}

var strictness = map[v1.Verdict]int{v1.Verdict_VERDICT_ASK: 1, v1.Verdict_VERDICT_DENY: 2}

// expect gives each constraint of a draft a row, so that one that never fires is seen.
func (c *comparison) expect(draft *v1.Policy, fromZero []string) {
	for _, k := range draft.Constraints {
		c.cause(findingCause{agent: draft.Agent, constraint: k.Id})
	}
	for _, id := range fromZero {
		c.cause(findingCause{agent: draft.Agent, constraint: id}).StartsFromZero = true
	}
}

// add takes a function that names the policy of a constraint.
func (c *comparison) add(stored *v1.Decision, before, after *verdict, ownerOf func(id string) string) (d Difference) {
	c.decisions++
	if before.unjudged || after.unjudged {
		c.unjudged++
	}
	if before.unanswered || after.unanswered {
		c.unanswered++
	}
	causesOf := func(findings []*v1.Finding, counts func(*v1.Finding) bool) map[findingCause]bool {
		causes := map[findingCause]bool{}
		for _, f := range findings {
			if counts(f) && f.ConstraintId != "" {
				causes[findingCause{agent: ownerOf(f.ConstraintId), constraint: f.ConstraintId}] = true
			} else if counts(f) {
				causes[findingCause{agent: stored.History.Agent, code: f.Code}] = true
			}
		}
		return causes
	}
	for cause := range causesOf(slices.Concat(before.Findings, before.late), isAny) {
		c.cause(cause).FiredBefore++
	}
	for cause := range causesOf(after.Findings, isAny) {
		c.cause(cause).FiredAfter++
	}
	if strictness[after.TestVerdict] > strictness[after.Verdict] {
		first := after.Findings[slices.IndexFunc(after.Findings, isInTest)]
		d.Trial = changeOf(stored, after.Verdict, after.TestVerdict, first.Message, after.Findings)
		c.addTrial(d.Trial, causesOf(after.Findings, isInTest))
	}
	if before.Verdict != after.Verdict {
		stricter, milder := before, after
		if strictness[after.Verdict] > strictness[before.Verdict] {
			stricter, milder = after, before
		}
		d.Change = changeOf(stored, before.Verdict, after.Verdict, stricter.Reason, after.Findings)
		c.addChange(d.Change, stricter == after, blame(causesOf(stricter.Findings, isEnforced), causesOf(milder.Findings, isEnforced)))
	}
	return d
}

func isAny(*v1.Finding) bool        { return true }
func isInTest(f *v1.Finding) bool   { return f.Test }
func isEnforced(f *v1.Finding) bool { return !f.Test }

func changeOf(stored *v1.Decision, before, after v1.Verdict, reason string, findings []*v1.Finding) *v1.BacktestChange {
	return proto.CloneOf(&v1.BacktestChange{ // It is redacted in place.
		AuditId: stored.AuditId, CreateTime: stored.CreateTime, Agent: stored.History.Agent, SessionId: stored.History.SessionId,
		Tool: stored.Tool, Arguments: stored.Proposal.Arguments, Before: before, After: after, Reason: reason, Findings: findings,
	})
}

func (c *comparison) addTrial(trial *v1.BacktestChange, causes map[findingCause]bool) {
	c.trials++
	for cause := range causes {
		counts := c.cause(cause)
		counts.Trials++
		if len(counts.TrialExamples) < examplesPerCause {
			counts.TrialExamples = append(counts.TrialExamples, trial)
		}
	}
}

func (c *comparison) addChange(change *v1.BacktestChange, isStricter bool, causes map[findingCause]bool) {
	if isStricter {
		c.tightened++
	} else {
		c.loosened++
	}
	for cause := range causes {
		counts := c.cause(cause)
		if isStricter {
			counts.Tightened++
		} else {
			counts.Loosened++
		}
		if len(counts.Examples) < examplesPerCause {
			counts.Examples = append(counts.Examples, change)
		}
	}
}

// blame returns the causes that only the stricter verdict has. With none, one that asked now denies.
func blame(stricter, milder map[findingCause]bool) map[findingCause]bool {
	only := maps.Clone(stricter)
	maps.DeleteFunc(only, func(cause findingCause, _ bool) bool { return milder[cause] })
	if len(only) > 0 {
		return only
	}
	return stricter
}

func (c *comparison) cause(key findingCause) *v1.BacktestCause {
	if c.causes == nil {
		c.causes = map[findingCause]*v1.BacktestCause{}
	}
	if c.causes[key] == nil {
		c.causes[key] = &v1.BacktestCause{Agent: key.agent, ConstraintId: key.constraint, Code: key.code}
	}
	return c.causes[key]
}

func (c *comparison) summary() *v1.BacktestSummary {
	causes := slices.SortedFunc(maps.Values(c.causes), func(a, b *v1.BacktestCause) int {
		return cmp.Or(cmp.Compare(b.Tightened+b.Loosened, a.Tightened+a.Loosened), cmp.Compare(b.FiredAfter, a.FiredAfter),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.ConstraintId, b.ConstraintId), cmp.Compare(a.Agent, b.Agent))
	})
	return &v1.BacktestSummary{
		Decisions: c.decisions, Tightened: c.tightened, Loosened: c.loosened, Trials: c.trials,
		Unjudged: c.unjudged, Unanswered: c.unanswered, Erased: c.erased, GuardsChanged: c.guardsChanged, Causes: causes,
	}
}
