package replay

import (
	"cmp"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

const examplesPerCause = 3

// A comparison counts how a draft's decisions differ from those that are stored.
type comparison struct {
	decisions, tightened, loosened, unjudged, erased int64
	causes                                           map[findingCause]*v1.BacktestCause
}

// A findingCause is a constraint, or the code of a finding that comes from none.
type findingCause struct {
	constraint string
	code       v1.Code
}

var strictness = map[v1.Verdict]int{v1.Verdict_VERDICT_ASK: 1, v1.Verdict_VERDICT_DENY: 2}

func (c *comparison) add(stored *v1.Decision, after *v1.EvaluateResponse, unjudged bool) *v1.BacktestChange {
	before := stored.Response
	c.decisions++
	if unjudged {
		c.unjudged++
	}
	for cause := range causesOf(slices.Concat(before.Findings, stored.Late.GetFindings()), true) {
		c.cause(cause).FiredBefore++
	}
	for cause := range causesOf(after.Findings, true) {
		c.cause(cause).FiredAfter++
	}
	if before.Verdict == after.Verdict {
		return nil
	}

	tightened := strictness[after.Verdict] > strictness[before.Verdict]
	stricter, milder := before, after
	if tightened {
		stricter, milder = after, before
		c.tightened++
	} else {
		c.loosened++
	}
	change := &v1.BacktestChange{
		AuditId: stored.AuditId, CreateTime: stored.CreateTime, Agent: stored.History.Agent, SessionId: stored.History.SessionId,
		Tool: stored.Tool, Before: before.Verdict, After: after.Verdict, Reason: stricter.Reason, Findings: after.Findings,
	}
	for cause := range blame(causesOf(stricter.Findings, false), causesOf(milder.Findings, false)) {
		counts := c.cause(cause)
		if tightened {
			counts.Tightened++
		} else {
			counts.Loosened++
		}
		if len(counts.Examples) < examplesPerCause {
			counts.Examples = append(counts.Examples, change)
		}
	}
	return change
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

func causesOf(findings []*v1.Finding, withTest bool) map[findingCause]bool {
	causes := map[findingCause]bool{}
	for _, f := range findings {
		switch {
		case f.Test && !withTest:
		case f.ConstraintId != "":
			causes[findingCause{constraint: f.ConstraintId}] = true
		default:
			causes[findingCause{code: f.Code}] = true
		}
	}
	return causes
}

func (c *comparison) cause(key findingCause) *v1.BacktestCause {
	if c.causes == nil {
		c.causes = map[findingCause]*v1.BacktestCause{}
	}
	if c.causes[key] == nil {
		c.causes[key] = &v1.BacktestCause{ConstraintId: key.constraint, Code: key.code}
	}
	return c.causes[key]
}

// summary has a row for each of these constraints, so that one that never fires is seen.
func (c *comparison) summary(constraints []*v1.Constraint) *v1.BacktestSummary {
	for _, k := range constraints {
		c.cause(findingCause{constraint: k.Id})
	}
	causes := slices.SortedFunc(maps.Values(c.causes), func(a, b *v1.BacktestCause) int {
		return cmp.Or(cmp.Compare(b.Tightened+b.Loosened, a.Tightened+a.Loosened), cmp.Compare(b.FiredAfter, a.FiredAfter),
			cmp.Compare(a.Code, b.Code), cmp.Compare(a.ConstraintId, b.ConstraintId))
	})
	return &v1.BacktestSummary{Decisions: c.decisions, Tightened: c.tightened, Loosened: c.loosened, Unjudged: c.unjudged, Erased: c.erased, Causes: causes}
}
