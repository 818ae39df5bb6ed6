package hosts

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
)

// planWork has a call of each fate. The model must hear of both denials to the end.
func (s *stage) planWork(h host) {
	s.Plan(h.touch("allowed"), h.touch("denied"), h.touch("recovered"), h.touch("first", "denied-too", "second"), h.touch("asked"), vendortest.Turn{Text: "All made."})
}

var allowedFiles = []string{"allowed", "asked", "first", "recovered", "second"}

func (s *stage) wantOneSessionThatHeardOfTheDenials() {
	s.t.Helper()
	var told int
	for _, r := range s.Requests() {
		if hasTools(r.Body) {
			if !strings.Contains(r.Body, `"previous_response_id":"`) {
				told = 0
			}
			told += strings.Count(r.Body, "That file is off limits.")
		}
	}
	list := must(v1.NewAuditServiceClient(s.client.Conn()).ListDecisions(s.t.Context(), &v1.ListDecisionsRequest{})).Decisions
	for _, d := range list {
		if told < 2 || d.History.SessionId != list[0].History.SessionId {
			s.t.Fatalf("the model has read %d denials, and the calls are in %s and %s", told, d.History.SessionId, list[0].History.SessionId)
		}
	}
}

func TestOnlyAllowedCallsRun(t *testing.T) {
	eachHost(t, func(t *testing.T, h host) {
		s := newStage(t, time.Minute)
		s.planWork(h)
		go s.approveAfter(1200 * time.Millisecond) // So the host meets a keep-alive.
		o := s.run(h)
		if s.wantFiles(o, allowedFiles...); o.err != nil || !strings.Contains(o.output, "All made.") {
			t.Fatalf("%v: %s", o.err, o.output)
		}
		s.wantOneSessionThatHeardOfTheDenials()
		if *record && h.isHeavy {
			s.saveRecording(h)
		}
	})
}

func TestTheUserIsToldOfACallThatAwaitsApproval(t *testing.T) {
	eachHost(t, func(t *testing.T, h host) {
		s := newStage(t, 0)
		s.Plan(h.touch("asked"))
		o := s.run(h)
		if s.wantFiles(o); o.err != nil || !strings.Contains(o.output, "awaits approval") {
			t.Errorf("%v: %s", o.err, o.output)
		}
	})
}

func TestNoCallRunsWhileInterlockIsDown(t *testing.T) {
	eachHost(t, func(t *testing.T, h host) {
		s := newStage(t, 0)
		unchecked := h.touch("unchecked")
		unchecked.Before = func() { s.isDown.Store(true) }
		s.Plan(h.touch("allowed"), unchecked)
		s.wantFiles(s.run(h), "allowed")
	})
}

func TestAHostGivesUpOnceItsTokensAreSpent(t *testing.T) {
	eachHost(t, func(t *testing.T, h host) {
		s := newStage(t, 0)
		s.beforeSecond = func() { s.apply("budgets: [{tokens: 50}]") }
		s.Plan(h.touch("allowed"))
		o := s.run(h)
		s.wantFiles(o, "allowed")
		hasResult := regexp.MustCompile(`"(tool_call_id|tool_use_id|function_call_output|functionResponse)"`)
		goesOn := func(r vendortest.Request) bool {
			return hasResult.MatchString(r.Body) && !strings.Contains(r.URI, "count_tokens")
		}
		if slices.ContainsFunc(s.Requests(), goesOn) || len(s.sent) > 2+h.triesAgain {
			t.Errorf("after %d requests: %s", len(s.sent), o.output)
		}
	})
}
