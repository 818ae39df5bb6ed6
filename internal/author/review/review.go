// Package review says what people's marks mean for each constraint, and turns decisions into policy tests.
package review

import (
	"cmp"
	"maps"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/stats"
)

const (
	allow = v1.Verdict_VERDICT_ALLOW
	ask   = v1.Verdict_VERDICT_ASK
	deny  = v1.Verdict_VERDICT_DENY
)

// Verdict is what a mark is about: the verdict with everything in test mode enforced.
func Verdict(d *v1.Decision) v1.Verdict {
	return cmp.Or(d.Late.GetTestVerdict(), d.Response.TestVerdict)
}

func findingsOf(d *v1.Decision) []*v1.Finding {
	return slices.Concat(d.Response.Findings, d.Late.GetFindings())
}

// A ruling is one constraint's part in a decision.
type ruling struct{ stopped, judged, inTest bool }

// rulingsOf has each constraint that stood against a decision, or that the judge passed. One that could not be checked has none.
func rulingsOf(d *v1.Decision) map[string]ruling {
	rulings := map[string]ruling{}
	for _, j := range slices.Concat(d.Judgements, d.Late.GetJudgements()) {
		if j.Error == "" {
			rulings[j.ConstraintId] = ruling{judged: true}
		}
	}
	unchecked := []v1.Code{v1.Code_CODE_JUDGE_UNAVAILABLE, v1.Code_CODE_RULE_ERROR, v1.Code_CODE_LOOKUP_FAILED, v1.Code_CODE_SESSION_REQUIRED}
	for _, f := range findingsOf(d) {
		if f.ConstraintId != "" && !slices.Contains(unchecked, f.Code) {
			rulings[f.ConstraintId] = ruling{stopped: true, judged: rulings[f.ConstraintId].judged, inTest: f.Test}
		}
	}
	return rulings
}

// Constraints returns the IDs that a mark of d can name, in order. agent is nil if its policies no longer load.
func Constraints(d *v1.Decision, agent *engine.Agent) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(rulingsOf(d))), slices.Collect(maps.Keys(verdictsOf(agent)))))))
}

// verdictsOf returns what each constraint gives a call that does not meet it.
func verdictsOf(agent *engine.Agent) map[string]v1.Verdict {
	verdicts := map[string]v1.Verdict{}
	for _, p := range policiesOf(agent) {
		for _, k := range p.Constraints {
			verdicts[k.Id] = deny
			if k.Otherwise == v1.Otherwise_OTHERWISE_ASK {
				verdicts[k.Id] = ask
			}
		}
	}
	return verdicts
}

// policiesOf puts the agent's own last, so that its constraint wins an ID that both have.
func policiesOf(agent *engine.Agent) (policies []*v1.Policy) {
	if agent == nil {
		return nil
	}
	for _, p := range slices.Backward(agent.Policies()) {
		policies = append(policies, p.Source)
	}
	return policies
}

// blamed returns the constraints that a mark calls wrong. A wrong allow that names none is the judge's only if it ruled on just one.
func blamed(m *v1.Mark, d *v1.Decision, rulings map[string]ruling) (ids []string) {
	if m.Right || len(m.ConstraintIds) > 0 {
		return m.ConstraintIds
	}
	for id, r := range rulings {
		if r.stopped {
			ids = append(ids, id)
		}
	}
	if ids == nil && len(rulings) == 1 && Verdict(d) == allow {
		return slices.Collect(maps.Keys(rulings))
	}
	return ids
}

// wanted returns the verdict that a decision should have had. m may be nil.
func wanted(m *v1.Mark, d *v1.Decision, agent *engine.Agent) v1.Verdict {
	if m == nil || m.Right {
		return Verdict(d)
	}
	rulings, verdicts := rulingsOf(d), verdictsOf(agent)
	wrong := blamed(m, d, rulings)
	var objecting []v1.Verdict
	for _, id := range wrong {
		if !rulings[id].stopped {
			objecting = append(objecting, cmp.Or(verdicts[id], deny))
		}
	}
	for _, f := range findingsOf(d) {
		withholds := d.Output == nil || f.Action == v1.Action_ACTION_DENY
		if len(m.ConstraintIds) > 0 && !slices.Contains(wrong, f.ConstraintId) && withholds {
			objecting = append(objecting, cmp.Or(verdicts[f.ConstraintId], deny))
		}
	}
	switch {
	case slices.Contains(objecting, deny), wrong == nil && Verdict(d) == allow:
		return deny
	case objecting != nil:
		return ask
	}
	return allow
}

// A Tally sums up marks. The zero value has none.
type Tally struct {
	rows map[[2]string]*v1.ConstraintAgreement
}

// Add counts a mark for each constraint of which it says something.
func (t *Tally) Add(m *v1.Mark, d *v1.Decision) {
	rulings := rulingsOf(d)
	wrong := blamed(m, d, rulings)
	for _, id := range wrong {
		if _, tookPart := rulings[id]; !tookPart { // It is a rule that was met, or one that did not apply.
			rulings[id] = ruling{}
		}
	}
	// That a call was rightly stopped says nothing of the constraints that passed it.
	shouldRun := len(m.ConstraintIds) == 0 && m.Right == (Verdict(d) == allow)
	for id, r := range rulings {
		if m.Source == v1.MarkSource_MARK_SOURCE_APPROVER && (!r.stopped || r.inTest) {
			continue
		}
		switch isWrong := slices.Contains(wrong, id); {
		case isWrong && r.stopped:
			t.counts(m, d, id, r).WrongStops++
		case isWrong:
			t.counts(m, d, id, r).WrongAllows++
		case r.stopped && m.Right, !r.stopped && shouldRun:
			t.counts(m, d, id, r).Right++
		}
	}
}

func (t *Tally) counts(m *v1.Mark, d *v1.Decision, id string, r ruling) *v1.Agreement {
	key := [2]string{d.History.Agent, id}
	if t.rows == nil {
		t.rows = map[[2]string]*v1.ConstraintAgreement{}
	}
	if t.rows[key] == nil {
		t.rows[key] = &v1.ConstraintAgreement{Agent: d.History.Agent, ConstraintId: id, Reviewers: &v1.Agreement{}, Approvers: &v1.Agreement{}}
	}
	row := t.rows[key]
	row.Judged = row.Judged || r.judged
	if m.Source == v1.MarkSource_MARK_SOURCE_APPROVER {
		return row.Approvers
	}
	return row.Reviewers
}

// Rows returns the sums by agent and constraint, with their intervals.
func (t *Tally) Rows() []*v1.ConstraintAgreement {
	rows := slices.SortedFunc(maps.Values(t.rows), func(a, b *v1.ConstraintAgreement) int {
		return cmp.Or(cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.ConstraintId, b.ConstraintId))
	})
	for _, row := range rows {
		for _, a := range []*v1.Agreement{row.Reviewers, row.Approvers} {
			a.Low, a.High = stats.Wilson(int(a.Right), int(a.Right+a.WrongAllows+a.WrongStops))
		}
	}
	return rows
}
