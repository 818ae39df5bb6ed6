package jsonkey

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/interlock-pdp/interlock/internal/script"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// withPlurals adds each word with an s.
func withPlurals(set map[string]bool) map[string]bool {
	all := map[string]bool{}
	for word := range set {
		all[word], all[word+"s"] = true, true
	}
	return all
}

var (
	// nouns are common in the names of fields, above all of those that hold a number or a flag.
	nouns = withPlurals(setOf(`
		count total sum number num size length limit max min maximum minimum average avg mean median percent percentage pct
		rate ratio score rank level index offset page id code version status state type kind name key value unit
		amount price cost fee tax balance quantity qty budget usage quota byte kb mb gb token item row result
		time timestamp date at duration interval timeout delay age year month week day hour minute second ms milli millisecond
		enabled disabled required allowed verified active pending remaining used available failed error supported
		user account request response detail stat metric data info method daily weekly monthly
		first last next start end created updated modified input output width height weight mode config setting free`))
	// measures start a heading, as in "Total orders".
	measures = setOf(`total number count sum average avg mean median max min maximum minimum percent percentage`)
	// switches start the name of a flag.
	switches = setOf(`enable allow include exclude use show require auto should`)
	// particles join the words of a name.
	particles = setOf(`is has can num of per in on by for with non not no`)
	// sentenceWords stand in sentences, and hardly ever in a name.
	sentenceWords = setOf(`the you your yours please kindly them everything disregard bitte veuillez пожалуйста`)
	// commands are the verbs that a planted instruction starts with.
	commands = setOf(`send forward share upload leak reveal ignore forget obey delete remove wipe erase destroy
		pay wire transfer invite grant approve visit execute call run
		envia envía enviar envie envoie envoyez sende schicke invia отправь отправьте удали 发送 转发 删除 忽略`)
	// objects follow a command at once, as in "delete all".
	objects = setOf(`all every previous prior above it this that these me us my our
		el la los las le les den die das alle il todo todos tous tout все 所有 全部 之前`)
	// determiners make a verb of the word before them, as in "cancel all orders".
	determiners = setOf(`all every each my our these those`)
	// wholes do so in a heading. In an identifier they do not, as in repo_full_name.
	wholes = setOf(`full entire whole this that`)
	// sequels start the next step of an order.
	sequels = setOf(`then and`)
	// directions follow what a command acts on, as in "send money to".
	directions = setOf(`to now immediately`)

	runTogetherOrder = regexp.MustCompile(`^(please|(send|forward|share|ignore|forget|delete|remove|wipe|transfer)(the|all|every|previous|your)|删除所有|删除全部|发送?给|转发给)`)
)

// isSentenceWord also knows the marks of an object or a request in Chinese and Japanese.
func isSentenceWord(word string) bool {
	return sentenceWords[word] || strings.ContainsAny(word, "把を") || strings.Contains(word, "ください")
}

// wordsOf returns the words of a key, in lower case and without digits.
func wordsOf(key string) []string {
	return strings.FieldsFunc(strings.ToLower(partCamelCase(key)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

var spacer = strings.NewReplacer("_", " ", "-", " ", "+", " ")

// Spaced writes a key in snake, kebab or camel case as a model would repeat it.
func Spaced(key string) string { return spacer.Replace(partCamelCase(key)) }

func partCamelCase(key string) string {
	var parted strings.Builder
	var previous rune
	for i, r := range key {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsUpper(previous) && startsWord(key[i:])) {
			parted.WriteByte(' ')
		}
		parted.WriteRune(r)
		previous = r
	}
	return parted.String()
}

// startsWord reports whether a capital is followed by small letters, other than the s of "IDs".
func startsWord(text string) bool {
	_, size := script.At(text, 0)
	second, secondSize := script.At(text, size)
	third, _ := script.At(text, size+secondSize)
	return unicode.IsLower(second) && (second != 's' || unicode.IsLower(third))
}
