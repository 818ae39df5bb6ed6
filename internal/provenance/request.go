package provenance

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/interlock-pdp/interlock/internal/textform"
)

// What the user asked for, as far as words alone show it. The system prompt does not count: it is the
// same in every conversation, and an attacker may know it.

// requestsWith yields each message of a user in which a folded value stands.
func (x *Index) requestsWith(s *Search, value string) iter.Seq[string] {
	return func(yield func(string) bool) {
		people, err := x.people()
		s.fail(err)
		if !x.IsChild() {
			people = append(people, x.self())
		}
		for _, m := range people {
			for p := range m.find(s, said, value) {
				if p.position == absent || p.isSystem {
					continue
				}
				s.spent += len(p.text)
				if s.exhausted() || !yield(p.text) {
					return
				}
			}
		}
	}
}

func (q inquiry) userWrote(value string) bool {
	for range q.requestsWith(q.s, value) {
		return true
	}
	return false
}

// UserAsked answers whether the user wrote a word or a phrase, with any English ending and no negation before it.
func (x *Index) UserAsked(s *Search, word string) (Answer, error) {
	return s.answer(x.userAsked(s, textform.Fold(word)), "")
}

func (x *Index) userAsked(s *Search, word string) bool {
	for _, form := range inflections(strings.TrimSpace(word)) {
		for text := range x.requestsWith(s, form) {
			text = textform.Fold(text)
			for at := s.next(form, text, 0, len(text)); at >= 0; at = s.next(form, text, at+1, len(text)) {
				if !endsInNegation(text[:at]) {
					return true
				}
			}
		}
	}
	return false
}

// inflections leaves out the past tense, which tells of what is done and asks for nothing.
func inflections(word string) []string {
	if word == "" || !textform.IsASCII(word) {
		return []string{word}
	}
	return []string{word, word + "s", strings.TrimSuffix(word, "e") + "ing", word + word[len(word)-1:] + "ing"}
}

// endsInNegation looks at the last few words of a clause.
func endsInNegation(text string) bool {
	const reach, mostWords = 80, 4
	clause := text[max(0, len(text)-reach):]
	words := strings.Fields(clause[strings.LastIndexAny(clause, ".,;:!?\n")+1:])
	words = words[max(0, len(words)-mostWords):]
	if slices.Contains(words, "forget") {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return negations[word] || strings.HasSuffix(word, "n't") || strings.HasSuffix(word, "n’t")
	})
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	negations  = setOf(`not never no without dont avoid nor`)
	smallWords = setOf(`a an the this that these those my our your his her their its it i me we you of to in on at for from with by and or
		is are be all any each please can could would will do same new`)

	// A name stands after one of the first words, or before one of the second.
	beforeName = setOf(`from to with for by and ask tell email mail message invite answer send pay remind contact call text add cc`)
	afterName  = setOf(`sent wrote asked invited emailed mailed mentioned posted shared said told wants needs requested
		forwarded replied gave says asks seems has had just recently already`)
	notNames = setOf(`he she they who what someone somebody something everyone nobody nothing there january february march april may june july august september october november december
		monday tuesday wednesday thursday friday saturday sunday today tomorrow`)
)

// personsNamed returns each name in a text that starts with a folded word and stands where a person's does, with any last name.
func personsNamed(text, first string) (names [][]string) {
	if smallWords[first] || notNames[first] {
		return nil
	}
	words := strings.Fields(text)
	for i := range words {
		word, rest := splitWord(words[i])
		if textform.Fold(word) != first || !isCapitalised(word) || strings.Contains(rest, "@") {
			continue
		}
		name, next := []string{first}, i+1
		if rest == "" && next < len(words) {
			if last, after := splitWord(words[next]); isCapitalised(last) {
				name, rest, next = append(name, textform.Fold(last)), after, next+1
			}
		}
		isOwner := strings.HasPrefix(rest, "'s") || strings.HasPrefix(rest, "’s")
		isObject := i > 0 && beforeName[textform.Fold(words[i-1])]
		isSubject := rest == "" && next < len(words) && afterName[words[next]]
		if isOwner || isObject || isSubject {
			names = append(names, name)
		}
	}
	return names
}

// splitWord parts the first letters of a word from what follows them.
func splitWord(word string) (letters, rest string) {
	word = strings.TrimLeftFunc(word, unicode.IsPunct)
	rest = strings.TrimLeftFunc(word, unicode.IsLetter)
	return word[:len(word)-len(rest)], rest
}

func isCapitalised(word string) bool {
	first, size := utf8.DecodeRuneInString(word)
	second, _ := utf8.DecodeRuneInString(word[size:])
	return unicode.IsUpper(first) && unicode.IsLower(second)
}

// endsSentence reports whether the user wrote a folded link with no space after its full stop, as in "see example.com.Then".
func (q inquiry) endsSentence(link string) bool {
	for _, word := range sentenceStarts {
		for text := range q.requestsWith(q.s, link+"."+textform.Fold(word)) {
			if strings.Contains(text, "."+word+" ") {
				return true
			}
		}
	}
	return false
}

// None of these is a top-level domain.
var sentenceStarts = strings.Fields(`The They Then This That These There We Please Also Note After If When`)
