package personal

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// fileEndings make logo@2x.png a file, and getty@tty1.service a unit. None is a top-level domain.
var fileEndings = strings.Fields("png jpg jpeg gif svg webp avif ico js mjs css json yaml yml tgz service socket timer")

func (s *scan) emails(sign string) {
	floor := 0
	s.each(sign, func(at int) int {
		start, end := s.localPart(floor, at), s.domain(at+len(sign))
		floor = at + len(sign)
		if start < at && end > floor && (sign != "@" || !s.onlyLooksLikeEmail(start, at, end)) {
			s.add(email, start, end)
		}
		return end
	})
}

func (s *scan) localPart(floor, at int) (start int) {
	if at >= 2 && isEscapedSpace(s.text, at-2) { // \n@decorator
		return at
	}
	start = at
	for i := at; i > floor; {
		r, size := script.Before(s.text, i)
		if !joins(r) && !script.IsHidden(r) && !strings.ContainsRune(".-_+%'", r) {
			break
		}
		i -= size
		if joins(r) { // Quotes and emphasis before an address are not of it.
			start = i
		}
	}
	return start
}

// domain returns the end of the longest host name at from, or from.
func (s *scan) domain(from int) (end int) {
	end = from
	for i, label, letters := from, from, true; ; {
		r, size := script.At(s.text, i)
		if letters && label > from && i-label >= 2 && !joins(r) && !slices.Contains(fileEndings, s.text[label:i]) {
			end = i
		}
		switch {
		case r == '.' && i > label:
			label = i + 1
			letters = true
		case joins(r) || r == '-' || script.IsHidden(r):
			letters = letters && (script.Digit(r) == 0 || strings.HasPrefix(s.text[label:], "xn--"))
		default:
			return end
		}
		i += size
	}
}

// isSomeones is false for the addresses that every machine has.
func isSomeones(a netip.Addr) bool { return !a.IsLoopback() && !a.IsUnspecified() && !isNetmask(a) }

// longAddresses finds IPv6 addresses.
func (s *scan) longAddresses() {
	isHex := func(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
	s.each(":", func(at int) int {
		start := at
		for start > 0 && at-start < 4 && isHex(s.text[start-1]) {
			start--
		}
		if s.wordBefore(start) { // The colon ends a label, as in ip:2001:db8::1.
			return at
		}
		end := while(s.text, at, func(c byte) bool { return isHex(c) || c == ':' || c == '.' })
		text := strings.TrimRight(s.text[start:end], ".")
		if !strings.HasSuffix(text, "::") {
			text = strings.TrimSuffix(text, ":")
		}
		// The length and the digit keep out a slice such as x[10::2], and a C++ name such as face::add.
		if colons := strings.Count(text, ":"); len(text) < 7 || colons < 6 && !strings.Contains(text, "::") || !strings.ContainsAny(text, "0123456789") || s.wordAfter(end) {
			return end
		}
		if a, err := netip.ParseAddr(text); err == nil && isSomeones(a) {
			s.add(ip, start, start+len(text))
		}
		return end
	})
}
