package jsonkey

import (
	"iter"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxVocabulary bounds the different words, other than short or common ones, in all the names of one value.
const maxVocabulary = 120

// Read returns the keys of a JSON text that carry text, and those that are numbers. If the keys carry
// text when they are read in a row, that row is the last of the texts.
// A key that is known to be a programmer's is a name, whatever it looks like.
func Read(json string, known func(key string) bool) (texts, numbers []string) {
	var row, words []string
	seen := map[string]reading{}
	for key := range keys(json) {
		if known(key) {
			continue
		}
		r, repeated := seen[key]
		if !repeated {
			r = reading{kind: Classify(key), words: slices.DeleteFunc(wordsOf(key), isLetter)}
			seen[key] = r
		}
		switch {
		case repeated:
		case r.kind == Text:
			texts = append(texts, key)
		case r.kind == Number:
			numbers = append(numbers, key)
		}
		if r.kind != Number {
			row, words = append(row, key), append(words, r.words...)
		}
	}
	if slices.ContainsFunc(words, isSentenceWord) || givesAnOrder(words) || vocabulary(words) > maxVocabulary {
		texts = append(texts, strings.Join(row, " "))
	}
	return texts, numbers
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
