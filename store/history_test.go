package store

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/internal/digest"
)

// send adds a history to a log, and returns what its record would hold and what was added.
func send(log *[]digest.Sum, history []digest.Sum) (restored []digest.Sum, runs, added int) {
	ranges, fresh := arrange(*log, history)
	for _, i := range fresh {
		*log = append(*log, history[i])
	}
	for _, r := range ranges {
		restored = append(restored, (*log)[r.First:r.First+r.Count]...)
	}
	return restored, len(ranges), len(fresh)
}

func TestAnyHistoryIsRestored(t *testing.T) {
	message := rapid.Map(rapid.ByteMax(5), func(b byte) digest.Sum { return digest.Sum{b} })
	rapid.Check(t, func(t *rapid.T) {
		var log []digest.Sum
		for _, history := range rapid.SliceOf(rapid.SliceOf(message)).Draw(t, "histories") {
			if got, _, _ := send(&log, history); !slices.Equal(got, history) {
				t.Fatalf("got %x", got)
			}
		}
	})
}

func TestALongSessionKeepsFewRuns(t *testing.T) {
	system, reminder := []digest.Sum{digest.Of("system")}, []digest.Sum{digest.Of("reminder")}
	for name, shape := range map[string]func(all []digest.Sum) []digest.Sum{
		"growing": func(all []digest.Sum) []digest.Sum { return slices.Concat(system, all) },
		"trimmed": func(all []digest.Sum) []digest.Sum { return slices.Concat(system, all[max(0, len(all)-20):]) },
		"summarised": func(all []digest.Sum) []digest.Sum {
			cut := max(0, len(all)/50*50-9)
			return slices.Concat(system, []digest.Sum{digest.Of("summary", strconv.Itoa(cut))}, all[cut:])
		},
		"with a reminder": func(all []digest.Sum) []digest.Sum { return slices.Concat(system, all, reminder) },
	} {
		var log, all []digest.Sum
		for turn := range 300 {
			all = append(all, digest.Of(strconv.Itoa(turn)), digest.Of("ok"))
			if _, runs, added := send(&log, shape(all)); turn > 0 && (runs > 6 || added > 3) {
				t.Fatalf("%s: turn %d has %d runs and adds %d messages", name, turn, runs, added)
			}
		}
	}
}
