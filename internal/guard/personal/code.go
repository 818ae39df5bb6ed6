package personal

import (
	"slices"
	"strings"
)

// An assignment is the name of a secret, a sign, and a value that is not in quotes.
type assignment struct {
	// name is an entry of secretNames, and the word that has it stands from start to end.
	name       string
	start, end int
	sign       string
	value      value
}

var (
	keywords = strings.Fields("none null nil true false undefined await lambda function SecretStr SecretBytes SecretString SecureString")
	// holders are the objects that code reads its settings from.
	holders = strings.Fields("self this cls args opts options os env process settings config cfg conf request req params form data user creds credentials secrets var local")
)

func isKeyword(word string) bool { return equalsAny(word, keywords...) }

// isCode reports whether a value is an expression, which says where a secret comes from and is
// none itself. A value that could be either is a secret.
func (s *scan) isCode(a assignment) bool {
	start := while(s.text[:a.value.end()], a.value.start, among("$&*(!@:"))
	sigil := s.text[a.value.start:start]
	end := pathEnd(s.text[:a.value.next], start)
	path := s.text[start:end]
	rest := s.text[end:]
	switch {
	case path == "" || len(sigil) > 1:
		return false
	case strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, "["):
		return isCall(path, rest[:min(len(rest), longestCall)]) && hasNoStraySymbols(s.text[end:a.value.next])
	case strings.Trim(s.text[end:a.value.next], `:)]}\.`) != "":
		return false
	case isKeyword(path):
		return sigil == ""
	case strings.ContainsAny(path, ".>:"):
		isEnvironment := a.value.start == a.end+1 && isConstantName(s.text[a.start:a.end]) && !mentionsSecret(path)
		isProse := isVerb(a.sign) && isPassword(a.name)
		return !isEnvironment && !isProse && isReference(a.name, path)
	case !isWordy(path) || hasDigit(path):
		return false
	case sigil == "$" || sigil == "@" || sigil == ":":
		return isSecretVariable(path)
	default:
		return s.isVariable(a, path)
	}
}

// pathEnd returns the end of names that are joined as in a.b, a->b or a::b.
func pathEnd(t string, start int) (end int) {
	end = start
	for at := start; at < len(t) && (isLetter(t[at]) || t[at] == '_'); {
		end = while(t, at, func(c byte) bool { return isAlnum(c) || c == '_' })
		at = len(t)
		for _, joint := range []string{".", "?.", "->", "::"} {
			if strings.HasPrefix(t[end:], joint) {
				at = end + len(joint)
			}
		}
	}
	return end
}

// longestCall bounds what is read of a call's arguments.
const longestCall = 256

// isCall tells f(x) and a["b"] from a password with a bracket in it. rest starts with the bracket.
func isCall(callee, rest string) bool {
	closed := closingBracket(rest)
	if closed < 0 { // The arguments are long, or go on over the next lines.
		line, _, _ := strings.Cut(rest, "\n")
		line = strings.TrimRight(line, " \r")
		goesOn := strings.IndexByte("([{,", line[len(line)-1]) >= 0 || len(line) == longestCall
		return goesOn && isWordy(callee) && (strings.ContainsAny(callee, "._") || len(line) < len(strings.TrimSpace(rest)) && strings.HasPrefix(rest[len(line):], "\n "))
	}
	if after := rest[closed+1:]; after != "" && after[0] > ' ' && strings.IndexByte(".,;:()[]}`\"'\\?", after[0]) < 0 {
		return false
	}
	arguments := rest[1:closed]
	if !isWordy(callee) && callee != strings.ToLower(callee) {
		return false
	}
	if strings.ContainsAny(callee, "._>:") || arguments == "" || strings.ContainsAny(arguments, " \"'\n") {
		return true
	}
	first := arguments[:pathEnd(arguments, while(arguments, 0, among("$&*")))]
	isIndex := rest[0] == '[' && len(arguments) <= 2 && isLower(callee[0]) && isWordy(callee)
	return isIndex || first != "" && isWordy(strings.TrimLeft(first, "$&*")) && (isLower(callee[0]) || isWordy(callee))
}

// hasNoStraySymbols is false of a call's first bytes if they have what only a random password would.
func hasNoStraySymbols(text string) bool {
	for i := 1; i < len(text); i++ {
		isSigil := strings.IndexByte("$&@", text[i]) >= 0 && (text[i-1] == '(' || text[i-1] == '[')
		if !isSigil && strings.IndexByte("!@#$%^&", text[i]) >= 0 {
			return false
		}
	}
	return true
}

// closingBracket returns the place of the bracket that closes the one that a text starts with, or -1.
func closingBracket(text string) int {
	opening := text[0]
	closing := byte(')')
	depth := 0
	if opening == '[' {
		closing = ']'
	}
	for i := range len(text) {
		switch text[i] {
		case opening:
			depth++
		case closing:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// isReference tells self.password from a password with dots in it.
func isReference(name, path string) bool {
	root := path[:strings.IndexAny(path, ".?-:")]
	switch {
	case !isWordy(path):
		return false
	case slices.Contains(holders, root):
		return !hasDigit(path) || isSecretVariable(strings.TrimRight(path, "0123456789"))
	case hasDigit(path):
		return strings.Contains(path, "_") && isSecretVariable(path)
	default:
		return name == "token" || mentionsSecret(path[len(root):]) && root != "my"
	}
}

// isVariable tells a variable from a password that is made of words, by the code around it.
func (s *scan) isVariable(a assignment, word string) bool {
	name := s.text[a.start:a.end]
	after := s.text[a.value.start+len(word):]
	isSpaced := a.value.start > a.end+len(a.sign)
	isType := a.sign == ":" && (strings.HasPrefix(after, " | ") || strings.HasPrefix(after, " = "))
	switch {
	case a.sign == "==" || a.sign == "===" || isType:
		return true
	case isConstantName(word):
		return a.name == "token" || mentionsSecret(word) && (isSpaced || !isPassword(a.name))
	case !isSecretVariable(word):
		return false
	case a.sign == ":=":
		return true
	case isSpaced && a.sign == "=" && (strings.HasPrefix(after, ";") || strings.HasPrefix(name, "self.") || strings.HasPrefix(name, "this.")):
		return true
	default:
		return s.isArgument(a.start, after)
	}
}

// isArgument reports whether what stands from start up to the text after is one argument of a call.
func (s *scan) isArgument(start int, after string) bool {
	line := s.lineBefore(start)
	if strings.TrimSpace(line) == "" && (after == "," || strings.HasPrefix(after, ",\n") || strings.HasPrefix(after, ",\r")) {
		return true
	}
	isInCall := strings.Count(line, "(") > strings.Count(line, ")")
	return isInCall && (strings.HasPrefix(after, ",") || strings.HasPrefix(after, ")"))
}

// isBetweenStrings reports whether the quote before a value ended a string, as in input("Password: ") or "token=" + t.
func (s *scan) isBetweenStrings(v value) bool {
	if !v.quoted || v.text == "" {
		return false
	}
	continues := strings.IndexByte(")+,.% ;", v.text[0]) >= 0
	if !continues || !strings.ContainsAny(v.text, " (+") {
		return false
	}
	opening := v.start - 1 - backslashesBefore(s.text, v.start-1)
	return strings.Count(s.lineBefore(opening), s.text[opening:v.start])%2 == 1
}

// isSecretVariable reports whether a name in code ends in a word for a secret, as newPassword does and mypassword does not.
func isSecretVariable(word string) bool {
	for i := range len(word) {
		startsWord := i == 0 || !isAlnum(word[i-1]) || isUpper(word[i]) && isLower(word[i-1])
		if startsWord && equalsAny(word[i:], "password", "passwd", "pass", "pwd", "pw", "passphrase", "secret", "token", "key", "hash") {
			return true
		}
	}
	return false
}

func mentionsSecret(word string) bool {
	lower := strings.ToLower(word)
	return slices.ContainsFunc([]string{"pass", "pwd", "secret", "token", "key"}, func(part string) bool { return strings.Contains(lower, part) })
}

// isConstantName is true of a name such as DB_PASSWORD.
func isConstantName(word string) bool {
	return strings.Contains(word, "_") && while(word, 0, func(c byte) bool { return isUpper(c) || c == '_' }) == len(word)
}

// isWordy reports whether a name is made of words, as people write them and random keys are not:
// its letter case seldom changes, and digits only end a word.
func isWordy(name string) bool {
	letters := 0
	words := 0
	for i := range len(name) {
		c := name[i]
		if !isLetter(c) {
			continue
		}
		letters++
		switch {
		case i > 0 && isDigit(name[i-1]) && isLower(c):
			return false
		case i == 0 || !isLetter(name[i-1]) || isUpper(c) && isLower(name[i-1]):
			words++
		case isLower(c) && i >= 2 && isUpper(name[i-1]) && isUpper(name[i-2]):
			words++
		}
	}
	return words == 1 || words > 1 && letters >= 3*words
}
