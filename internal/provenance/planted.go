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
	if x.voucher(s, value).piece != nil {
		return s.answer(false, value)
	}
	return s.answer(x.isCopied(s, outside, value), value)
}

// isCopied looks for each reading of a folded value in outside or in prose.
func (x *Index) isCopied(s *Search, in int, value string) bool {
	return slices.ContainsFunc(readings(value), func(reading string) bool { return x.fromOutsider(s, in, trimEnds(reading)) })
}

func trimEnds(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}

// fromOutsider looks for a loosened value. Text that came after a call was given the value does not
// count, since an agent had it by then.
func (x *Index) fromOutsider(s *Search, in int, value string) bool {
	members, err := x.members()
	s.fail(err)
	firstRead, readAt := never, absent
	for found := range x.sightings(s, members, in, value) {
		firstRead, readAt = earlier(firstRead, found.when), min(readAt, x.inHistory(found))
	}
	if firstRead == never {
		return false
	}
	isFirstInTask, isFirstInHistory := true, readAt != absent
	for call := range x.sightings(s, members, passed, value) {
		isEarlier := call.when.before(firstRead)
		isFirstInTask = isFirstInTask && !isEarlier
		// The request that allowed a call may have left out what the agent had read.
		mayBeLater := call.Index == x && call.kind == allowedCall
		isFirstInHistory = isFirstInHistory && x.inHistory(call) > readAt && (!isEarlier || mayBeLater || x.inHistory(call) != absent)
	}
	return isFirstInTask || isFirstInHistory
}

// outsideTextOf returns the loosened part of a piece that outsiders may have written.
func (x *Index) outsideTextOf(p *piece) part {
	content := p.text
	switch {
	case p.kind == untrustedText, p.kind == untrustedResult, p.kind == result && feedback.Relays(content):
		return whollyOutside(content)
	case p.kind != result:
		return part{}
	}
	tool := x.declaration(p.tool)
	if whollyTrusted(tool) {
		return part{}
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
func whollyOutside(content string) part {
	var text looseText
	eachText(parseFields(content), text.add)
	return text.withKeys(jsonkey.Read(content, trust{}.spells))
}

// withKeys adds keys, as written and as words.
func (t *looseText) withKeys(keys jsonkey.Keys) part {
	for _, key := range keys.Texts {
		t.add(key)
		t.add(jsonkey.Spaced(key))
	}
	for _, key := range keys.Numbers {
		t.add(key)
	}
	var names []string
	for _, key := range keys.LongNames {
		names = append(names, trimEnds(loosen(key)), trimEnds(loosen(jsonkey.Spaced(key))))
	}
	slices.Sort(names)
	return part{t.String(), slices.Compact(names)}
}
