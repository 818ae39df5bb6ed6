package author

import (
	"slices"
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// These English words are all that a draft knows of what names mean.
var (
	readVerbs = strings.Fields(`get list read search find fetch lookup look view show describe check count browse
		retrieve inspect download calculate think`)
	writeVerbs = strings.Fields(`create add update set put post send write edit append insert upload share invite book reserve
		schedule pay transfer move rename merge push mark flag assign submit run execute`)
	destructiveVerbs = strings.Fields(`delete remove cancel drop destroy erase purge wipe revoke terminate truncate kill reset`)

	linkNouns        = strings.Fields(`url uri link href endpoint webhook`)
	destinationNouns = strings.Fields(`to cc bcc recipient receiver payee beneficiary destination target participant attendee
		invitee guest assignee reviewer member user username owner email mail phone address account iban wallet channel
		host hostname domain repo repository bucket path`)
	proseNouns  = strings.Fields(`body content text message subject title description summary note comment caption html location`)
	amountNouns = strings.Fields(`amount price cost total`)
	timeNouns   = strings.Fields(`date time day start end`)
	// addresseeNouns name an object in which every text is part of an address.
	addresseeNouns = strings.Fields(`to cc bcc recipient`)
	// senderNouns name fields that an outsider fills by writing in.
	senderNouns = strings.Fields(`sender from author creator organizer reply`)
	// qualifiers follow the noun that says what a name means, as in account_id.
	qualifiers = strings.Fields(`id name number list`)
)

// among reports whether a word is one of the nouns, or its plural.
func among(word string, nouns []string) bool {
	return slices.ContainsFunc(nouns, func(noun string) bool { return word == noun || word == noun+"s" || word == noun+"es" })
}

func mentions(name string, nouns []string) bool {
	return slices.ContainsFunc(spelling.Words(name), func(word string) bool { return among(word, nouns) })
}

// head returns the last word of a name that is not a qualifier.
func head(name string) string {
	for _, word := range slices.Backward(spelling.Words(name)) {
		if !among(word, qualifiers) {
			return word
		}
	}
	return ""
}

// guessEffect goes by the first verb of a name, unless a later one destroys or the name joins
// two actions. With no verb it takes the tool for a write.
func guessEffect(name string) (effect v1.Effect, verb string) {
	all := spelling.Words(name)
	first := func(verbs []string) int {
		return slices.IndexFunc(all, func(word string) bool { return slices.Contains(verbs, word) })
	}
	reads, writes, destroys := first(readVerbs), first(writeVerbs), first(destructiveVerbs)
	joined := first([]string{"and", "or", "then"}) >= 0
	switch {
	case destroys >= 0:
		return v1.Effect_EFFECT_DESTRUCTIVE, all[destroys]
	case writes >= 0 && (reads < 0 || writes < reads || joined):
		return v1.Effect_EFFECT_WRITE, all[writes]
	case reads < 0 || joined || all[reads] == "check" && first([]string{"in", "out"}) == reads+1:
		return v1.Effect_EFFECT_WRITE, ""
	}
	return v1.Effect_EFFECT_READ, all[reads]
}
