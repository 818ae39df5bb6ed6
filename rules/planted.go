package rules

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/interlock-pdp/interlock/internal/jsonkey"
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
		text = trimEnds(fold(text))
		past := s.facts.Past
		copied := slices.ContainsFunc(readings(text), func(reading string) bool { return past.fromOutsider(&s.search, trimEnds(reading)) })
		found := copied && !past.fromUser(&s.search, text) && !past.fromTrustedField(&s.search, text)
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

func trimEnds(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}

// fromOutsider looks for a loosened value. It stops at the first call that was given the value, since
// the agent had it by then.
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

// exposedText returns the loosened part of a message that outsiders may have written.
func (p *Past) exposedText(message int) string {
	content := p.history.Messages[message].Text
	call, isResult := p.history.CallOf(message)
	switch {
	case p.history.Untrusted(message):
		return wholeText(content)
	case !isResult:
		return ""
	}
	tool := p.declaration(call.Proposal.Tool)
	if whollyTrusted(tool) {
		return ""
	}
	var text looseText
	trust := trustOf(tool)
	trust.visitScalars(parseFields(content), func(scalar any, trusted bool) {
		if !trusted {
			eachText(scalar, text.add)
		}
	})
	text.addKeys(content, trust)
	return text.String()
}

// wholeText returns all of a message, loosened.
func wholeText(content string) string {
	var text looseText
	eachText(parseFields(content), text.add)
	text.addKeys(content, trust{})
	return text.String()
}

// addKeys adds the keys of a JSON text that are not the names of fields, as written and as words.
func (t *looseText) addKeys(content string, trust trust) {
	texts, numbers := jsonkey.Read(content, trust.spells)
	for _, key := range texts {
		t.add(key)
		t.add(jsonkey.Spaced(key))
	}
	for _, key := range numbers {
		t.add(key)
	}
}
