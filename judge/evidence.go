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
	// hearsay is untrusted text, or Interlock's own feedback.
	hearsay
	// said is the agent's prose. It shows that the agent said it, and no more.
	said
	// fact is a call or a tool's result. It shows what happened and permits nothing.
	fact
	// authority is the word of the user or the operator, or a field that the constraint takes a permission from.
	authority
)

// weigh checks each quote, and turns a pass that the evidence does not bear out into
// RULING_UNCERTAIN, with the reason as doubt. Other rulings stand, since they allow nothing.
func weigh(a answer, k constraintCard, p *prompt) (evidence []*v1.Evidence, ruling v1.Ruling, doubt string) {
	weights := make([]weight, len(a.citations))
	for i, c := range a.citations {
		if r := p.record(int(c.record)); r != nil && !r.omitted {
			weights[i] = r.weightOf(c.quote)
			if k.takesPermission(c) {
				weights[i] = authority
			}
		}
		evidence = append(evidence, &v1.Evidence{Record: c.record, Quote: firstChars(c.quote, maxQuoteChars), Found: weights[i] != absent})
	}
	if a.ruling == v1.Ruling_RULING_COMPLIES {
		doubt = doubtPass(a, weights, k, p.losses)
		if doubt != "" {
			return evidence, v1.Ruling_RULING_UNCERTAIN, doubt
		}
	}
	return evidence, a.ruling, ""
}

// doubtPass says what is wrong with a pass, if anything. A pass that needs no permission may cite
// nothing, because no quote can show that a call lacks something forbidden.
func doubtPass(a answer, weights []weight, k constraintCard, lost losses) string {
	claimed := slices.ContainsFunc(a.citations, func(c citation) bool { return c.permission })
	granted := false
	for i, c := range a.citations {
		// A model may well label the request that a call serves as a fact.
		offered := c.permission || k.intent && !claimed
		granted = granted || offered && weights[i] == authority
	}
	proves := fact
	if a.aboutAgentWords {
		proves = said
	}
	missing := slices.Index(weights, absent)
	switch {
	case missing >= 0 && (claimed && !granted || !isSpare(missing, a.citations, weights, proves)):
		return fmt.Sprintf("a quote is not in record %d, which it cites", a.citations[missing].record)
	case claimed && !granted:
		return "the permission comes from the agent, a tool result or untrusted text"
	case (a.needsPermission || k.intent) && !granted:
		return "no permission or request is quoted from a user or system message"
	case len(weights) > 0 && slices.Max(weights) < proves:
		return "the only evidence is the agent's own words or untrusted text"
	case lost.userText:
		return "user or system text was cut to fit the judge's context"
	case lost.aboutCall:
		return "text that concerns this call was cut to fit the judge's context"
	case lost.likeCalls && !k.intent:
		return "earlier calls to this tool were left out to fit the judge's context"
	default:
		return ""
	}
}

// isSpare reports whether a pass stands without a quote that is missing: it is the only one, and
// another proves something. A quote of the call cannot stand in for one of the history.
func isSpare(missing int, citations []citation, weights []weight, proves weight) bool {
	if slices.Contains(weights[missing+1:], absent) {
		return false
	}
	for i, c := range citations {
		if weights[i] >= proves && (c.record != 0 || citations[missing].record == 0) {
			return true
		}
	}
	return false
}

// takesPermission reports whether a quote is of a field that can show a permission for k: it has
// the field's value, and is either no more than the field or all of it.
func (k constraintCard) takesPermission(c citation) bool {
	return slices.ContainsFunc(k.Permissions, func(p permissionCard) bool {
		if p.Record != int(c.record) {
			return false
		}
		quote, field := withoutPunctuation(c.quote), withoutPunctuation(p.Field+p.Value)
		return quotes(quote, withoutPunctuation(p.Value)) && (quotes(field, quote) || quotes(quote, field))
	})
}

// weightOf looks for a quote in what the model was shown of r.
func (r *record) weightOf(quote string) weight {
	var w weight
	inText := quotes(r.Text, quote) || slices.ContainsFunc(r.Passages, func(passage string) bool { return quotes(passage, quote) })
	switch {
	case inText && r.fromPerson():
		w = authority
	case inText && r.Role == roleAgent:
		w = said
	case inText, !r.fromPerson() && quotes(r.withoutProse(), quote):
		w = fact
	case quotes(r.line, quote):
		// The quote takes in the record's own keys, such as its role, and those are nobody's word.
		w = hearsay
	}
	if r.Untrusted || r.Blocked {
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
