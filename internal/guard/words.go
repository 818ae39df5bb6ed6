package guard

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/interlock-pdp/interlock/internal/script"
)

var caseFolder = cases.Fold() // It keeps no state.

// eachWord visits each word with its bytes, folded so that spellings that read alike are equal:
// letter case, width, composition and hidden characters make no difference. In a script without
// spaces each letter is a word, and so is a symbol such as an emoji. word is valid only during its visit.
func eachWord(text string, visit func(word []byte, start, end int)) {
	var word []byte
	folds := spareFoldings.Get().(*foldings)
	defer spareFoldings.Put(folds)
	for i := 0; i < len(text); {
		r, size := script.At(text, i)
		start, end := i, i+size
		i += size
		if !script.IsWord(r) && (r < 0x2000 || !unicode.Is(unicode.So, r)) || unicode.IsMark(r) {
			continue
		}
		word = utf8.AppendRune(word[:0], unicode.ToLower(r))
		plain := r < utf8.RuneSelf || '一' <= r && r <= '\u9fff' // Ideographs have one form.
		for joins := script.Joins(r); i < len(text); i += size {
			r, size = script.At(text, i)
			if joins && r < utf8.RuneSelf && script.IsWord(r) {
				word = append(word, text[i]|0x20)
				end = i + 1
			} else if r < utf8.RuneSelf {
				break
			} else if script.IsHidden(r) || unicode.Is(unicode.Variation_Selector, r) {
				continue
			} else if joins && script.Joins(r) || unicode.IsMark(r) {
				word = utf8.AppendRune(word, unicode.ToLower(r))
				end = i + size
				plain = false
			} else {
				break
			}
		}
		if plain {
			visit(word, start, end)
		} else {
			visit(folds.of(word), start, end)
		}
	}
}

// foldings remembers the folded forms of a text's words, since Unicode's tables are slow.
type foldings map[string][]byte

// spareFoldings lets one sentence use what those before it have learnt.
var spareFoldings = sync.Pool{New: func() any { return new(foldings) }}

func (f *foldings) of(word []byte) []byte {
	const most = 1 << 16
	folded, known := (*f)[string(word)]
	if !known {
		folded = caseFolder.Bytes(norm.NFKC.Bytes(word))
		if *f == nil || len(*f) == most {
			*f = foldings{}
		}
		(*f)[string(word)] = folded
	}
	return folded
}

// HasWords reports whether a phrase has anything that a word list could match.
func HasWords(phrase string) (has bool) {
	eachWord(phrase, func([]byte, int, int) { has = true })
	return has
}

// Phrases finds many phrases at once, as sequences of whole words with anything between them.
// It is an Aho-Corasick automaton over words, and is safe for concurrent use.
type Phrases struct {
	words   map[string]int32
	next    map[[2]int32]int32 // by state and word
	states  []state
	ends    []int32 // the state of each phrase
	longest int
}

type state struct {
	parent, word, depth int32
	// fallback is the state of the longest proper suffix, and match the longest suffix that is a phrase, or 0.
	fallback, match int32
}

// NewPhrases numbers the phrases from 0. One without words is never found.
func NewPhrases(phrases []string) *Phrases {
	p := &Phrases{words: map[string]int32{}, next: map[[2]int32]int32{}, states: []state{{}}}
	var levels [][]int32
	for _, phrase := range phrases {
		at := int32(0)
		eachWord(phrase, func(word []byte, _, _ int) {
			id, known := p.words[string(word)]
			if !known {
				id = count(len(p.words))
				p.words[string(word)] = id
			}
			edge := [2]int32{at, id}
			depth := p.states[at].depth
			at = p.next[edge]
			if at == 0 {
				at = count(len(p.states))
				p.next[edge] = at
				p.states = append(p.states, state{parent: edge[0], word: id, depth: depth + 1})
				if int(depth) == len(levels) {
					levels = append(levels, nil)
				}
				levels[depth] = append(levels[depth], at)
			}
		})
		p.states[at].match = at
		p.ends = append(p.ends, at)
	}
	for _, level := range levels {
		for _, at := range level {
			s := &p.states[at]
			if s.parent != 0 {
				s.fallback = p.step(p.states[s.parent].fallback, s.word)
			}
			if s.match == 0 {
				s.match = p.states[s.fallback].match
			}
		}
	}
	p.longest = len(levels)
	return p
}

func count(n int) int32 { return int32(n) } //nolint:gosec // No request holds 2³¹ words.

func (p *Phrases) step(at, word int32) int32 {
	for ; ; at = p.states[at].fallback {
		if next := p.next[[2]int32{at, word}]; next != 0 || at == 0 {
			return next
		}
	}
}

// scan visits the longest phrase that ends at each word, by its state.
func (p *Phrases) scan(text string, visit func(match int32, start, end int)) {
	if p.longest == 0 {
		return
	}
	var starts []int // of the words since the automaton was last at its root
	at := int32(0)
	eachWord(text, func(word []byte, start, end int) {
		id, known := p.words[string(word)]
		if !known {
			at = 0
			starts = starts[:0]
			return
		}
		at = p.step(at, id)
		starts = append(starts, start)
		if match := p.states[at].match; match != 0 {
			visit(match, starts[len(starts)-int(p.states[match].depth)], end)
		}
	})
}

// Finder gives a hit for each phrase in a text.
func (p *Phrases) Finder(what, with string) Finder {
	return func(text, _ string) (hits []Hit) {
		p.scan(text, func(_ int32, start, end int) { hits = append(hits, Hit{start, end, what, with}) })
		return hits
	}
}

// Words finds the entries of a word list.
func Words(list []string) Finder { return NewPhrases(list).Finder("a listed word", removed) }

// A phraseSearch notes which phrases stand in any of several texts.
type phraseSearch struct {
	*Phrases
	seen []bool // by state
}

func newPhraseSearch(phrases []string) *phraseSearch {
	p := NewPhrases(phrases)
	return &phraseSearch{p, make([]bool, len(p.states))}
}

func (s *phraseSearch) read(text string) {
	s.scan(text, func(match int32, _, _ int) {
		for ; match != 0 && !s.seen[match]; match = s.states[s.states[match].fallback].match {
			s.seen[match] = true
		}
	})
}

func (s *phraseSearch) saw(phrase int) bool { return s.seen[s.ends[phrase]] }
