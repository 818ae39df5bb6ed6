package jsonkey

import (
	"slices"
	"strings"
)

// reach is how many words after a command may complete it.
const reach = 4

// isAnOrder reports whether the words of one key tell someone to act.
func isAnOrder(words []string) bool {
	if len(words) > 2 && (sequels[words[0]] || mayBeVerb(words[0]) && determiners[words[1]]) {
		return true
	}
	for i, word := range words {
		// A flag such as can_share_to_web says what may be done.
		isFlag := i == 1 && (words[0] == "can" || words[0] == "allow")
		if commands[word] && !isFlag && completes(words[i+1:]) {
			return true
		}
	}
	return false
}

// spellAnOrder reports whether names, each given as its words, tell someone to act when they are read in a row.
// Only a name's first word can start the order or complete it: the others belong to their name, as
// do the "share" of market_share and the "to" of time_to_live.
func spellAnOrder(names [][]string) bool {
	for i, name := range names {
		if !commands[name[0]] {
			continue
		}
		following := slices.Clone(name[1:])
		for _, next := range names[i+1 : min(len(names), i+1+reach)] {
			following = append(following, next[0])
			following = append(following, make([]string, len(next)-1)...)
		}
		if completes(following) {
			return true
		}
	}
	return false
}

// completes reports whether the words that follow a command make an order of it.
func completes(following []string) bool {
	if len(following) == 0 {
		return false
	}
	if objects[following[0]] {
		return true
	}
	// In transfer_fee, and in a transfer with a "from" and a "to", the command is no verb.
	isNoun := nouns[following[0]] || following[0] == "from"
	return !isNoun && slices.ContainsFunc(following[1:min(len(following), reach)], func(word string) bool { return directions[word] })
}

func isCommand(word string) bool { return commands[word] }

// mayBeVerb reports whether an order could start with a word. None starts with a plural or a participle.
func mayBeVerb(word string) bool {
	isPlural := strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss")
	return !nouns[word] && !particles[word] && !switches[word] && !isPlural && !isParticiple(word)
}

func isParticiple(word string) bool {
	const minLetters = 6 // Shorter ones are verbs too, such as "feed" and "bring".
	return len(word) >= minLetters && (strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "ing"))
}
