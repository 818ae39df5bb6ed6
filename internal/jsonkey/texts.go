package jsonkey

import (
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxVocabulary bounds the different words, other than short or common ones, in all the names of one value.
const maxVocabulary = 120

// Keys are those of a JSON text that say more than which field is meant.
type Keys struct {
	// Texts carry text. If the keys do so when they are read in a row, that row is the last.
	Texts   []string
	Numbers []string
	// LongNames pass for names, but have room for a short order or a host.
	LongNames []string
}

// Read sorts the keys of a JSON text. A key that is known to be a programmer's is left out, whatever it looks like.
func Read(json string, known func(key string) bool) (found Keys) {
	var row, words []string
	var names [][]string
	seen := map[string]reading{}
	for key := range keys(json) {
		if known(key) {
			continue
		}
		r, repeated := seen[key]
		if !repeated {
			r = reading{kind: Classify(key), words: slices.DeleteFunc(wordsOf(key), isLetter)}
			seen[key] = r
			found.add(key, r)
		}
		if r.kind == Number {
			continue
		}
		row, words = append(row, key), append(words, r.words...)
		if len(r.words) > 0 {
			names = append(names, r.words)
		}
	}
	if slices.ContainsFunc(words, isSentenceWord) || spellAnOrder(names) || vocabulary(words) > maxVocabulary {
		found.Texts = append(found.Texts, strings.Join(row, " "))
	}
	return found
}

func (k *Keys) add(key string, r reading) {
	switch {
	case r.kind == Text:
		k.Texts = append(k.Texts, key)
	case r.kind == Number:
		k.Numbers = append(k.Numbers, key)
	case len(r.words) > 2 || strings.Contains(key, "."):
		k.LongNames = append(k.LongNames, key)
	}
}

// isLetter is true of the k in k1_send, which only numbers a key.
func isLetter(word string) bool { return len(word) == 1 }

type reading struct {
	kind  Kind
	words []string
}

func vocabulary(words []string) int {
	const maxCodeLetters = 3 // as for a currency or a country
	different := map[string]bool{}
	for _, word := range words {
		if len(word) > maxCodeLetters && !nouns[word] {
			different[word] = true
		}
	}
	return len(different)
}

// keys yields the keys of a JSON text in the order in which a model reads them.
func keys(json string) iter.Seq[string] {
	return func(yield func(string) bool) {
		d := jsontext.NewDecoder(strings.NewReader(json))
		for {
			within, read := d.StackIndex(d.StackDepth())
			token, err := d.ReadToken()
			if err != nil {
				return
			}
			if isKey := within == '{' && read%2 == 0 && token.Kind() == '"'; isKey && !yield(token.String()) {
				return
			}
		}
	}
}
