package engine_test

import (
	"fmt"
	"strings"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/policy"
)

func TestApproversAreCheckedAtLoad(t *testing.T) {
	for rest, want := range map[string]string{
		"approvers: {groups: [a]}":                            "never asks",
		"otherwise: ask, approvers: {count: 2}":               "needs groups",
		"otherwise: ask, approvers: {groups: [a], count: 21}": "from 1 to 20",
	} {
		doc := policy.Parse("p.yaml", []byte(`{agent: a, constraints: [{id: k, require: "false", `+rest+`}]}`))[0]
		if _, problems := engine.Load(doc, engine.DefaultLimits); !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%s: got %v", rest, problems)
		}
	}
}

// BenchmarkStops has stops of every form, none of which matches the call.
func BenchmarkStops(b *testing.B) {
	for _, count := range []int{0, 1000} {
		var stops []*v1.Stop
		for i := range count {
			name := func(bit int) string { return strings.Repeat(fmt.Sprint("other-", i), (i%15+1)>>bit&1) }
			stops = append(stops, &v1.Stop{Agent: name(0), Tool: name(1), PrincipalId: name(2), SessionId: name(3)})
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := newStage(b, "{agent: a, tools: [{name: pay, aliases: [send_money]}]}")
			s.state, s.request.Stops = nil, engine.NewStops(stops)
			for b.Loop() {
				if d := s.call("pay", "{}"); d.Response.Verdict != allow {
					b.Fatal(d.Response)
				}
			}
		})
	}
}
