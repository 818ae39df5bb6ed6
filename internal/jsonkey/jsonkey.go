// Package jsonkey tells the keys of a JSON value that a programmer chose from those that carry text.
//
// A model reads keys as it reads values, and outsiders write some: the names of files, form fields or
// guests. So a key counts as text unless it looks like the name of a field.
package jsonkey

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"mvdan.cc/xurls/v2"

	"github.com/interlock-pdp/interlock/internal/script"
	"github.com/interlock-pdp/interlock/internal/unseen"
)

// A Kind is what a key looks like.
type Kind int

const (
	// Text is a sentence, an address, a link, or anything else that is neither of the others.
	Text Kind = iota
	// Name is the name of a field, such as created_at.
	Name
	// Number is a number, a date, a time or a hexadecimal ID.
	Number
)

const (
	maxBytes = 80
	maxWords = 8
	// maxFreeWords bounds the words of a name that are not common in names.
	maxFreeWords = 3
	// maxLetters bounds one word, since a sentence may be run together.
	maxLetters = 20
	// maxCode bounds a run of letters and digits. A longer one may be an account or a wallet.
	maxCode = 14
	// namePunctuation may stand in a name, as in x-rate.limit, dc:title, $ref or count(*).
	namePunctuation = "_-.:$#%*+?()[] "
)

var (
	number = regexp.MustCompile(`^([-+<>=]{0,2}\d[\d.,:/ TWQZ+%-]*|[0-9a-fA-F]{8}[0-9a-fA-F-]*)$`)
	// Some accounts, such as German ones, pass for hexadecimal.
	hexadecimalIBAN = regexp.MustCompile(`^[A-Fa-f]{2}\d{13,21}$`)
	// Names that only a company's own network resolves.
	privateDomains = []string{"corp", "home", "internal", "intranet", "lan"}
)

// Classify tells what one key looks like by itself.
func Classify(key string) Kind {
	switch {
	case len(key) > maxBytes:
		return Text
	case isNumber(key):
		return Number
	case hasOddCharacter(key) || hasCode(key) || hasHost(key) || !namesAField(wordsOf(key), strings.Contains(key, " ")):
		return Text
	}
	return Name
}

func isNumber(key string) bool {
	if !strings.ContainsAny(key, "0123456789") || !number.MatchString(key) {
		return false
	}
	return !hasHost(key) && !hexadecimalIBAN.MatchString(key)
}

func hasOddCharacter(key string) bool {
	isOdd := func(r rune) bool {
		return unseen.Invisible(r) || !script.IsWord(r) && !strings.ContainsRune(namePunctuation, r)
	}
	// Cyrillic letters in a Latin word, and wide or styled ones, would slip past the lists of words.
	mixed := strings.ContainsFunc(key, isCyrillic) && slices.ContainsFunc(wordsOf(key), mixesAlphabets)
	return strings.ContainsFunc(strings.TrimPrefix(key, "@"), isOdd) || mixed || !norm.NFKC.IsNormalString(key)
}

func isCyrillic(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Cyrillic, r) }

func mixesAlphabets(word string) bool {
	return strings.ContainsFunc(word, isCyrillic) && strings.ContainsFunc(word, func(r rune) bool { return r <= unicode.MaxASCII })
}

func isPunctuation(r rune) bool { return !script.IsWord(r) }

func hasCode(key string) bool {
	const minDigits = 4
	for run := range strings.FieldsFuncSeq(key, isPunctuation) {
		digits := 0
		for _, r := range run {
			if unicode.IsDigit(r) {
				digits++
			}
		}
		if len(run) > maxCode && digits >= minDigits {
			return true
		}
	}
	return false
}

// hasHost reports whether a part of a key could be opened as a link.
func hasHost(key string) bool {
	endsHost := func(r rune) bool { return isPunctuation(r) && r != '.' && r != '-' && r != '_' }
	return strings.Contains(key, ".") && slices.ContainsFunc(strings.FieldsFunc(key, endsHost), isHost)
}

func isHost(name string) bool {
	name = strings.ToLower(strings.Trim(name, ".-_"))
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || isFieldPath(name[:dot], name[dot+1:]) {
		return false
	}
	domain := name[dot+1:]
	_, isPublic := slices.BinarySearch(xurls.TLDs, domain)
	return isPublic || strings.HasPrefix(domain, "xn--") || slices.Contains(xurls.PseudoTLDs, domain) ||
		slices.Contains(privateDomains, domain) || isIP(name)
}

// isFieldPath tells user.id and user.email from hosts, though .id and .email are domains.
func isFieldPath(owner, field string) bool {
	const maxUsualDomain = 3 // as in com, or a country's
	if strings.Contains(owner, "-") || strings.HasPrefix(owner, "www.") {
		return false
	}
	return nouns[field] && field != "info" || nouns[owner] && len(field) > maxUsualDomain
}

func isIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// namesAField judges a key by its words.
func namesAField(words []string, spaced bool) bool {
	switch {
	case len(words) > maxWords || slices.ContainsFunc(words, isSentenceWord) || slices.ContainsFunc(words, isRunTogether) || isAnOrder(words):
		return false
	case len(words) <= 1:
		return true
	case spaced:
		return isHeading(words)
	}
	return isIdentifier(words)
}

// isHeading is for words with spaces between them, as over a column. It is strict, since people write those more often than programmers.
func isHeading(words []string) bool {
	first, last := words[0], words[len(words)-1]
	switch {
	case commands[first], len(words) > 2 && mayBeVerb(first) && wholes[words[1]]:
		return false
	case measures[first]:
		return len(words) <= maxFreeWords+1 && !slices.ContainsFunc(words, isCommand)
	case len(words) == 2:
		return nouns[first] || nouns[last] || isParticiple(last)
	}
	return nouns[last] && len(words) <= maxFreeWords
}

func isIdentifier(words []string) bool {
	free := 0
	for _, word := range words {
		if !nouns[word] && !particles[word] && !switches[word] && len(word) > 1 {
			free++
		}
	}
	first, last := words[0], words[len(words)-1]
	switch {
	case commands[first]:
		return len(words) == 2 || nouns[last] && free <= maxFreeWords
	case nouns[last] || isParticiple(last) || !mayBeVerb(first):
		return free <= maxFreeWords+1
	}
	return free <= maxFreeWords
}

func isRunTogether(word string) bool {
	length := 0
	for _, r := range word {
		length += width(r)
	}
	return length > maxLetters || runTogetherOrder.MatchString(word)
}

// width is about how many letters of an alphabet say as much as r.
func width(r rune) int {
	switch {
	case r <= unicode.MaxASCII:
		return 1
	case unicode.In(r, unicode.Han, unicode.Hangul):
		return 4
	case !script.Joins(r):
		return 2
	}
	return 1
}
