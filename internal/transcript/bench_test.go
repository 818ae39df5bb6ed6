package transcript

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
)

// Cost is linear if MB/s stays level as a transcript grows.
func BenchmarkConvert(b *testing.B) {
	for _, d := range dialects {
		elements := strings.Trim(sample(b, d), "[]\r\n")
		for _, copies := range []int{10, 100, 1000} {
			data := []byte("[" + strings.Join(slices.Repeat([]string{elements}, copies), ",") + "]")
			b.Run(fmt.Sprintf("%s/copies=%d", d.name, copies), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Convert(d.format, data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// The worst case for pairing is one wide turn that is answered backwards.
func BenchmarkNewHistory(b *testing.B) {
	for _, n := range []int{200, 2000, 20_000} {
		messages := []*v1.Message{calls()}
		for i := range n {
			messages[0].ToolCalls = append(messages[0].ToolCalls, call(strconv.Itoa(i), "f", "{}"))
			messages = append(messages, answer(strconv.Itoa(n-1-i), ""))
		}
		b.Run(fmt.Sprintf("calls=%d", n), func(b *testing.B) {
			for b.Loop() {
				if got := NewHistory(messages).Calls[0].Result; got != n {
					b.Fatalf("the first call has result %d", got)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/call")
		})
	}
}
