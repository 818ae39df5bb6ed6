package policy

import (
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/known/durationpb"
	"pgregory.net/rapid"
)

// readInto reads text as any message, and reports whether it had no problems.
func readInto(text string, m proto.Message) bool {
	r := &reader{}
	r.message(load("", []byte(text), new(allowance)).roots[0], m.ProtoReflect())
	return len(r.problems) == 0
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90ms": 90 * time.Millisecond, "10m": 10 * time.Minute, "24h": day, "7d": 7 * day, "1h30m": 90 * time.Minute,
	} {
		got := &durationpb.Duration{}
		if !readInto(text, got) || got.AsDuration() != want || formatDuration(want) != text {
			t.Errorf("%s is read as %v and written as %s", text, got.AsDuration(), formatDuration(want))
		}
	}
	for _, text := range []string{"10", "1w", "1.5d", "1d-1h", "999999d", "[1h]"} {
		if readInto(text, &durationpb.Duration{}) {
			t.Errorf("%s was accepted", text)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{1, time.Second, time.Minute, time.Hour, day}).Draw(t, "unit")
		want := time.Duration(rapid.Int64().Draw(t, "duration")).Truncate(unit)
		if got, ok := ParseDuration(formatDuration(want)); !ok || got != want {
			t.Fatalf("%s is read as %v", formatDuration(want), got)
		}
	})
}

func TestOptionalIntegers(t *testing.T) {
	got := &descriptorpb.DescriptorProto_ReservedRange{}
	if !readInto("start: 0", got) || got.Start == nil || got.End != nil {
		t.Errorf("zero and absent are not told apart: %v", got)
	}
	if !readInto("end: 010", got) || got.GetEnd() != 10 {
		t.Errorf("010 is read as %d", got.GetEnd())
	}
	for _, text := range []string{"1.5", "'1'", "2147483648", "null", ".inf"} {
		if readInto("start: "+text, got) {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestATimeMayHaveASpaceBeforeTheHour(t *testing.T) {
	assertPolicy(t, mustParse(t, "tests: [{now: 1970-01-01 02:00:07+02:00}]").Policy, "tests {now {seconds: 7}}")
}
