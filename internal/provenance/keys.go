package provenance

import (
	"maps"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/spelling"
	"github.com/interlock-pdp/interlock/internal/textform"
)

// keyKinds is what a field's name says of it.
type keyKinds struct {
	// isBareList is for the items of a list that is the whole result, and so no field.
	isField, isBareList                 bool
	isID, isTime, isName, isAddress     bool
	isSender, isTitle, isBody, isPeople bool
	isComposed                          bool
}

// A keyCache spares reading the same names in every item.
type keyCache map[string]keyKinds

func (c *keyCache) kindsOf(name string) keyKinds {
	if kinds, known := (*c)[name]; known {
		return kinds
	}
	words := spelling.Words(name)
	endsIn := func(nouns ...string) bool {
		return len(words) > 0 && slices.ContainsFunc(nouns, func(noun string) bool {
			ending, hasNoun := strings.CutPrefix(words[len(words)-1], noun)
			return hasNoun && (ending == "" || ending == "s" || ending == "es" && strings.HasSuffix(noun, "s"))
		})
	}
	is := func(names ...string) bool { return slices.Contains(names, strings.Join(words, " ")) }
	kinds := keyKinds{
		isField:   true,
		isID:      endsIn("id", "attachment"),
		isTime:    endsIn("timestamp", "ts", "date", "time", "at"),
		isName:    endsIn("name", "username", "login", "handle", "slug", "channel", "user", "member"),
		isAddress: endsIn("email", "mail", "address", "phone", "mobile", "iban", "account") || is("phone number", "account number"),
		isSender:  is("sender", "from", "author", "user", "from address", "from email", "sender email", "sender address"),
		isTitle:   is("title", "subject", "summary", "name"),
		isBody:    is("body", "text", "content", "message", "snippet", "preview", "html", "body text", "body html", "body preview"),
		isPeople:  is("participants", "attendees", "guests", "invitees", "members"),
	}
	kinds.isComposed = kinds.isSender || kinds.isBody || kinds.isPeople || endsIn("title", "subject", "summary", "description", "location", "note", "review", "comment")
	const mostKeys, longestKey = 256, 64
	if *c == nil {
		*c = keyCache{}
	}
	if len(*c) < mostKeys && len(name) <= longestKey {
		(*c)[strings.Clone(name)] = kinds
	}
	return kinds
}

// addressesIn returns, folded, a text or the texts of a list, or what an object has in fields for an address.
func (c *keyCache) addressesIn(value any) (found []string) {
	switch v := value.(type) {
	case string:
		return []string{textform.Fold(v)}
	case []any:
		for _, item := range v {
			found = append(found, c.addressesIn(item)...)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if c.kindsOf(name).isAddress {
				found = append(found, c.addressesIn(v[name])...)
			}
		}
	}
	return found
}
