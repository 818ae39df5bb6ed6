package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/phrase"
)

// mostMarkdownCauses bounds the rows of a pull request's table.
const mostMarkdownCauses = 40

type backtestReport struct {
	*output
	*v1.BacktestSummary
	drafts        int
	againstStored bool
	// maxLoosened is nil if there is no bound.
	maxLoosened      *int64
	hasSeveralAgents bool
}

// write fails if too many verdicts would be less strict.
func (r backtestReport) write(markdown bool) (err error) {
	r.hasSeveralAgents = slices.ContainsFunc(r.Causes, func(c *v1.BacktestCause) bool { return c.Agent != r.Causes[0].Agent })
	var tooMany error
	if r.maxLoosened != nil && r.Loosened > *r.maxLoosened {
		tooMany = fmt.Errorf("%s would be less strict, and --max-loosened is %d", phrase.Count(r.Loosened, "verdict"), *r.maxLoosened)
	}
	switch {
	case r.json:
		err = r.object(&v1.BacktestResponse{Event: &v1.BacktestResponse_Summary{Summary: r.BacktestSummary}})
	case markdown:
		r.asMarkdown(tooMany)
	default:
		err = r.asText()
	}
	return cmp.Or(err, tooMany)
}

// sentences takes what keeps a name text.
func (r backtestReport) sentences(literal func(string) string) []string {
	if r.drafts == 0 {
		return []string{"No policy differs from the one in force."}
	}
	all := []string{fmt.Sprintf("Of %s, %d would be stricter and %d less strict.", phrase.Count(r.Decisions, "decision"), r.Tightened, r.Loosened)}
	if !r.againstStored {
		all = append(all, "That is compared with what the policy in force would say.")
	}
	add := func(count int64, format string) {
		if count > 0 {
			all = append(all, fmt.Sprintf(format, phrase.Count(count, "decision")))
		}
	}
	add(r.Trials, "Rules in test mode would stop the call in %s.")
	add(r.Unjudged, "In %s, a judged constraint had no stored answer and was taken as met; --use-judge asks the judge.")
	add(r.Unanswered, "In %s, a constraint was taken as met for want of its look-up's answer or its data.")
	add(r.Erased, "That leaves out %s whose content was erased.")
	if r.GuardsChanged {
		all = append(all, "The output guards change too. A backtest compares only calls, so it does not show their effect.")
	}
	var fromZero []string
	for _, c := range r.Causes {
		if c.StartsFromZero {
			fromZero = append(fromZero, literal(r.nameOf(c)))
		}
	}
	if fromZero != nil {
		all = append(all, fmt.Sprintf("A new limit counts from zero when it goes live, so at first it stops fewer calls than here: %s.", firstFew(fromZero)))
	}
	var missing []string
	for _, w := range r.Warnings {
		if w.Check == catalog.CheckMissingData && !slices.Contains(missing, literal(w.Subject)) {
			missing = append(missing, literal(w.Subject))
		}
	}
	if missing != nil {
		all = append(all, fmt.Sprintf("Until this data is put, each call that reads it will be denied: %s.", firstFew(missing)))
	}
	return all
}

func firstFew(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// nameOf has the agent only if the causes are of several.
func (r backtestReport) nameOf(c *v1.BacktestCause) string {
	name := cmp.Or(c.ConstraintId, "("+phrase.Word(c.Code)+")")
	if r.hasSeveralAgents {
		return c.Agent + ": " + name
	}
	return name
}

func (r backtestReport) asText() error {
	for _, sentence := range r.sentences(brief) {
		r.line("%s", sentence)
	}
	if r.Decisions == 0 || len(r.Causes) == 0 {
		return nil
	}
	r.line("")
	t := r.table("CONSTRAINT", "FIRED", "WOULD FIRE", "STRICTER", "LESS STRICT")
	for _, c := range r.Causes {
		t.row(r.nameOf(c), c.FiredBefore, c.FiredAfter, c.Tightened, c.Loosened)
	}
	err := t.Flush()
	for _, c := range r.Causes {
		r.examples(r.nameOf(c)+", for example:", c.Examples)
	}
	for _, c := range r.Causes {
		r.examples(fmt.Sprintf("%s is in test mode, and would stop %d, for example:", r.nameOf(c), c.Trials), c.TrialExamples)
	}
	return err
}

func (r backtestReport) examples(heading string, examples []*v1.BacktestChange) {
	if len(examples) > 0 {
		r.line("")
		r.line("%s", heading)
	}
	for _, e := range examples {
		r.line("  %s  %s  %s -> %s  %s", e.AuditId, brief(e.Tool+" "+e.Arguments), phrase.Word(e.Before), phrase.Word(e.After), e.Reason)
	}
}

// asMarkdown has nothing of a call but its ID, since more people can read a pull request than the log.
func (r backtestReport) asMarkdown(tooMany error) {
	r.heading("Backtest", tooMany != nil)
	for _, sentence := range r.sentences(asCode) {
		r.line("%s", sentence)
	}
	if tooMany != nil {
		r.line("**%v.**", tooMany)
	}
	moved := slices.DeleteFunc(slices.Clone(r.Causes), func(c *v1.BacktestCause) bool { return c.Tightened+c.Loosened+c.Trials == 0 })
	// Those that loosen come first, so that they are never among those left out.
	slices.SortStableFunc(moved, func(a, b *v1.BacktestCause) int { return cmp.Compare(b.Loosened, a.Loosened) })
	if len(moved) > 0 {
		r.markdownTable("Agent", "Constraint", "Stricter", "Less strict", "Stopped in test mode", "For example")
	}
	for _, c := range moved[:min(len(moved), mostMarkdownCauses)] {
		e := slices.Concat(c.Examples, c.TrialExamples)[0]
		example := fmt.Sprintf("%s: %s to %s", asCode(e.AuditId), phrase.Word(e.Before), phrase.Word(e.After))
		r.markdownRow(asCode(c.Agent), asCode(cmp.Or(c.ConstraintId, phrase.Word(c.Code))), c.Tightened, c.Loosened, c.Trials, example)
	}
	if more := len(moved) - mostMarkdownCauses; more > 0 {
		r.line("")
		r.line("There are %d more, which the command prints without --markdown.", more)
	}
	r.line("")
}
