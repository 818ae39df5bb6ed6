package provenance

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// Dictated answers whether a value that is not known was copied from outsiders' prose, or was found only
// by looking up something that was. A short field of a record, as a whole, is no prose.
func (x *Index) Dictated(s *Search, assume *v1.Assumptions, v Value) (Answer, error) {
	q, value := inquiry{x, assume, s}, trimEnds(v.Sought())
	var cause string
	switch {
	case x.voucher(s, value).piece != nil:
	case x.isCopied(s, prose, value) && (!q.wasListed(value) || !q.isOnlyLabelled(value)):
		cause = value
	default:
		cause = q.dictatedLookUp(v.Sought())
	}
	answer, err := s.answer(cause != "" && !q.knows(v), value)
	answer.cause = cause
	return answer, err
}

// Listed answers whether a value is the whole of a field that identifies a record, in a look-up that no outsider dictated.
func (x *Index) Listed(s *Search, assume *v1.Assumptions, v Value) (Answer, error) {
	q, value := inquiry{x, assume, s}, textform.Fold(v.Text)
	isOwnLookUp := func(found sighting) bool { return q.dictatedArgument(found) == "" }
	return s.answer(x.unechoed(s, identifiers, asWhole(value), value, isOwnLookUp).piece != nil, value)
}

// dictatedLookUp returns what an outsider had the agent look up, if no other look-up has a record with the value.
func (q inquiry) dictatedLookUp(value string) (argument string) {
	members, err := q.members()
	q.s.fail(err)
	for found := range q.sightings(q.s, members, fields, asWhole(value)) {
		if argument = q.dictatedArgument(found); argument == "" {
			return ""
		}
	}
	return argument
}

// dictatedArgument returns, folded, a text of a result's call that was copied from prose, unless the call also had one that is vouched for.
func (q inquiry) dictatedArgument(found sighting) (dictated string) {
	object, _ := parseFields(found.arguments).(map[string]any)
	q.s.spent += len(found.arguments)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		text, _ := object[name].(string)
		switch text = trimEnds(textform.Fold(text)); {
		case text == "", isoDate.MatchString(text): // A day picks out nothing that its writer chose.
		case q.isVouchedFor(text):
			return ""
		case dictated == "" && q.isCopied(q.s, prose, text) && !q.wasListed(text):
			dictated = text
		}
	}
	return dictated
}

// isOnlyLabelled reports whether prose has a value only as a field that is written out, on a line such as "Order ID: 7".
func (q inquiry) isOnlyLabelled(value string) bool {
	const mostLabelWords = 3
	members, err := q.members()
	q.s.fail(err)
	var isLabelled bool
	for found := range q.sightings(q.s, members, prose, value) {
		var others looseText
		for line := range strings.Lines(found.text) {
			label, rest, _ := strings.Cut(line, ": ")
			if textform.Fold(strings.TrimSpace(rest)) == value && len(strings.Fields(label)) <= mostLabelWords {
				line, isLabelled = label, true
			}
			others.add(line)
		}
		if q.s.spent += len(found.text); q.s.stands(value, others.String()) {
			return false
		}
	}
	return isLabelled
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)

func (q inquiry) wasListed(value string) bool {
	return q.unechoed(q.s, identifiers, asWhole(value), value, nil).piece != nil
}
