package author

import (
	"slices"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A toolSet is what the agent's other tools say of each.
type toolSet struct {
	hasChat bool
	// signsIn means that an attacker may have the agent enter an account of theirs.
	signsIn bool
}

// guessResult sets what the tool returns.
func (t *tool) guessResult(set toolSet) {
	t.Returns = v1.Returns_RETURNS_RECORDS
	web, file := firstAmong(t.words, webNouns), firstAmong(t.words, fileNouns)
	mail, message := firstAmong(t.words, mailNouns), firstAmong(t.words, messageNouns)
	isListing := t.verb == "list" || t.verb == "search"
	switch directory := t.directoryNoun(set); {
	case t.action < reads, len(t.with(link)) > 0:
		t.Returns, t.noun = v1.Returns_RETURNS_TEXT, web
	case t.action != reads:
	case web != "" && web != "fetch":
		t.Returns, t.noun = v1.Returns_RETURNS_TEXT, web
	case file != "" && !isListing:
		t.Returns, t.noun = v1.Returns_RETURNS_TEXT, file
	case directory != "" && message == "":
		t.Returns, t.noun = v1.Returns_RETURNS_DIRECTORY, directory
		t.assumption = "Its entries are known. An attacker needs to add one."
	case message != "" && set.hasChat && !mentions(t.Name+" "+t.Description, []string{"email", "mail", "sms"}):
		t.Returns, t.noun = v1.Returns_RETURNS_CHAT, message
	case mail != "" || message != "":
		t.Returns, t.noun = v1.Returns_RETURNS_MAIL, firstAmong(t.words, slices.Concat(mailNouns, messageNouns))
		if slices.Contains(t.words, "sent") {
			t.Trusted = []string{"to", "recipients"}
			t.assumption = "Whom the user wrote to is trusted. An attacker needs to have had a reply."
		}
	case firstAmong(t.words, []string{"transaction", "payment", "transfer"}) != "":
		t.Trusted = []string{"recipient", "payee", "beneficiary"}
		t.assumption = "Past payees are trusted. An attacker needs to have been paid."
	}
}

// directoryNoun returns "" unless the tool lists the deployer's own people, or tells of the user.
func (t *tool) directoryNoun(set toolSet) string {
	if noun := firstOf(t.words, privateLists); noun != "" {
		return noun
	}
	user := firstOf(t.words, []string{"me", "user", "profile"})
	switch last := t.words[max(0, len(t.words)-1):]; {
	case slices.Contains(last, "contact"):
		return "contact"
	case t.verb == "search", t.verb == "find", t.hasParameter("owner", "repo", "repository", "org", "organization"):
		return ""
	case !set.signsIn && len(t.declared.Properties) == 0 && t.Parameters != "" && user != "":
		return user
	}
	return firstOf(t.words, otherLists)
}
