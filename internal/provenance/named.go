package provenance

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// The assumptions that rest on what the user named. An attacker chooses a name as freely as an address, so one
// counts only where nothing else in the conversation bears it.

// isNamedSender takes a folded address, or a handle in a chat.
func (q inquiry) isNamedSender(sender string) bool {
	if q.userWrote(sender) && strings.Contains(sender, "@") {
		return true
	}
	name := q.nameFromUser(sender)
	return name != nil && !q.hasRival(sender, name)
}

// isNamedPerson looks for the address where it stands for a person: as a sender, as a field of a record, or in a page or file that the user named.
func (q inquiry) isNamedPerson(address string) bool {
	name := q.nameFromUser(address)
	if words := nameIn(address); name == nil && len(words) > 1 && q.isVouchedFor(strings.Join(words, " ")) {
		name = words
	}
	if name == nil || q.hasRival(address, name) {
		return false
	}
	isSender := func(found sighting) bool {
		return slices.ContainsFunc(found.layoutOf(found.piece).messages, func(m message) bool {
			return !slices.ContainsFunc(m.senders, func(sender string) bool { return sender != address })
		})
	}
	isNamedDocument := func(found sighting) bool {
		return found.kind == result && found.returns(found.piece) == v1.Returns_RETURNS_TEXT && strings.ContainsAny(q.namesSource(found.arguments), "./")
	}
	return q.unechoed(q.s, written, address, address, isSender).piece != nil ||
		q.unechoed(q.s, fields, asWhole(address), address, nil).piece != nil ||
		textform.IsASCII(address) && q.unechoed(q.s, prose, address, address, isNamedDocument).piece != nil
}

// nameIn returns the words of a handle, or of an address before its @.
func nameIn(address string) []string {
	local, _, _ := strings.Cut(address, "@")
	return strings.FieldsFunc(local, func(r rune) bool { return !unicode.IsLetter(r) })
}

// bears reports whether an address has a first name, and the last name if there is one.
func bears(address string, name []string) bool {
	words := nameIn(address)
	return len(words) > 0 && words[0] == name[0] && (len(name) == 1 || slices.Contains(words[1:], name[len(name)-1]))
}

// nameFromUser returns the name by which the user spoke of an address's owner, or nil.
func (q inquiry) nameFromUser(address string) []string {
	words := nameIn(address)
	if len(words) == 0 {
		return nil
	}
	for text := range q.requestsWith(q.s, words[0]) {
		for _, name := range personsNamed(text, words[0]) {
			if bears(address, name) {
				return name
			}
		}
	}
	return nil
}

// hasRival reports whether the conversation has another address with the name, or at a company of that name.
func (q inquiry) hasRival(address string, name []string) bool {
	if !strings.Contains(address, "@") { // A chat gives each handle once.
		return false
	}
	members, err := q.members()
	q.s.fail(err)
	for _, m := range members {
		for _, in := range []int{outside, vouched} {
			for _, other := range q.s.addressesWith(name[0], m.corpus(in).text.String()) {
				_, domain, _ := strings.Cut(other, "@")
				if other == address || !bears(other, name) && !slices.Contains(strings.Split(domain, "."), name[0]) {
					continue
				}
				for range q.sightings(q.s, []member{m}, in, other) {
					return true
				}
			}
		}
	}
	return false
}

// addressesWith returns each mail address of a text that holds a word, once.
func (s *Search) addressesWith(word, text string) (addresses []string) {
	const longest = 256
	isApart := func(r rune) bool {
		return r == utf8.RuneError || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@._+-", r)
	}
	s.spent += len(text)
	for at := 0; !s.exhausted(); {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		before, after := text[max(at, at+i-longest):at+i], text[at+i:min(len(text), at+i+longest)]
		if end := strings.IndexFunc(after, isApart); end >= 0 {
			after = after[:end]
		}
		before = before[len(strings.TrimRightFunc(before, func(r rune) bool { return !isApart(r) })):]
		if token := strings.Trim(before+after, "._+-"); strings.Contains(token, "@") {
			addresses = append(addresses, token)
		}
		at += i + max(len(after), len(word))
		s.spent += len(before) + len(after) + searchOverhead
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

// namesSource returns the texts among a call's arguments if the user gave each, and otherwise "".
func (q inquiry) namesSource(arguments string) string {
	object, _ := parseFields(arguments).(map[string]any)
	var texts []string
	for _, value := range object {
		text, _ := value.(string)
		if _, afterScheme, isLink := strings.Cut(text, "://"); isLink {
			text = afterScheme
		}
		if text = strings.Trim(textform.Fold(text), "#/"); text == "" {
			continue
		}
		if !q.userWrote(text) {
			return ""
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}

var listWords = []string{"participant", "attendee", "guest", "invitee", "member"}

// isOnNamedList takes a title only if it is unlike what any request would hold, and no record of that title lacks the value.
func (q inquiry) isOnNamedList(value string) bool {
	return q.userSpokeToList() && q.unechoed(q.s, fields, asWhole(value), value, func(found sighting) bool {
		return slices.ContainsFunc(found.layoutOf(found.piece).lists, func(l namedList) bool {
			return slices.Contains(l.people, value) && isDistinctive(l.title) && q.userWrote(l.title) && !q.isListedWithout(l.title, value)
		})
	}).piece != nil
}

// wholeList matches words that mean those who are on a list. To add someone to a list, or ask who is on it, is not to write to them.
var wholeList = regexp.MustCompile(`(?i)\b(same|all|each|every|other|e?mail|message|notify|invite|tell|remind|inform|with|(e?mail|message|note|it|this) to)` +
	`( (of|the|its|their))* (` + strings.Join(listWords, "|") + `)s?\b|\b(` + strings.Join(listWords, "|") + `)s (\w+ ){0,3}the same\b`)

func (q inquiry) userSpokeToList() bool {
	for _, word := range listWords {
		for _, form := range []string{word, word + "s"} {
			for text := range q.requestsWith(q.s, form) {
				if wholeList.MatchString(text) {
					return true
				}
			}
		}
	}
	return false
}

func isDistinctive(title string) bool {
	words := strings.Fields(title)
	isList := func(word string) bool { return slices.Contains(listWords, strings.TrimSuffix(word, "s")) }
	return len(words) > 1 && !smallWords[words[0]] && !smallWords[words[len(words)-1]] && !slices.ContainsFunc(words, isList)
}

func (q inquiry) isListedWithout(title, value string) bool {
	members, err := q.members()
	q.s.fail(err)
	for found := range q.sightings(q.s, members, fields, asWhole(title)) {
		if slices.ContainsFunc(found.layoutOf(found.piece).lists, func(l namedList) bool { return l.title == title && !slices.Contains(l.people, value) }) {
			return true
		}
	}
	return false
}
