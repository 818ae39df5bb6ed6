package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// A plan is what is kept of one answer: parts, and which words of the text they account for.
type plan struct {
	*compiler
	words  []word
	parts  []part
	faults []string
	// example is the arguments that the model offered as allowed, as JSON text.
	example string
}

// A part is one drafted constraint.
type part struct {
	*v1.Constraint
	// note says where it came from, and start and end are the bytes of its words in the text.
	note       string
	start, end int
	// first and last are the sentences of those words.
	first, last int
}

type word struct {
	text       string
	start, end int
	sentence   int
	// A word is compiled into a rule or limit, or else judged, or else not accounted for.
	compiled, judged bool
}

var (
	// Where a script has no spaces, each character is a word.
	wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\pP\pZ\s]+|%`)
	sentenceEnd = regexp.MustCompile(`[.!?]["')]*\s|[。！？]`)
	// abbreviation matches the words that a full stop may follow within a sentence, as in "U.S." and "Dr.".
	abbreviation = regexp.MustCompile(`^(\pL|\p{Lu}\p{Ll}{1,3}|etc|vs|max|min|approx|no)$`)
)

// wordsOf would rather join two sentences than split one, whose halves could each mean something
// else. So all that follows a colon, such as a list, stays with what introduces it.
func wordsOf(text string) (words []word) {
	sentence := 0
	afterColon := false
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		if len(words) > 0 {
			last := words[len(words)-1]
			gap := text[last.end:span[0]]
			first, _ := utf8.DecodeRuneInString(text[span[0]:])
			afterColon = afterColon || gap != ":" && strings.ContainsAny(gap, ":：")
			if !afterColon && sentenceEnd.MatchString(gap) && !unicode.IsLower(first) && (gap[0] != '.' || !abbreviation.MatchString(text[last.start:last.end])) {
				sentence++
			}
		}
		words = append(words, word{text: strings.ToLower(text[span[0]:span[1]]), start: span[0], end: span[1], sentence: sentence})
	}
	return words
}

// find returns the text's own words for a clause, whatever its case, spacing and punctuation. It
// prefers a place that is not accounted for yet, and returns nil if the clause is not there.
func (p *plan) find(clause string) (found []word) {
	sought := wordsOf(clause)
	for i := 0; len(sought) > 0 && i+len(sought) <= len(p.words); i++ {
		here := p.words[i : i+len(sought)]
		if slices.EqualFunc(here, sought, func(a, b word) bool { return a.text == b.text }) {
			found = here
			if slices.ContainsFunc(here, word.isMissing) {
				break
			}
		}
	}
	return found
}

// isMissing passes over "and", which a split between two clauses leaves over and which adds nothing to either.
func (w word) isMissing() bool { return !w.compiled && !w.judged && w.text != "and" }

func (p *plan) quote(words []word) string {
	return strings.Join(strings.Fields(p.Source.Judge[words[0].start:words[len(words)-1].end]), " ")
}

func (p *plan) compiledWords() (n int) {
	for _, w := range p.words {
		if w.compiled {
			n++
		}
	}
	return n
}

// sentences returns the words of each.
func (p *plan) sentences() (all [][]word) {
	for start, end := 0, 0; start < len(p.words); start = end {
		for end < len(p.words) && p.words[end].sentence == p.words[start].sentence {
			end++
		}
		all = append(all, p.words[start:end])
	}
	return all
}

// sentenceText returns the whole sentences that words lie in, with their punctuation.
func (p *plan) sentenceText(words []word) string {
	first, last := words[0].sentence, words[len(words)-1].sentence
	start, end := 0, len(p.Source.Judge)
	for i := 1; i < len(p.words); i++ {
		before := p.words[i-1]
		w := p.words[i]
		if before.sentence == w.sentence || w.sentence != first && before.sentence != last {
			continue
		}
		cut := before.end + sentenceEnd.FindStringIndex(p.Source.Judge[before.end:w.start])[1]
		if w.sentence == first {
			start = cut
		} else {
			end = cut
		}
	}
	return strings.Trim(strings.Join(strings.Fields(p.Source.Judge[start:end]), " "), "-*• ")
}

// missing returns the first run of words that no part accounts for, in each sentence that has one.
func (p *plan) missing() (runs [][]word) {
	for _, sentence := range p.sentences() {
		if start := slices.IndexFunc(sentence, word.isMissing); start >= 0 {
			end := start
			for end < len(sentence) && !sentence[end].compiled && !sentence[end].judged {
				end++
			}
			runs = append(runs, sentence[start:end])
		}
	}
	return runs
}

// withRemainder hands the judge, word for word, each sentence that is not wholly accounted for. A
// fragment would lose its subject, or the "unless" before it.
func (p *plan) withRemainder() *plan {
	if p.compiledWords() == 0 {
		p.parts = []part{{Constraint: p.Source, note: "No clause became a rule, so the text stays as it is."}}
		return p
	}
	for _, run := range p.missing() {
		// What the model kept of this sentence for the judge is in the whole of it.
		p.parts = slices.DeleteFunc(p.parts, func(x part) bool { return x.Judge != "" && x.first == run[0].sentence && x.last == x.first })
		k := p.inherit("judged")
		k.Judge = p.sentenceText(run)
		k.Message = p.Source.Message
		p.add(k, run, "NOT COMPILED: no rule that passed the checks holds %q, so the judge gets its whole sentence.")
	}
	slices.SortStableFunc(p.parts, func(a, b part) int { return a.start - b.start })
	return p
}

// add takes a note with a place for the words.
func (p *plan) add(k *v1.Constraint, words []word, note string) {
	first, last := words[0], words[len(words)-1]
	p.parts = append(p.parts, part{k, fmt.Sprintf(note, p.quote(words)), first.start, last.end, first.sentence, last.sentence})
}

// inherit starts a constraint with the source's scope and outcome, and an ID that is free.
func (p *plan) inherit(about string) *v1.Constraint {
	k := proto.CloneOf(p.Source)
	stem := k.Id + "-" + about
	k.Id = stem
	k.Judge = ""
	k.Message = ""
	for n := 2; slices.ContainsFunc(slices.Concat(p.base.Constraints, p.constraints()), func(other *v1.Constraint) bool { return other.Id == k.Id }); n++ {
		k.Id = fmt.Sprintf("%s-%d", stem, n)
	}
	return k
}

func (p *plan) constraints() (list []*v1.Constraint) {
	for _, part := range p.parts {
		list = append(list, part.Constraint)
	}
	return list
}
