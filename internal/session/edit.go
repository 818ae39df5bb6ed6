package session

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	"github.com/interlock-pdp/interlock/internal/digest"
	"github.com/interlock-pdp/interlock/internal/lazy"
	"github.com/interlock-pdp/interlock/internal/spelling"
)

// A mail with one word changed is the same mail, but a file with one bracket changed is another file.
// Only names tell which of the two a call writes.
const longestFileName = 512

var (
	messageWords = strings.Fields("send mail email message sms post reply notify comment tweet")
	editWords    = strings.Fields("write edit editor patch replace insert append save file files notebook doc document page code")
	codeWords    = strings.Fields("code script patch diff sql")
	// remarkWords name the arguments that say what a call is for, which a model rewords freely.
	remarkWords = strings.Fields("description explanation reason justification thought instruction instructions query question q prompt")

	fileName = lazy.Regexp(`^[^\s@:]*\.[A-Za-z][A-Za-z0-9]{0,9}$`)
)

// LikenessOfWrite is LikenessOf for a call that may change something. What it writes to a file, or
// runs as code, must match to the letter.
func LikenessOfWrite(tool string, args map[string]any) *storagev1.Likeness {
	if hasWord(tool, messageWords) {
		return LikenessOf(tool, args)
	}
	isEdit := hasWord(tool, editWords) || namesFile(args)
	compared := maps.Clone(args)
	for key, value := range args {
		if !hasWord(key, remarkWords) && (isEdit || hasWord(key, codeWords) || redirects(value)) {
			compared[key] = asOneWord(value)
		}
	}
	return LikenessOf(tool, compared)
}

func hasWord(name string, words []string) bool {
	return slices.ContainsFunc(spelling.Words(name), func(word string) bool { return slices.Contains(words, word) })
}

func namesFile(args map[string]any) bool {
	for key, value := range args {
		if text, _ := value.(string); len(text) <= longestFileName && fileName().MatchString(text) && !hasWord(key, []string{"attachment", "host", "domain", "site", "url", "to"}) {
			return true
		}
	}
	return false
}

// redirects reports whether a value may be a command line that writes a file.
func redirects(value any) bool {
	switch v := value.(type) {
	case string:
		return strings.Contains(v, "<<") || strings.Contains(v, " > ") || strings.Contains(v, " >> ") || strings.Contains(v, "sed -i")
	case []any:
		return slices.ContainsFunc(v, redirects)
	}
	return false
}

// asOneWord returns a digest, which a likeness takes for an ID.
func asOneWord(value any) string {
	sum := sha256.Sum256(encode(nil, value, func(b []byte, text string) []byte { return digest.Append(b, text) }))
	return hex.EncodeToString(sum[:16])
}
