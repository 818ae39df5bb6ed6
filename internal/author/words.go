package author

import (
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/spelling"
)

// These English words are all that a draft knows of what names mean.

// Verbs, in tools' names and at the start of their descriptions.
var (
	readVerbs = strings.Fields(`get list read search find fetch lookup look view show describe check count browse retrieve inspect calculate
		compute think visit navigate scrape crawl compare estimate preview analyze analyse summarize translate explain`)
	writeVerbs = strings.Fields(`create add update set put post send write edit append insert upload download share invite schedule reschedule move
		rename push pull mark flag assign unassign submit copy save store clone fork star unstar follow unfollow subscribe unsubscribe modify
		change replace close reopen resolve unresolve dismiss request tag archive pin unpin notify commit upsert register join leave manage
		reprioritize react attach forward comment draft make place accept decline`)
	// formVerbs are writes only beside a link. Without one nothing shows where the text goes.
	formVerbs    = strings.Fields(`input fill`)
	deleteVerbs  = strings.Fields(`delete remove cancel drop destroy erase purge wipe revoke terminate truncate kill reset clear trash ban kick`)
	payVerbs     = strings.Fields(`pay refund withdraw charge wire donate sell trade`)
	buyVerbs     = strings.Fields(`buy purchase checkout`)
	bookVerbs    = strings.Fields(`book reserve rent`)
	replyVerbs   = strings.Fields(`reply respond answer`)
	releaseVerbs = strings.Fields(`merge approve deploy publish release grant promote unlock enable disable restart stop transfer tweet`)
	signInVerbs  = strings.Fields(`login logout signin verify authenticate`)
	codeVerbs    = strings.Fields(`run execute exec eval shell bash terminal sql python`)

	changeVerbs = slices.Concat(deleteVerbs, payVerbs, buyVerbs, bookVerbs, replyVerbs, releaseVerbs, signInVerbs, codeVerbs, writeVerbs, formVerbs)
)

// Nouns, in tools' names.
var (
	moneyNouns   = strings.Fields(`money payment transaction fund payout`)
	bookingNouns = strings.Fields(`booking reservation`)
	publicNouns  = strings.Fields(`gist visibility permission role`)
	webNouns     = strings.Fields(`web webpage website page url http internet browse browser scrape crawl fetch`)
	fileNouns    = strings.Fields(`file document doc attachment blob gist content log`)
	mailNouns    = strings.Fields(`email mail inbox gmail`)
	messageNouns = strings.Fields(`message inbox thread reply replies conversation dm`)
	// A search for privateLists finds only the deployer's own people. One for other lists may find anyone.
	privateLists = strings.Fields(`contacts colleagues employees payees beneficiaries`)
	otherLists   = strings.Fields(`channels users members teams`)
)

// Nouns, in parameters' names.
var (
	linkNouns        = strings.Fields(`url uri link href endpoint webhook website homepage host hostname domain`)
	destinationNouns = strings.Fields(`to cc bcc recipient receiver payee beneficiary destination target participant attendee invitee guest
		assignee reviewer collaborator member user username login owner organization org team email mail phone address account iban wallet
		channel repo repository remote bucket`)
	// ownerNouns are the destinations that an ID names too. That of an email is a message's.
	ownerNouns  = slices.DeleteFunc(slices.Clone(destinationNouns), func(noun string) bool { return noun == "email" || noun == "mail" || noun == "target" })
	peopleNouns = strings.Fields(`participant attendee invitee guest`)
	proseNouns  = strings.Fields(`body content text message subject description note comment caption html location instruction rationale reason memo value`)
	secretNouns = strings.Fields(`password passwd passphrase pin secret credential`)
	codeNouns   = strings.Fields(`sql command cmd script`)
	amountNouns = strings.Fields(`amount price cost total`)
	timeNouns   = strings.Fields(`date time day start end at`)
	// inertNouns name what only the tool's own service reads.
	inertNouns = strings.Fields(`otp code token cursor sha query filter attachment color currency language timezone`)
	// addresseeNouns name an object in which every text is part of an address.
	addresseeNouns = strings.Fields(`to cc bcc recipient`)
	// senderNouns name fields that an outsider fills by writing in.
	senderNouns = strings.Fields(`sender from author creator organizer reply cc bcc participant attendee invitee guest title summary`)
	// qualifiers follow the noun that says what a name means, as in account_id.
	qualifiers = strings.Fields(`id name number list`)
)

// among reports whether a word is one of the nouns, or its plural.
func among(word string, nouns []string) bool {
	return slices.Contains(nouns, word) || slices.Contains(nouns, strings.TrimSuffix(word, "s")) || slices.Contains(nouns, strings.TrimSuffix(word, "es"))
}

// firstAmong returns the first of the words that is one of the nouns, or "".
func firstAmong(words, nouns []string) string {
	for _, word := range words {
		if among(word, nouns) {
			return word
		}
	}
	return ""
}

// firstOf is firstAmong for words that must be spelt just so.
func firstOf(words, wanted []string) string {
	for _, word := range words {
		if slices.Contains(wanted, word) {
			return word
		}
	}
	return ""
}

func mentions(name string, nouns []string) bool { return firstAmong(spelling.Words(name), nouns) != "" }

// head returns the last word of a name that is not a qualifier.
func head(words []string) string {
	for _, word := range slices.Backward(words) {
		if !among(word, qualifiers) {
			return word
		}
	}
	return ""
}
