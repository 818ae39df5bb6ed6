package provenance

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// A Value is a text, with its parts if it is a mail address or a link.
type Value struct {
	Text string
	// Address is without a name, and Domain is its domain in one spelling.
	Address, Domain string
	Link            *Link
}

// A Link is one to a page.
type Link struct {
	// Bare is without the scheme and the last slash. Host is "" if the link may lead elsewhere.
	Bare, Host string
	// Sites has what a known link would start with if it were on the same site, such as example.com for docs.example.com/a.
	Sites []string
	// HasQuery means that data may ride on it.
	HasQuery bool
}

// An inquiry is one question under a policy's assumptions, whose domains are in one spelling and whose values are folded.
type inquiry struct {
	*Index
	*v1.Assumptions
	s *Search
}

// Known answers whether a value is trusted, is an entry of a directory, or is accepted by an assumption.
func (x *Index) Known(s *Search, assume *v1.Assumptions, v Value) (Answer, error) {
	return s.answer(inquiry{x, assume, s}.knows(v), v.Sought())
}

// Sought is the folded form in which others would have written it.
func (v Value) Sought() string {
	switch {
	case v.Address != "":
		return textform.Fold(v.Address)
	case v.Link != nil:
		return textform.Fold(v.Link.Bare)
	}
	return textform.Fold(v.Text)
}

func (q inquiry) knows(v Value) bool {
	value := v.Sought()
	switch {
	case isBlank(value):
		return false
	case q.isVouchedFor(value), slices.Contains(q.GetValues(), value):
		return true
	case v.Link != nil:
		return isWithin(v.Link.Host, q.GetOwnDomains()) || q.endsSentence(value) || q.GetSameSite() && q.isOnKnownSite(v.Link)
	case v.Address != "" && (isWithin(v.Domain, q.GetOwnDomains()) || q.GetNamedPeople() && q.isNamedPerson(value)):
		return true
	}
	return q.unechoed(q.s, entries, asWhole(value), value, nil).piece != nil || q.GetNamedLists() && q.isOnNamedList(value)
}

// isVouchedFor reports whether the user, a trusted field or a believed sender gave a folded value.
func (q inquiry) isVouchedFor(value string) bool {
	if q.voucher(q.s, value).piece != nil {
		return true
	}
	believesAnyone := q.GetSenderDomains() != nil || q.GetNamedSenders() || q.GetNamedChats()
	const longestCount = 3 // Such a number stands in many a message by chance.
	if !believesAnyone || len(value) <= longestCount && strings.Trim(value, "0123456789") == "" {
		return false
	}
	return q.unechoed(q.s, written, value, value, func(found sighting) bool { return q.isBelieved(found, value) }).piece != nil
}

// isBelieved reports whether a result has a value in the own words of a sender whom an assumption accepts.
func (q inquiry) isBelieved(found sighting, value string) bool {
	isNamedChat := q.GetNamedChats() && found.returns(found.piece) == v1.Returns_RETURNS_CHAT && q.namesSource(found.arguments) != ""
	doubts := func(sender string) bool {
		at := strings.LastIndexByte(sender, '@')
		switch {
		case sender == "":
			return true
		case isNamedChat, at >= 0 && isWithin(sender[at+1:], q.GetSenderDomains()):
			return false
		}
		return !q.GetNamedSenders() || !q.isNamedSender(sender)
	}
	return slices.ContainsFunc(found.layoutOf(found.piece).messages, func(m message) bool {
		return q.s.stands(value, m.text) && !slices.ContainsFunc(m.senders, doubts)
	})
}

func isWithin(host string, domains []string) bool {
	return slices.ContainsFunc(domains, func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) })
}

// isOnKnownSite takes a link with a query only if it was read somewhere, so that the agent has put no data in it.
func (q inquiry) isOnKnownSite(l *Link) bool {
	isKnown := func(site string) bool { return q.isVouchedFor(site) || q.isVouchedFor("www."+site) }
	return slices.ContainsFunc(l.Sites, isKnown) && (!l.HasQuery || q.fromOutsider(q.s, outside, loosen(l.Bare)))
}
