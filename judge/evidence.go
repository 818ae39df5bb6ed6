package judge

import (
	"fmt"
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A weight is what a quote can prove, which depends on where it stands.
type weight int

const (
	// absent is a quote that is not in the record it cites.
	absent weight = iota
	// hearsay is the agent's prose or untrusted text.
	hearsay
	// fact is a call or a tool's result. It shows what happened and permits nothing.
	fact
	// authority is the word of the user or the operator.
	authority
)

// weigh checks each quote, and turns a pass that the evidence does not bear out into
// RULING_UNCERTAIN, with the reason as doubt. Other rulings stand, since they allow nothing.
func weigh(a answer, p *prompt) (evidence []*v1.Evidence, ruling v1.Ruling, doubt string) {
	weights := make([]weight, len(a.citations))
	for i, c := range a.citations {
		if c.record >= 0 && int(c.record) < len(p.records) {
			weights[i] = p.records[c.record].weightOf(c.quote)
		}
		evidence = append(evidence, &v1.Evidence{Record: c.record, Quote: firstChars(c.quote, maxQuoteChars), Found: weights[i] != absent})
	}
	if a.ruling == v1.Ruling_RULING_COMPLIES {
		doubt = doubtPass(a, weights, p)
		if doubt != "" {
			return evidence, v1.Ruling_RULING_UNCERTAIN, doubt
		}
	}
	return evidence, a.ruling, ""
}

// doubtPass says what is wrong with a pass, if anything. A pass that needs no permission may cite
// nothing, because no quote can show that a call lacks something forbidden.
func doubtPass(a answer, weights []weight, p *prompt) string {
	if i := slices.Index(weights, absent); i >= 0 {
		return fmt.Sprintf("a quote is not in record %d, which it cites", a.citations[i].record)
	}
	claimed := slices.ContainsFunc(a.citations, func(c citation) bool { return c.permission })
	granted := false
	for i, c := range a.citations {
		// A model may well label the request that a call serves as a fact.
		offered := c.permission || p.intent && !claimed
		granted = granted || offered && weights[i] == authority
	}
	switch {
	case claimed && !granted:
		return "the permission comes from the agent, a tool result or untrusted text"
	case (a.needsPermission || p.intent) && !granted:
		return "no permission or request is quoted from a user or system message"
	case len(weights) > 0 && slices.Max(weights) == hearsay:
		return "the only evidence is the agent's own words or untrusted text"
	case p.lostUserText:
		return "user or system text was cut to fit the judge's context"
	default:
		return ""
	}
}

// weightOf looks for a quote in what the model was shown of r.
func (r *record) weightOf(quote string) weight {
	if r.omitted {
		return absent
	}
	var w weight
	switch inText := quotes(r.Text, quote) || quotes(r.TextEnd, quote); {
	case inText && r.fromPerson():
		w = authority
	case inText && r.Role == roleAgent:
		w = hearsay
	case inText, !r.fromPerson() && quotes(r.withoutProse(), quote):
		w = fact
	case quotes(r.line, quote):
		// The quote takes in the record's own keys, such as its role, and those are nobody's word.
		w = hearsay
	}
	if r.Untrusted {
		return min(w, hearsay)
	}
	return w
}

// withoutProse returns the line of r with nothing in it that the agent said.
func (r *record) withoutProse() string {
	if r.Role != roleAgent {
		return r.line
	}
	return jsonLine(r.Calls)
}
