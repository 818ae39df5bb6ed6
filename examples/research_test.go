package examples

import (
	"fmt"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/dryrun"
	"github.com/interlock-pdp/interlock/internal/engine"
)

// Fifty calls would be too long a history for the policy's own tests.
func TestEachResearchRouteAllowsExactlyItsCalls(t *testing.T) {
	agent := engine.Agent{Own: load(t, "research")["research"], Limits: engine.DefaultLimits}
	for route, budget := range map[string]int{"summarise": 3, "investigate": 50} {
		r := dryrun.NewSession(agent, &v1.SessionHistory{Agent: "research", SessionId: "s", Route: route}, nil)
		for n := 1; n <= budget+1; n++ {
			call := &v1.ToolCallProposal{Tool: "read_document", Arguments: fmt.Sprintf(`{"id": "D-%d"}`, n)}
			got := r.Decide(t.Context(), call, time.Unix(int64(n), 0), engine.JudgeNone).Response
			if allowed := got.Verdict == v1.Verdict_VERDICT_ALLOW; allowed != (n <= budget) || !allowed && got.Findings[0].Code != v1.Code_CODE_BUDGET_EXCEEDED {
				t.Errorf("%s, call %d: got %v", route, n, got)
			}
		}
	}
}
