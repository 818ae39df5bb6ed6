package personal

import (
	"slices"
	"strings"
)

// secretNames end the name of a setting that holds a secret, once its separators are taken out.
var secretNames = []string{
	"password", "passwd", "pwd", "passphrase", "secret", "token",
	"apikey", "accesskey", "secretkey", "privatekey", "accountkey", "signingkey", "encryptionkey", "masterkey",
}

// secretName returns the entry of secretNames that a name ends with, or "".
func secretName(name string) string {
	if strings.HasSuffix(name, "_PASS") && !strings.HasSuffix(name, "_TO_PASS") {
		return "password"
	}
	if n := len(name); n > len("value") && name[n-1]|0x20 == 'e' && endsWithAny(name, "value") { // secretValue
		name = strings.TrimRight(name[:n-len("value")], "_-.")
	}
	if n := len(name); n < 3 || strings.IndexByte("detny", name[n-1]|0x20) < 0 {
		return ""
	}
	var tail [20]byte
	at := len(tail)
	for i := len(name) - 1; i >= 0 && at > 0; i-- {
		if c := name[i]; c != '_' && c != '-' && c != '.' && c != ' ' {
			at--
			tail[at] = c | 0x20
		}
	}
	ends := func(suffix string) bool {
		return len(tail)-at >= len(suffix) && string(tail[len(tail)-len(suffix):]) == suffix
	}
	if i := slices.IndexFunc(secretNames, ends); i >= 0 && !ends("pagetoken") && !ends("nexttoken") {
		return secretNames[i]
	}
	return ""
}

func isPassword(name string) bool { return name[0] == 'p' && name != "privatekey" }

// isSecretValue tells a secret from prose and from a stand-in such as <password> or $TOKEN. name is
// an entry of secretNames. delimited means that the value is plainly the setting's, as it is in quotes.
func isSecretValue(name, value string, delimited bool) bool {
	switch {
	case len(value) < 4 || isStandIn(value) || name == "pwd" && isPath(value):
		return false
	case isPassword(name):
		return delimited || len(value) >= 6 && (looksRandom(value) || strings.ContainsAny(value, "!@#$%^&*"))
	case strings.Contains(value, " "):
		return false
	default:
		return len(value) >= 12 && looksRandom(value) || name != "token" && isMixed(value)
	}
}

// isStandIn is true of a template, a variable or a mask, and not of a random password that starts as they do.
func isStandIn(value string) bool {
	for _, marks := range [][2]string{{"<", ">"}, {"[", "]"}, {"{", "}"}, {"${", "}"}, {"$(", ")"}, {"#{", "}"}, {"%(", ")"}, {"*", "*"}} {
		if inner, ok := strings.CutPrefix(value, marks[0]); ok {
			inner, _, isClosed := strings.Cut(inner, marks[1])
			return strings.HasSuffix(value, marks[1]) || inner == "" && isClosed || isWordy(inner) && !strings.ContainsAny(inner, "!@#%^&")
		}
	}
	isVariable := value[0] == '$' || value[0] == '%' && value[len(value)-1] == '%'
	return isVariable && value == strings.ToUpper(value) || strings.HasPrefix(value, "•")
}

// isPath is for PWD, which is a shell's directory, and in a connection string a password.
func isPath(value string) bool {
	return value[0] == '/' && !strings.ContainsAny(value, "+=!#$%^&*") && (strings.Count(value, "/") > 1 || !looksRandom(value))
}

// isMixed is true of a value that is unlikely to be a word, a number or a date.
func isMixed(value string) bool {
	return len(value) >= 8 && hasDigit(value) && while(value, 0, func(c byte) bool { return !isLetter(c) }) < len(value)
}

// longestName bounds the name of a setting.
const longestName = 200

// NamesSecret reports whether a whole text is the name of a secret, such as "DB_PASSWORD" or "API key".
func NamesSecret(text string) bool {
	return len(text) <= longestName && secretName(text) != "" && strings.Count(text, " ") <= 2
}

// IsValueKey reports whether a key holds the value of a setting that is named beside it.
func IsValueKey(key string) bool {
	return endsWithAny(key, "value", "values") || equalsAny(key, "val", "default", "SecretString")
}

// isNameKey reports whether a key holds the name of a setting.
func isNameKey(key string) bool {
	return endsWithAny(key, "name", "key") || equalsAny(key, "label", "field", "variable", "var", "header", "parameter", "param", "property", "setting", "path")
}

// IsPairedSecret reports whether value is a secret, given that a record holds it as the value of name.
// A name in several words may be a button's label, so its value must look like a secret too.
func IsPairedSecret(name, value string) bool {
	return NamesSecret(name) && !isKeyword(value) && isSecretValue(secretName(name), value, !strings.Contains(name, " "))
}

// IsListedSecret reports whether value is a secret, given only that it follows name in a list or a
// row. What follows may as well be another name, or a type.
func IsListedSecret(name, value string) bool {
	if !NamesSecret(name) || strings.Contains(value, " ") || strings.HasPrefix(value, "-") {
		return false
	}
	if strings.HasPrefix(name, "--") {
		return isSecretValue(secretName(name), value, false) && !isConstantName(value) && value != strings.ToUpper(secretName(name))
	}
	isName := isWordy(value) && (strings.Contains(value, "_") || mentionsSecret(value))
	return isMixed(value) && !isName && !strings.ContainsAny(strings.TrimRight(value, "="), "([=") && isSecretValue(secretName(name), value, false)
}

func equalsAny(word string, others ...string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return len(word) == len(other) && strings.EqualFold(word, other) })
}

func endsWithAny(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		return len(word) >= len(ending) && strings.EqualFold(word[len(word)-len(ending):], ending)
	})
}
