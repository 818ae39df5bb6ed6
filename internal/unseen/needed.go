package unseen

import "unicode"

const (
	nonJoiner        = '\u200C'
	joiner           = '\u200D'
	textStyle        = '\uFE0E'
	emojiStyle       = '\uFE0F'
	keycap           = '\u20E3'
	ideographicSpace = '\u3000'
	blackFlag        = '\U0001F3F4'
	cancelTag        = '\U000E007F'
)

var (
	// In these scripts a joiner decides whether the letters on its two sides touch.
	cursive = []*unicode.RangeTable{unicode.Arabic, unicode.Syriac, unicode.Nko, unicode.Mongolian, unicode.Adlam}
	// In these it decides the shape of a cluster of consonants, and may end a word.
	indic = []*unicode.RangeTable{
		unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil,
		unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer,
	}
	eastAsian = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Katakana}
)

// needed reports whether the character at i belongs to the ordinary spelling of what stands around it.
func needed(chars []rune, i int) bool {
	r, before, after := chars[i], at(chars, i-1), at(chars, i+1)
	switch {
	case r == joiner && isEmoji(after):
		return isEmoji(before) || before == emojiStyle
	case r == joiner || r == nonJoiner:
		return joinsLetters(before, after)
	case r == emojiStyle || r == textStyle:
		return isEmoji(before) || after == keycap
	case r == ideographicSpace:
		return unicode.In(before, eastAsian...) || unicode.In(after, eastAsian...)
	case unicode.Is(unicode.Mongolian, r):
		return unicode.Is(unicode.Mongolian, before)
	case unicode.Is(unicode.Variation_Selector, r):
		return unicode.Is(unicode.Han, before)
	case isTag(r):
		return inFlag(chars, i)
	}
	return false
}

func at(chars []rune, i int) rune {
	if i < 0 || i >= len(chars) {
		return 0
	}
	return chars[i]
}

func joinsLetters(before, after rune) bool {
	if unicode.In(before, indic...) {
		return unicode.IsMark(before) || unicode.In(after, indic...)
	}
	// Persian also parts a suffix from a number or a foreign word.
	return unicode.In(before, unicode.Letter, unicode.Mark, unicode.Digit) && unicode.In(after, cursive...)
}

// isEmoji is true of a little more than emoji, for which Go has no table.
func isEmoji(r rune) bool {
	const first, last = 0x1F000, 0x1FAFF
	return first <= r && r <= last || r > unicode.MaxASCII && unicode.IsSymbol(r) ||
		r == '‼' || r == '⁉' || r == 'ℹ' || r == '〰' || r == '〽'
}

func isTag(r rune) bool { return '\U000E0020' <= r && r <= cancelTag }

// inFlag reports whether the tag at i is part of a region's flag, such as that of Wales.
func inFlag(chars []rune, i int) bool {
	const maxTags = 8
	start, end := i, i
	for i-start < maxTags && isTag(at(chars, start)) {
		start--
	}
	for end-i < maxTags && isTag(at(chars, end+1)) {
		end++
	}
	return at(chars, start) == blackFlag && chars[end] == cancelTag
}
