// Package unseen finds what makes a text differ from how it looks, such as a pasted zero-width space or
// an accent that was saved apart from its letter. Such a text matches nothing that its author meant.
package unseen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"
)

// A Fault is a character that a reader of the text cannot make out.
type Fault struct {
	// Offset counts the characters before it.
	Offset int
	Char   rune
	// Remedy says how to write what the text looks like, such as "delete it".
	Remedy string
}

// Name returns the character's code and name, such as "U+200B (zero width space)".
func (f Fault) Name() string {
	name := strings.Trim(strings.ToLower(runenames.Name(f.Char)), "<>")
	if name == "" {
		return fmt.Sprintf("%U", f.Char)
	}
	return fmt.Sprintf("%U (%s)", f.Char, name)
}

// InName describes the first fault in a name, or returns "". The words follow the name in a message:
// `holds U+200B (zero width space) at character 4: delete it`.
func InName(name string) string {
	f, found := Find(name)
	if !found {
		return ""
	}
	return fmt.Sprintf("holds %s at character %d: %s", f.Name(), f.Offset+1, f.Remedy)
}

// Find returns the first fault in a text. The joiners and selectors that a script or an emoji needs
// are no fault where it needs them.
func Find(text string) (Fault, bool) {
	chars := []rune(text)
	first, found := findUncomposed(text)
	if !found {
		first.Offset = len(chars)
	}
	for i, r := range chars[:first.Offset] {
		if remedy := remedyFor(r); remedy != "" && !needed(chars, i) {
			return Fault{Offset: i, Char: r, Remedy: remedy}, true
		}
	}
	return first, found
}

// Invisible reports whether r shows nothing and is not white space.
func Invisible(r rune) bool {
	const softHyphen, brailleBlank = 0xAD, 0x2800
	switch {
	case r < softHyphen:
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	case unicode.Is(unicode.Prepended_Concatenation_Mark, r): // Signs of Arabic and other scripts, which do show.
		return false
	}
	return r == brailleBlank || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// remedyFor returns "" for a character that is what it looks like.
func remedyFor(r rune) string {
	switch {
	case r == ' ' || r == '\t' || r == '\n' || r == '\r':
		return ""
	case unicode.IsSpace(r):
		return "type a plain space"
	case Invisible(r):
		return "delete it"
	case r == '\u2010' || r == '\u2011':
		return "type a plain hyphen"
	case r == utf8.RuneError:
		return "type the character that was lost, and save the file as UTF-8"
	}
	return ""
}

// findUncomposed finds the first letter that keyboards and models write as another, single character.
// It passes what normal form C would only lengthen or reorder, as is usual in Hindi, Bengali and Arabic.
func findUncomposed(text string) (Fault, bool) {
	for offset := 0; text != ""; {
		size := norm.NFC.NextBoundaryInString(text, true)
		written, composed := []rune(text[:size]), []rune(norm.NFC.String(text[:size]))
		if len(composed) <= len(written) && composed[0] != written[0] {
			last := len(written) - 1
			return Fault{Offset: offset + last, Char: written[last], Remedy: fmt.Sprintf("write %q as %U", string(composed[0]), composed[0])}, true
		}
		offset += len(written)
		text = text[size:]
	}
	return Fault{}, false
}
