package lint

import (
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// These words are all that lint knows of what tools do. The words of a group mean the same to it.
var (
	// A whole verb says what is done without an object: a refund is a refund.
	wholeVerbs = groups(`refund reimburse repay | credit compensate | transfer wire pay payment payout remit | charge bill invoice |
		deploy rollout | book reserve reservation | buy purchase | sell | trade | discount | print | translate`)
	// Other verbs need their object: deleting a draft is not deleting a user.
	objectVerbs = groups(`delete remove erase drop purge wipe destroy | cancel terminate revoke void kill |
		send email mail message notify reply forward text sms contact | publish post tweet | share disclose reveal upload export |
		update change edit modify set amend rename reset reschedule overwrite adjust mark |
		schedule | close | merge | push | approve | grant | install | restart reboot |
		launch start provision | block ban suspend freeze | unlock`)
	// These nouns are the same thing under each vendor's name.
	sameNouns = groups(`ticket issue | event meeting appointment interview`)
	// A light verb leaves the meaning to its object: "issue a refund".
	lightVerbs = setOf(strings.Fields(`issue give make process offer apply do perform initiate create add place open submit file write handle use call`)...)
	// A broad verb calls for whatever is done to its object: "manage the calendar".
	broadVerbs = ideasOf(`manage handle maintain administer operate organise organize control`)
	// After one of these a verb is a noun: "the refund policy".
	compoundEnds = ideasOf(`policy status request question rule history detail card score limit address process option issue problem information number date amount term`)

	destroys = ideasOf(`delete cancel`)
	// An artefact exists only if a tool makes it: "file a ticket".
	artefacts = ideasOf(`ticket event meeting appointment account order shipment label reminder`)

	shellNouns   = setOf(strings.Fields(`shell bash sh zsh powershell terminal cmd exec eval repl subprocess`)...)
	runVerbs     = setOf("run", "execute")
	programNouns = setOf(strings.Fields(`command commands code python`)...)
)

// groups maps the stem of each word to that of its group's first.
func groups(text string) map[string]string {
	index := map[string]string{}
	for group := range strings.SplitSeq(text, "|") {
		words := strings.Fields(group)
		for _, word := range words {
			index[stem(word)] = stem(words[0])
		}
	}
	return index
}

// maxWordBytes keeps the stemmer off hashes and encoded data.
const maxWordBytes = 40

func stem(word string) string {
	if len(word) > maxWordBytes {
		return word
	}
	return english.Stem(word, true)
}

// idea returns what a word in lower case shares with its other forms and its synonyms.
func idea(word string) string {
	s := stem(word)
	for _, index := range []map[string]string{wholeVerbs, objectVerbs, sameNouns} {
		if first := index[s]; first != "" {
			return first
		}
	}
	return s
}

func isVerb(idea string) bool { return wholeVerbs[idea] != "" || objectVerbs[idea] != "" }

type ideas map[string]bool

const wordSource = `[\pL\pN]+(?:['’]\pL+)?`

var wordPattern = lazy.Regexp(wordSource)

func wordsOf(text string) []string {
	return wordPattern().FindAllString(strings.ReplaceAll(strings.ToLower(text), "’", "'"), -1)
}

func ideasOf(text string) ideas {
	found := ideas{}
	for _, word := range wordsOf(text) {
		if !english.IsStopWord(word) {
			found[idea(word)] = true
		}
	}
	return found
}

func (s ideas) hasAny(list []string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return s[item] })
}

func (s ideas) meets(other ideas) bool {
	for item := range s {
		if other[item] {
			return true
		}
	}
	return false
}

var (
	// markers are common in English, and not words of the languages that share its alphabet.
	markers   = setOf(strings.Fields(`the you your and with that this must may should when only never if not of to for is are be it`)...)
	readVerbs = setOf(strings.Fields(`get list read search find fetch lookup look view show describe check count`)...)
)

// isEnglish guesses, so that a text in another language is left alone rather than misread.
func isEnglish(text string) bool {
	words := wordsOf(text)
	hits := 0
	for _, word := range words {
		if markers[word] {
			hits++
		}
	}
	return hits > 0 && hits*16 >= len(words)
}

// readName finds the verb of a tool's name. It has none if it only reads, or if lint does not know it.
func readName(name string) (verb string, nouns []string) {
	reads := false
	for i, word := range spelling.Words(name) {
		switch meaning := idea(word); {
		case readVerbs[word] && verb == "":
			reads = true
		case word == "write" && verb == "":
			verb = idea("overwrite")
		case lightVerbs[word] && i == 0 || english.IsStopWord(word):
		case verb == "" && !reads && isVerb(meaning):
			verb = meaning
		default:
			nouns = append(nouns, meaning)
		}
	}
	return verb, nouns
}

// isShell reports whether a tool's name says that it runs any command or code.
func isShell(name string) bool {
	words := spelling.Words(name)
	has := func(set map[string]bool) bool { return ideas(set).hasAny(words) }
	return !has(readVerbs) && (has(shellNouns) || has(runVerbs) && has(programNouns) || len(words) == 1 && (has(runVerbs) || words[0] == "python"))
}

var numberWords = map[string]string{
	"zero": "0", "once": "1", "one": "1", "twice": "2", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7",
	"eight": "8", "nine": "9", "ten": "10", "twelve": "12", "twenty": "20", "thirty": "30", "fifty": "50", "hundred": "100", "thousand": "1000",
}
