// Package personal finds personal data and secrets in plain text, in time that is linear in its length.
package personal

import (
	"strings"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/script"
)

// Kinds is a set of kinds of data.
type Kinds uint32

// All has every kind.
const All = ^Kinds(0)

// KindsOf returns the set of these kinds.
func KindsOf(kinds ...v1.DataKind) (set Kinds) {
	for _, kind := range kinds {
		set |= 1 << (kind & 31)
	}
	return set
}

const (
	email  = v1.DataKind_DATA_KIND_EMAIL
	phone  = v1.DataKind_DATA_KIND_PHONE
	card   = v1.DataKind_DATA_KIND_CARD
	iban   = v1.DataKind_DATA_KIND_IBAN
	ssn    = v1.DataKind_DATA_KIND_SSN
	ip     = v1.DataKind_DATA_KIND_IP
	secret = v1.DataKind_DATA_KIND_SECRET
)

// A scan is one search of one text.
type scan struct {
	text string
	// label is the name of the field that holds the text, if one does.
	label string
	kinds Kinds
	found func(kind v1.DataKind, start, end int)
}

// Find calls found with the bytes of each value of these kinds, in no order. Values may overlap.
// label names the field that holds the text, such as "phone", and may be empty.
func Find(text, label string, kinds Kinds, found func(kind v1.DataKind, start, end int)) {
	s := scan{text, label, kinds, found}
	if s.wants(email) {
		s.emails("@")
		s.emails("%40")
		s.emails("＠")
	}
	if s.wants(secret) {
		s.secrets()
	}
	if s.wants(iban) {
		s.ibans()
	}
	if s.wants(ip) {
		s.longAddresses()
	}
	if s.wants(phone, card, ssn, ip) {
		s.numbers()
	}
}

func (s *scan) wants(kinds ...v1.DataKind) bool { return s.kinds&KindsOf(kinds...) != 0 }

func (s *scan) add(kind v1.DataKind, start, end int) {
	if s.wants(kind) {
		s.found(kind, start, end)
	}
}

// wordBefore reports whether a word goes on to the left of this byte, and wordAfter from it to the right.
func (s *scan) wordBefore(i int) bool {
	r, _ := script.Before(s.text, i)
	return joins(r) && (i < 2 || s.text[i-2] != '\\' || !strings.ContainsRune("nrt", r)) // \n in a quoted string ends a word.
}

func (s *scan) wordAfter(i int) bool {
	r, _ := script.At(s.text, i)
	return joins(r)
}

// joins is false for Hangul too, whose particles follow a number or an address with no space.
func joins(r rune) bool { return script.Joins(r) && (r < '가' || r > '힣') }

// each calls visit with the place of each occurrence of part. visit returns where to go on from.
func (s *scan) each(part string, visit func(at int) (next int)) {
	for from := 0; from < len(s.text); {
		i := strings.Index(s.text[from:], part)
		if i < 0 {
			return
		}
		from = max(visit(from+i), from+i+len(part))
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// isEscapedSpace reports whether \n, \r or \t stands at i, as it does in a quoted string.
func isEscapedSpace(text string, i int) bool {
	return i+1 < len(text) && text[i] == '\\' && strings.IndexByte("nrt", text[i+1]) >= 0
}

// among returns a test for any of these bytes.
func among(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}

// lineBefore returns what stands before a byte on its line, as far back as is worth reading.
func (s *scan) lineBefore(i int) string {
	const reach = 160
	line := s.text[max(0, i-reach):i]
	return line[strings.LastIndexByte(line, '\n')+1:]
}

// while returns the first byte from i on that does not fit.
func while(text string, i int, fits func(byte) bool) int {
	for i < len(text) && fits(text[i]) {
		i++
	}
	return i
}
