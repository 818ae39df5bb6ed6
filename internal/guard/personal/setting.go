package personal

import "strings"

// setting takes the value that follows the name of a secret, and returns where to go on from.
// The name stands from start to end, and name is its entry of secretNames.
func (s *scan) setting(name string, start, end int) (next int) {
	t := s.text
	if strings.HasSuffix(t[:start], "/") && t[start:end] == "passwd" {
		return end
	}
	if strings.HasSuffix(t[:start], "<") && strings.HasPrefix(t[end:], ">") {
		if v, ok := s.elementAt(end + 1); ok && !isKeyword(v.text) {
			return s.take(v, isSecretValue(name, v.text, true), end)
		}
		return end
	}
	at, sign := s.afterSign(end)
	if sign == "" {
		return s.listed(start, end)
	}
	if v, ok := s.blockAt(at); ok {
		return s.take(v, isSecretValue(name, v.text, true), end)
	}
	v := s.valueAt(at)
	if v.quoted {
		return s.take(v, !s.isBetweenStrings(v) && isSecretValue(name, v.text, true), end)
	}
	isTight := t[end:at] == "="
	return s.take(v, isSecretValue(name, v.text, isTight) && !s.isCode(assignment{name, start, end, sign, v}), end)
}

// take adds a value if it is a secret, and returns where to go on from. That is nameEnd if the
// value is short and may itself hold a setting. A long one is not read again for each name in it.
func (s *scan) take(v value, isSecret bool, nameEnd int) (next int) {
	if isSecret {
		s.add(secret, v.start, v.end())
	}
	if isSecret || v.next-v.start > 64 {
		return v.next
	}
	return nameEnd
}

// signs give a name its value. Each comes before those that it starts with.
var signs = []string{"===", "==", "=>", ":=", "=", ":", "is: ", "is "}

// isVerb is true of the signs that prose has.
func isVerb(sign string) bool { return strings.HasPrefix(sign, "is") }

// afterSign returns the sign that follows a name, if one does, and where the value starts.
func (s *scan) afterSign(nameEnd int) (at int, sign string) {
	const reach = 48 // Signs may be lined up in a column.
	t := s.text[:min(len(s.text), nameEnd+reach)]
	at = while(t, nameEnd, among(" \t\"'`*\\]"))
	for _, sign := range signs {
		if strings.HasPrefix(t[at:], sign) {
			return afterOpening(t, while(t, at+len(sign), among(" \t*"))), sign
		}
	}
	return nameEnd, ""
}

// afterOpening passes over the quote that opens a value, as in "x", \"x\", b'x' or """x""".
func afterOpening(t string, at int) int {
	i := at
	if i < len(t) && strings.IndexByte("bru", t[i]) >= 0 {
		i++
	}
	i = while(t, i, among(`\`))
	switch {
	case strings.HasPrefix(t[i:], `"""`) || strings.HasPrefix(t[i:], "'''"):
		return i + 3
	case i < len(t) && isQuote(t[i]):
		return i + 1
	default:
		return at
	}
}

// listed takes a value that has no sign: after a flag, in a table's row, or as a call's next argument.
func (s *scan) listed(start, end int) (next int) {
	t := s.text[:min(len(s.text), end+48)]
	closed := while(t, end, among("\"'`\\"))
	gapEnd := while(t, closed, among(" \t,|"))
	gap := t[closed:gapEnd]
	if gap == "" || len(strings.Trim(gap, " \t")) > 1 {
		return end
	}
	name := t[start:end]
	if strings.HasSuffix(t[:start], "--") {
		name = t[start-2 : end]
	}
	at := afterOpening(t, gapEnd)
	isProse := (gap == " " || gap == ", ") && at == gapEnd && name[0] != '-' && !isConstantName(name)
	if isProse {
		return end
	}
	cell := *s
	if strings.Contains(gap, "|") {
		cell.text = s.text[:while(s.text, at, func(c byte) bool { return c != '|' })]
	}
	v := cell.valueAt(at)
	isSecret := IsListedSecret(name, v.text) && (v.quoted || !s.isCode(assignment{secretName(name), start, end, "", v}))
	return s.take(v, isSecret, end)
}

// credentials takes what follows the scheme of an Authorization header.
func (s *scan) credentials(schemeEnd int) (next int) {
	t := s.text[:min(len(s.text), schemeEnd+12)]
	at := afterOpening(t, while(t, schemeEnd, among(" \t*:=")))
	if at == schemeEnd {
		return schemeEnd
	}
	v := s.valueAt(at)
	return s.take(v, isSecretValue("token", v.text, false) && !s.isBetweenStrings(v), schemeEnd)
}
