package store

import (
	"slices"
	"strconv"

	"github.com/google/uuid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

const (
	tagTestBlocked = "test-blocked"
	tagFailed      = "failed"
	tagAnswer      = "answer"
	tagMark        = "mark"
	// later starts the tags of a record that adds to a decision. Being apart from the decisions'
	// own, they let Postgres estimate how many of each there are.
	later = "later:"
)

func constraintTag(id string) string { return "constraint:" + postgres.Column(id) }

func codeTag(code v1.Code) string { return "code:" + strconv.Itoa(int(code)) }

// findings returns those that the write records, and whether it shows that only test mode let a decision through.
func (w *Write) findings() (findings []*v1.Finding, testBlocked bool) {
	const allow = v1.Verdict_VERDICT_ALLOW
	if w.Late != nil {
		return w.Late.Findings, w.Passed && w.Late.TestVerdict != allow
	}
	r := w.Decision.GetResponse()
	return r.GetFindings(), r.GetVerdict() == allow && r.GetTestVerdict() != allow
}

// outcomeReport returns the report that gives a call its outcome, if the write is that.
func (w *Write) outcomeReport() *v1.CallReport {
	if w.Subject == uuid.Nil {
		return nil
	}
	return w.Event.GetReport().GetCall()
}

func (w *Write) tags() (tags []string) {
	findings, testBlocked := w.findings()
	for _, f := range findings {
		tags = append(tags, codeTag(f.Code))
		if f.ConstraintId != "" {
			tags = append(tags, constraintTag(f.ConstraintId))
		}
	}
	if testBlocked {
		tags = append(tags, tagTestBlocked)
	}
	if w.outcomeReport().GetOutcome() == v1.Outcome_OUTCOME_ERROR {
		tags = append(tags, tagFailed)
	}
	if w.Event.GetResolution() != nil {
		tags = append(tags, tagAnswer)
	}
	if w.Event.GetMark() != nil {
		tags = append(tags, tagMark)
	}
	if w.Decision == nil {
		for i := range tags {
			tags[i] = later + tags[i]
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// tagsOf returns the tags that a filter asks for.
func tagsOf(f *v1.ListDecisionsRequest) (tags []string) {
	if f.ConstraintId != "" {
		tags = append(tags, constraintTag(f.ConstraintId))
	}
	if f.Code != 0 {
		tags = append(tags, codeTag(f.Code))
	}
	if f.TestBlocked {
		tags = append(tags, tagTestBlocked)
	}
	if f.Failed {
		tags = append(tags, tagFailed)
	}
	return tags
}

// whereTagged keeps to the decisions that have every tag, themselves or in a later record. It returns
// the two ways of having the first, for [tables.RecordQuery].
func whereTagged(w *postgres.Where, tags []string) (either []string) {
	for i, tag := range tags {
		own := "tags @> ARRAY[" + w.Param(tag) + "::text]"
		added := "id IN (SELECT subject FROM records WHERE tags @> ARRAY[" + w.Param(later+tag) + "::text])"
		if i == 0 {
			either = []string{own, "(" + own + ") IS NOT TRUE AND " + added}
		} else {
			w.And(own + " OR " + added)
		}
	}
	return either
}
