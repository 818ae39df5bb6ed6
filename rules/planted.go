package rules

import (
	"cmp"
	"strings"
	"unicode"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// planted reports whether a value, or any item of a list, was copied from outsiders' text. It is
// for text that the agent may compose, which trusted would always refuse. Rewording defeats it.
func (s *Scope) planted(value ref.Val) ref.Val {
	for item := range eachOf(value) {
		if item == types.NullValue {
			continue
		}
		text, ok := scalarText(item)
		if !ok {
			return types.WrapErr(mismatch("apply "+planted+" to", item))
		}
		text = strings.TrimFunc(fold(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
		past := s.facts.Past
		found := past.fromOutsider(&s.search, text) && !past.fromUser(&s.search, text) && !past.fromTrustedField(&s.search, text)
		if s.search.exhausted() {
			return types.NewErr("%s would pass the cost limit", planted)
		}
		if found {
			s.doubted = cmp.Or(s.doubted, text)
			return types.True
		}
	}
	return types.False
}

// fromOutsider stops at the first call that was given the value, since the agent had it by then.
func (p *Past) fromOutsider(s *search, value string) bool {
	for i, source := range p.readSources() {
		if i == len(p.exposed) {
			p.exposed = append(p.exposed, p.exposedText(i))
		}
		if s.stands(value, p.exposed[i]) {
			return true
		}
		if s.stands(value, source.passed) {
			return false
		}
	}
	return false
}

// exposedText returns the folded part of a message that outsiders may have written.
func (p *Past) exposedText(message int) string {
	content := p.history.Messages[message].Text
	if p.history.Untrusted(message) {
		var text strings.Builder
		writeAll(&text, parseFields(content))
		return text.String()
	}
	if call, isResult := p.history.CallOf(message); isResult {
		return resultText(p.declaration(call.Proposal.Tool), content, false)
	}
	return ""
}
