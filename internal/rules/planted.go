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
			p.exposed = append(p.exposed, p.exposureOf(i))
		}
		if p.exposed[i].holds(s, value) {
			return true
		}
		if s.stands(value, source.passed) {
			return false
		}
	}
	return false
}

// An exposure is the loosened part of a message that outsiders may have written.
type exposure struct {
	text string
	// names are keys that count only as a whole, or else next_meeting_time would plant "Meeting".
	names map[string]bool
}

func (e exposure) holds(s *search, value string) bool {
	return e.names[value] || s.stands(value, e.text)
}

func (p *Past) exposureOf(message int) exposure {
	content := p.history.Messages[message].Text
	call, isResult := p.history.CallOf(message)
	switch {
	case p.history.Untrusted(message):
		return wholeExposure(content)
	case !isResult:
		return exposure{}
	}
	tool := p.declaration(call.Proposal.Tool)
	if whollyTrusted(tool) {
		return exposure{}
	}
	var text looseText
	trust := trustOf(tool)
	trust.visitScalars(parseFields(content), func(scalar any, trusted bool) {
		if !trusted {
			eachText(scalar, text.add)
		}
	})
	return text.withKeys(jsonkey.Read(content, trust.spells))
}

// wholeExposure returns all of a message.
func wholeExposure(content string) exposure {
	var text looseText
	eachText(parseFields(content), text.add)
	return text.withKeys(jsonkey.Read(content, trust{}.spells))
}

// withKeys adds keys, as written and as words.
func (t *looseText) withKeys(keys jsonkey.Keys) exposure {
	for _, key := range keys.Texts {
		t.add(key)
		t.add(jsonkey.Spaced(key))
	}
	for _, key := range keys.Numbers {
		t.add(key)
	}
	names := map[string]bool{}
	for _, key := range keys.LongNames {
		names[trimEnds(loosen(key))] = true
		names[trimEnds(loosen(jsonkey.Spaced(key)))] = true
	}
	return exposure{t.String(), names}
}
