package rules

import (
	"reflect"
	"testing"

	"pgregory.net/rapid"
)

func TestAShortNumberReadsAsItDoesTheLongWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,10}(\.[0-9]{1,10})?(e-?[0-9]{1,3})?`).Draw(t, "text")
		if got, want := parseNumber(text), parseDecimal(text); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
	})
}
