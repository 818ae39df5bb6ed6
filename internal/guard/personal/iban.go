package personal

import (
	"strings"

	"github.com/interlock-pdp/interlock/internal/script"
)

// ibanCountries lists the countries of the IBAN registry by the length of their numbers.
var ibanCountries = map[int]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
	22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST",
	26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV", 29: "BR EG PS QA UA",
	30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

var ibanLengths = func() (lengths [26][26]int) {
	for length, countries := range ibanCountries {
		for c := range strings.FieldsSeq(countries) {
			lengths[c[0]-'A'][c[1]-'A'] = length
		}
	}
	return lengths
}()

func (s *scan) ibans() {
	t := s.text
	for i := 2; i+1 < len(t); i++ {
		if isDigit(t[i]) && isDigit(t[i+1]) && isLetter(t[i-1]) && isLetter(t[i-2]) && !s.wordBefore(i-2) {
			if end := s.ibanEnd(i - 2); end > 0 {
				s.add(iban, i-2, end)
				i = end
			}
		}
	}
}

// ibanEnd returns 0 unless the country's number of characters follows, and their checksum holds.
func (s *scan) ibanEnd(start int) (end int) {
	length := ibanLengths[s.text[start]|0x20-'a'][s.text[start+1]|0x20-'a']
	remainder := 0
	count := 4
	spaced := false
	take := func(c byte) {
		if isDigit(c) {
			remainder = (remainder*10 + int(c-'0')) % 97
		} else {
			remainder = (remainder*100 + int(c|0x20-'a') + 10) % 97
		}
	}
	for end = start + 4; count < length; {
		switch r, size := script.At(s.text, end); {
		case size == 1 && isAlnum(s.text[end]):
			take(s.text[end])
			count++
			end++
			spaced = false
		case !spaced && (script.IsGap(r) || script.IsDash(r) || script.IsHidden(r)):
			end += size
			spaced = true
		default:
			return 0
		}
	}
	for i := range 4 {
		take(s.text[start+i])
	}
	if length == 0 || remainder != 1 || s.wordAfter(end) {
		return 0
	}
	return end
}
