package personal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nyaruka/phonenumbers"
)

// The library takes 10 ms to start, which every run of the hook would pay. So only this test imports it.
func TestThePhoneLengthsAreLibphonenumbers(t *testing.T) {
	var entries []string
	for _, country := range slices.Sorted(maps.Keys(phonenumbers.GetSupportedCallingCodes())) {
		var lengths uint32
		for length, national := 1, uint64(1); length <= 18; length, national = length+1, national*10 {
			number := &phonenumbers.PhoneNumber{CountryCode: new(int32(country)), NationalNumber: &national}
			if phonenumbers.IsPossibleNumberWithReason(number) == phonenumbers.IS_POSSIBLE {
				lengths |= 1 << length
			}
		}
		entries = append(entries, fmt.Sprintf("%d: %#x,", country, lengths))
		if phoneLengths[country] != lengths {
			t.Fail()
		}
	}
	if known := slices.DeleteFunc(slices.Clone(phoneLengths[:]), func(lengths uint32) bool { return lengths == 0 }); t.Failed() || len(known) != len(entries) {
		var table string
		for line := range slices.Chunk(entries, 10) {
			table += strings.Join(line, " ") + "\n"
		}
		t.Errorf("phoneLengths should have:\n%s", table)
	}
}
