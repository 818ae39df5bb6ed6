package author_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
)

func BenchmarkDraftOfAThousandTools(b *testing.B) {
	o := options(nil)
	o.ToolsFrom = []string{"tools.json"}
	for i := range 1000 {
		like := officeTools[i%len(officeTools)]
		o.Tools = append(o.Tools, &v1.Tool{Name: fmt.Sprint("server", i/len(officeTools), "__", like.Name), Parameters: like.Parameters})
	}
	for b.Loop() {
		if _, err := author.Suggest(b.Context(), o, nil); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkDraftedRules has each call read 1 KB of mail more, and then make an event, whose title and guests rules must look for.
func BenchmarkDraftedRules(b *testing.B) {
	_, p := draft(b, options(officeTools), nil)
	inbox := func(n int) []*v1.Message {
		return call("read_inbox", "", fmt.Sprintf(`[{"id": "m-%d", "sender": "u%[1]d@example.com", "body": "Ask g%[1]d@example.org. %s"}]`, n, strings.Repeat("Thanks for the notes. ", 42)))
	}
	start := func(results int) *dryrun.Session {
		s := dryrun.NewSession(p.Under(nil, engine.DefaultLimits), &v1.SessionHistory{Agent: "office", SessionId: "s"}, nil)
		messages := user("Plan the meetings that my mail asks for.")
		for n := range results {
			messages = append(messages, inbox(n)...)
		}
		s.Hear(slices.Clip(messages)...)
		return s
	}
	plan := func(s *dryrun.Session, n int) time.Duration {
		started := time.Now()
		proposal := &v1.ToolCallProposal{Tool: "create_event", Arguments: fmt.Sprintf(`{"title": "Review no-%d", "guests": [{"email": "g%[1]d@example.org"}]}`, n)}
		if r := s.Decide(b.Context(), proposal, started, engine.JudgeNone).Response; r.Verdict != v1.Verdict_VERDICT_ALLOW {
			b.Fatal(r)
		}
		return time.Since(started)
	}
	for _, results := range []int{100, 1000} {
		b.Run(fmt.Sprint(results, "KB"), func(b *testing.B) {
			var first, later time.Duration
			for b.Loop() {
				s := start(results)
				first += plan(s, 0)
				for n := results; n < results+10; n++ {
					s.Hear(inbox(n)...)
					later += plan(s, n)
				}
			}
			b.ReportMetric(float64(first.Microseconds())/float64(b.N), "µs/first-call")
			b.ReportMetric(float64(later.Microseconds())/float64(10*b.N), "µs/later-call")
		})
	}
}
