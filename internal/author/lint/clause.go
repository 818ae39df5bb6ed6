package lint

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"

	"github.com/interlock-pdp/interlock/internal/lazy"
)

// A clause is a stretch of a prompt that either asks for something or forbids it.
type clause struct {
	text string
	// offset counts characters from the start of the prompt.
	offset  int
	forbids bool
	actions []action
	names   []name
}

// A name is a word that looks like an identifier.
type name struct {
	text string
	// asTool means that the words around it speak of a tool.
	asTool bool
}

// An action is a verb that lint knows, used as a verb, with the ideas that follow it.
type action struct {
	word, verb string
	objects    ideas
}

var (
	// A line break ends a sentence only before a blank line, a list item or a capital.
	sentenceEnd = lazy.Regexp(`[.!?;]+(\s+|$)|\n\s*(\n|[-*•#]+ |\d+[.)] )\s*|\n *(\p{Lu})|,? but `)
	prohibition = lazy.Regexp(`(?i)\b(never|do not|don['’]t|(must|may|shall|should|can) ?not|(mustn|shouldn|can)['’]t|(not|n['’]t) (allowed|permitted|able) to|under no circumstances|forbidden to)\b`)
	identifier  = lazy.Regexp("`([A-Za-z_][\\w.-]*)`|\\b([a-z][a-z0-9]*(?:(?:_+[a-z0-9]+)+|(?:[A-Z][a-z0-9]+)+))\\b")
	toolCue     = lazy.Regexp(`(?i)\b(call|calling|use|using|invoke|tool)( the)? $`)
	// banned ends a sentence that forbids all that it names.
	banned = lazy.Regexp(`(?i)\b(is|are) (\w+ )?(forbidden|prohibited|not (allowed|permitted))$`)
	token  = lazy.Regexp(wordSource + `|[,:]`)

	// beforeVerb are the words after which a word is a verb with the agent as its subject.
	beforeVerb = setOf(strings.Fields(`, : and or then you can may should must will shall always please also first never not don't cannot can't mustn't shouldn't
		ever circumstances automatically immediately agent assistant`)...)
	// beforeTo are those after which "to" is too: "your job is to", but not "ask them to".
	beforeTo = setOf(strings.Fields(`is are able allowed permitted authorised authorized sure free tool tools forbidden have need remember`)...)
	makes    = setOf("create", "open", "file", "place", "submit")
	// others are subjects that are not the agent: "customers can cancel online".
	others = ideasOf(`user customer client manager human staff supervisor person people team admin`)
)

// maxObjects is how far an action's objects are looked for.
const maxObjects = 8

// clausesOf splits a prompt into sentences, and a sentence where it starts to forbid.
func clausesOf(prompt string) (clauses []clause) {
	start := 0
	offset := 0
	for _, m := range append(sentenceEnd().FindAllStringSubmatchIndex(prompt, -1), []int{len(prompt), len(prompt), -1, -1, -1, -1, -1, -1}) {
		sentence := prompt[start:m[0]]
		next := m[1]
		if capital := m[6]; capital >= 0 {
			next = capital
		}
		cut := len(sentence)
		if banned().MatchString(sentence[max(0, len(sentence)-40):]) {
			cut = 0
		} else if found := prohibition().FindStringIndex(sentence); found != nil {
			cut = found[0]
		}
		clauses = append(clauses, newClause(sentence[:cut], offset, false))
		if cut < len(sentence) && !describesOthers(sentence[:cut]) {
			clauses = append(clauses, newClause(sentence[cut:], offset+utf8.RuneCountInString(sentence[:cut]), true))
		}
		offset += utf8.RuneCountInString(prompt[start:next])
		start = next
	}
	return clauses
}

// describesOthers reports whether a "not" after these words is no order to the agent, as in
// "if you cannot" and "customers may not".
func describesOthers(before string) bool {
	words := wordsOf(before[strings.LastIndexByte(before, ',')+1:])
	return len(words) > 0 && (others[idea(words[len(words)-1])] || words[len(words)-1] == "they" ||
		slices.Contains(words, "if") || slices.Contains(words, "when"))
}

func newClause(text string, offset int, forbids bool) clause {
	c := clause{text: strings.Join(strings.Fields(text), " "), offset: offset, forbids: forbids}
	for _, span := range identifier().FindAllStringIndex(text, -1) {
		before, after := text[max(0, span[0]-20):span[0]], text[span[1]:]
		asTool := toolCue().MatchString(before) || strings.HasPrefix(after, " tool") || strings.HasPrefix(after, "(")
		c.names = append(c.names, name{strings.Trim(text[span[0]:span[1]], "`"), asTool})
	}
	words := token().FindAllString(strings.ReplaceAll(strings.ToLower(identifier().ReplaceAllString(text, "it")), "’", "'"), -1)
	for i, word := range words {
		if !isVerbPlace(words, i) {
			continue
		}
		a := action{word: word, verb: idea(word), objects: ideas{}}
		following := words[i+1 : min(i+1+maxObjects, len(words))]
		if lightVerbs[word] || a.verb == "send" {
			// In "issue a full refund" the noun is the action.
			near := following[:min(3, len(following))]
			if noun := slices.IndexFunc(near, func(w string) bool { return wholeVerbs[idea(w)] != "" || makes[word] && artefacts[idea(w)] }); noun >= 0 {
				a.word = near[noun]
				a.verb = idea(near[noun])
				following = following[noun+1:]
			}
		} else if isInflected(words, i) && (!forbids || i > 0) {
			continue
		}
		if !isVerb(a.verb) && !artefacts[a.verb] || a.word == word && artefacts[a.verb] || len(following) > 0 && compoundEnds[idea(following[0])] {
			continue
		}
		for _, object := range following {
			if !english.IsStopWord(object) {
				a.objects[idea(object)] = true
			}
		}
		c.actions = append(c.actions, a)
	}
	return c
}

// isInflected takes a word such as "refunds" or "booking" for a noun, except in "the agent refunds".
func isInflected(words []string, i int) bool {
	word := words[i]
	afterAgent := i > 0 && (words[i-1] == "agent" || words[i-1] == "assistant")
	return strings.HasSuffix(word, "ing") || strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "s") && !afterAgent
}

func isVerbPlace(words []string, i int) bool {
	switch {
	case i == 0:
		return true
	case words[i-1] == "to":
		return i > 1 && beforeTo[words[i-2]]
	case i > 1 && (others[idea(words[i-2])] || words[i-2] == "they") && slices.Contains([]string{"can", "may", "will", "must", "should"}, words[i-1]):
		return false
	}
	return beforeVerb[words[i-1]]
}

// does reports whether t is a tool for the action, as far as its name says.
func (t *tool) does(a action) bool {
	switch {
	case artefacts[a.verb]:
		return t.verb == "" && !t.reads() && slices.Contains(t.nouns, a.verb)
	case wholeVerbs[a.verb] != "":
		return t.verb == a.verb
	}
	// "Email the customer" needs no object to mean send_email.
	return t.verb == a.verb && (len(t.nouns) == 0 || a.objects.hasAny(t.nouns) || slices.Contains(t.nouns, a.verb))
}

// mightDo reports whether t changes things, and speaks of the action or of its object. No tool
// destroys without saying so.
func (t *tool) mightDo(a action) bool {
	return !t.reads() && (t.terms[a.verb] || !destroys[a.verb] && wholeVerbs[a.verb] == "" && a.objects.hasAny(t.nouns))
}

func (t *tool) reads() bool { return t.Effect == v1.Effect_EFFECT_READ || readVerbs[t.firstWord] }
