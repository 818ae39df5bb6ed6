package provenance

import (
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// FromUser answers whether the user or the system wrote a value. Nobody wrote a blank one.
func (x *Index) FromUser(s *Search, value string) (Answer, error) {
	value = textform.Fold(value)
	return s.answer(x.fromUser(s, value).piece != nil, value)
}

// Trusted answers whether a value is from the user, or stands in a trusted field of a result.
func (x *Index) Trusted(s *Search, value string) (Answer, error) {
	value = textform.Fold(value)
	return s.answer(x.voucher(s, value).piece != nil, value)
}

func isBlank(value string) bool { return strings.TrimSpace(value) == "" }

// voucher returns what vouches for a folded value. Its piece is nil if nothing does.
func (x *Index) voucher(s *Search, value string) sighting {
	if found := x.fromUser(s, value); found.piece != nil || isBlank(value) {
		return found
	}
	return x.unechoed(s, vouched, value, value, nil)
}

// fromUser looks only in each session's latest history: words that were trimmed or edited vouch for nothing.
func (x *Index) fromUser(s *Search, value string) sighting {
	if isBlank(value) {
		return sighting{}
	}
	if !x.IsChild() {
		if found := x.self().firstSaid(s, value); found.piece != nil {
			return found
		}
	}
	people, err := x.people()
	s.fail(err)
	for _, m := range people {
		if found := m.firstSaid(s, value); found.piece != nil {
			return found
		}
	}
	return sighting{}
}

func (m member) firstSaid(s *Search, value string) (first sighting) {
	for p := range m.find(s, said, value) {
		if p.position != absent && (first.piece == nil || p.position < first.position) {
			first = sighting{m, p, p.seen}
		}
	}
	return first
}

// unechoed seeks a value in the results of the history at hand and of other members, and returns one that accepts
// takes, if that is set. No result vouches for a value that a call was given before any held it: it may be an echo.
func (x *Index) unechoed(s *Search, in int, sought, value string, accepts func(sighting) bool) sighting {
	members := []member{x.self()}
	if x.hasOthers() {
		all, err := x.members()
		s.fail(err)
		members = all
	}
	var own, others sighting
	firstHeld := never
	for found := range x.sightings(s, members, in, sought) {
		if !found.ok() || accepts != nil && !accepts(found) {
			continue
		}
		firstHeld = earlier(firstHeld, found.when)
		switch {
		case found.Index != x && (others.piece == nil || found.when.before(others.when)):
			others = found
		case x.inHistory(found) != absent && (own.piece == nil || found.position < own.position):
			own = found
		}
	}
	if own.piece == nil && others.piece == nil {
		return sighting{}
	}
	members, err := x.members()
	s.fail(err)
	for call := range x.sightings(s, members, passed, loosen(value)) {
		if call.when.before(firstHeld) {
			return sighting{}
		}
		if own.piece != nil && x.inHistory(call) < own.position {
			own = sighting{}
		}
	}
	if own.piece != nil {
		return own
	}
	return others
}

// trustedText returns the folded text of a result's trusted fields.
func trustedText(tool *v1.Tool, result string) string {
	var text foldedText
	switch {
	case len(tool.Trusted) == 0:
	case whollyTrusted(tool):
		eachText(parseFields(result), text.add)
	default:
		trustOf(tool).visitScalars(parseFields(result), func(scalar any, trusted bool) {
			if trusted {
				eachText(scalar, text.add)
			}
		})
	}
	return text.String()
}
