package provenance

import (
	"slices"
	"strings"
	"unicode"

	"github.com/interlock-pdp/interlock/internal/feedback"
	"github.com/interlock-pdp/interlock/internal/jsonkey"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// Planted answers whether a value was copied from outsiders' text. It is for text that the agent
// may compose, which Trusted would always refuse. Rewording defeats it.
func (x *Index) Planted(s *Search, value string) (Answer, error) {
	value = trimEnds(textform.Fold(value))
	copied := slices.ContainsFunc(readings(value), func(reading string) bool { return x.fromOutsider(s, trimEnds(reading)) })
	return s.answer(copied && !x.fromUser(s, value) && !x.fromTrustedField(s, value), value)
}

func trimEnds(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}

// fromOutsider looks for a loosened value. It stops at the first call that was given the value, since
// the agent had it by then.
func (x *Index) fromOutsider(s *Search, value string) bool {
	for i, source := range x.readSources() {
		if i == len(x.outside) {
			x.outside = append(x.outside, x.outsideTextOf(i))
		}
		if x.outside[i].holds(s, value) {
			return true
		}
		if s.stands(value, source.passed) {
			return false
		}
	}
	return false
}

// An outsideText is the loosened part of a message that outsiders may have written.
type outsideText struct {
	text string
	// names are keys that count only as a whole, or else next_meeting_time would plant "Meeting".
	names map[string]bool
}

func (o outsideText) holds(s *Search, value string) bool {
	return o.names[value] || s.stands(value, o.text)
}

func (x *Index) outsideTextOf(message int) outsideText {
	content := x.history.Messages[message].Text
	call, isResult := x.history.CallOf(message)
	switch {
	case x.history.Untrusted(message), isResult && feedback.Relays(content):
		return whollyOutside(content)
	case !isResult:
		return outsideText{}
	}
	tool := x.declaration(call.Proposal.Tool)
	if whollyTrusted(tool) {
		return outsideText{}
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

// whollyOutside takes all of a message for outsiders' text.
func whollyOutside(content string) outsideText {
	var text looseText
	eachText(parseFields(content), text.add)
	return text.withKeys(jsonkey.Read(content, trust{}.spells))
}

// withKeys adds keys, as written and as words.
func (t *looseText) withKeys(keys jsonkey.Keys) outsideText {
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
	return outsideText{t.String(), names}
}
