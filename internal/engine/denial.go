package engine

import (
	"crypto/sha256"
	"regexp"
	"slices"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/session"
)

// isDenial is true of an uncertain ruling too, and false of an outage.
func isDenial(j *v1.Judgement) bool { return j.Error == "" && j.Ruling != v1.Ruling_RULING_COMPLIES }

func (d *decision) subject(k *constraint) []byte {
	sum := digest.Of(string(d.Identity()), string(k.ruleDigest()))
	return sum[:16]
}

// standingDenial returns the judge's earlier denial of this call, unless something has been said since.
// A model that was asked again might pass it by chance.
func (d *decision) standingDenial(k *constraint) *v1.Judgement {
	denial := d.state.Denial(d.subject(k))
	if denial == nil || !session.AddsNothing(denial.Heard, d.heard()) {
		return nil
	}
	return repeated(k, denial)
}

// awaited stands in for the judge on a constraint that a person has been asked about.
func (d *decision) awaited(k *constraint) *v1.Judgement {
	if denial := d.state.Denial(d.subject(k)); denial != nil {
		return repeated(k, denial)
	}
	return &v1.Judgement{ConstraintId: k.Id, Error: "it is not asked again while the call waits for a person", Repeats: d.approval.AuditId}
}

func repeated(k *constraint, denial *storagev1.Denial) *v1.Judgement {
	j := denial.Judgement
	return &v1.Judgement{ConstraintId: k.Id, Ruling: j.Ruling, Rationale: j.Rationale, Doubt: j.Doubt, Repeats: j.Repeats}
}

// noteDenial keeps a new ruling for the session, if it is a denial.
func (d *decision) noteDenial(k *constraint, j *v1.Judgement) {
	if isDenial(j) && j.Repeats == "" {
		kept := &v1.Judgement{Ruling: j.Ruling, Rationale: j.Rationale, Doubt: j.Doubt}
		d.denials = append(d.denials, &storagev1.Denial{Subject: d.subject(k), Judgement: kept, Heard: d.heard()})
	}
}

// ownFeedback also finds it where a host has quoted it, or put words of its own around it.
var ownFeedback = regexp.MustCompile(`blocked_by\W{1,12}interlock`)

// heard leaves out what the agent can add by itself: its own words, another agent's, and Interlock's feedback.
func (d *decision) heard() *storagev1.Heard {
	if d.heardSoFar != nil {
		return d.heardSoFar
	}
	heard, all := &storagev1.Heard{}, sha256.New()
	words, _ := d.past.WordsOfOthers() // The judge is not asked without them.
	for i, m := range slices.Concat(words, d.history.Messages) {
		isResult, isOwn := m.Role == v1.Role_ROLE_TOOL, i >= len(words)
		if m.Role == v1.Role_ROLE_ASSISTANT || isResult && ownFeedback.MatchString(m.Text) || !isResult && isOwn && d.isChild() {
			continue
		}
		sum := digest.Of(m.Role.String(), m.CallId, m.Text)
		all.Write(sum[:])
		heard.Messages++
		heard.Last = sum[:16]
	}
	heard.All = all.Sum(nil)[:16]
	d.heardSoFar = heard
	return heard
}
