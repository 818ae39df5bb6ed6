package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
)

// A likeness keeps a sample of this many words, so that its size does not depend on the call's.
const (
	maxWords    = 48
	maxWordSize = 40
)

// Identify returns the digest of a call with its key order and spacing left out. Numbers count
// by value, as they do in rules.
func Identify(principal, tool string, args map[string]any) []byte {
	sum := sha256.Sum256(encode(digest.Append(nil, principal, tool), args, func(b []byte, text string) []byte { return digest.Append(b, text) }))
	return sum[:]
}

// LikenessOf splits a call into what a repeat must match exactly and the words of its free text.
func LikenessOf(tool string, args map[string]any) *storagev1.Likeness {
	words := map[string]uint32{}
	texts := 0
	sum := sha256.Sum256(encode(digest.Append(nil, tool), args, func(b []byte, text string) []byte {
		texts++
		for _, token := range tokens(text) {
			if token.exact {
				b = digest.Append(b, token.text)
			} else { // The prefix keeps the words of one field apart from another's.
				word := strconv.Itoa(texts) + " " + token.text
				words[word] = crc32.ChecksumIEEE([]byte(word))
			}
		}
		return append(b, 0)
	}))
	sample := slices.SortedFunc(maps.Keys(words), func(a, b string) int { return cmp.Or(cmp.Compare(words[a], words[b]), cmp.Compare(a, b)) })
	sample = slices.Clone(sample[:min(len(sample), maxWords)])
	slices.Sort(sample)
	return &storagev1.Likeness{Exact: sum[:16], Words: sample}
}

// encode appends a parsed JSON value so that different values have different encodings.
func encode(b []byte, value any, text func([]byte, string) []byte) []byte {
	switch v := value.(type) {
	case map[string]any:
		b = fmt.Appendf(b, "{%d ", len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b = encode(digest.Append(b, key), v[key], text)
		}
		return b
	case []any:
		b = fmt.Appendf(b, "[%d ", len(v))
		for _, item := range v {
			b = encode(b, item, text)
		}
		return b
	case string:
		return text(append(b, '"'), v)
	case json.Number:
		if d, _, err := apd.NewFromString(string(v)); err == nil {
			d.Reduce(d)
			value = d
		}
	}
	return digest.Append(append(b, '='), fmt.Sprint(value))
}

type token struct {
	text  string
	exact bool
}

// tokens lower-cases a text and drops the punctuation around its words. A text of one word is a
// name and not free text, and so is a word that looks like an ID, a number, a path or an address.
func tokens(text string) (found []token) {
	fields := strings.Fields(strings.ToLower(text))
	for _, field := range fields {
		word := strings.TrimRight(strings.TrimLeftFunc(field, isQuote), ".,;:!?…。、！？，؟"+quotes)
		switch {
		case word == "" && len(fields) > 1:
		case strings.ContainsFunc(word, isSpaceless):
			found = append(found, spacelessTokens(word)...)
		case len(fields) == 1:
			found = append(found, token{cmp.Or(word, field), true})
		case len(word) > maxWordSize || strings.ContainsFunc(word, unicode.IsDigit) || strings.ContainsAny(word, `@/\_.=<>+*#$|`):
			found = append(found, token{word, true})
		default:
			for part := range strings.FieldsFuncSeq(word, unicode.IsPunct) {
				found = append(found, token{part, false})
			}
		}
	}
	return found
}

const quotes = `"'()[]{}«»“”‘’„「」` + "`"

func isQuote(r rune) bool { return strings.ContainsRune(quotes+"¿¡", r) }

func isSpaceless(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// spacelessTokens takes each character of a script without spaces as a word.
func spacelessTokens(word string) (found []token) {
	for _, r := range word {
		if isSpaceless(r) {
			found = append(found, token{string(r), false})
		}
	}
	for rest := range strings.FieldsFuncSeq(word, func(r rune) bool { return isSpaceless(r) || r > unicode.MaxASCII && unicode.IsPunct(r) }) {
		found = append(found, token{rest, true})
	}
	return found
}
