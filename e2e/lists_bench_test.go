package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

const (
	longLogSessions, callsPerSession = 100_000, 10
	longLogSpan                      = 30 * 24 * time.Hour
)

// storeSession goes through the store, since the API cannot date a live call. Of the calls, 5% are
// denied, 1% held, 2% spared by test mode, 5% judged and 10% reported, and a tenth of those failed.
func storeSession(r *replica, n int, now time.Time) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	who := &v1.SessionHistory{
		Agent: fmt.Sprint("agent-", random.IntN(1+random.IntN(10))), SessionId: fmt.Sprint("s-", n), Principal: &v1.Principal{Id: fmt.Sprint("u-", random.IntN(5000))},
	}
	sess := r.store.Log(session.Log{Session: session.NameOf(who)})
	defer sess.Release()
	next := func() store.Write {
		now = now.Add(time.Second)
		return store.Write{ID: audit.NewID(now), Agent: who.Agent, SessionID: who.SessionId, Session: sess, Change: sess.State().Change(who, now)}
	}
	for range callsPerSession {
		w, tool, lot := next(), fmt.Sprint("tool-", random.IntN(1+random.IntN(40))), random.IntN(100)
		finding := &v1.Finding{Code: v1.Code_CODE_RULE_VIOLATED, ConstraintId: fmt.Sprint("rule-", random.IntN(1+random.IntN(30))), Message: "A refund can be at most $100."}
		if n == 0 {
			tool, finding.ConstraintId, lot = "rare", "rare", 0
		}
		reply := &v1.EvaluateResponse{AuditId: w.ID.String(), Verdict: allow, TestVerdict: allow, Reason: "The call passed every check.", PolicyRevision: 1}
		w.Decision = &v1.Decision{
			AuditId: reply.AuditId, CreateTime: timestamppb.New(now), Now: timestamppb.New(now), History: who, Tool: tool, Response: reply,
			Proposal: &v1.ToolCallProposal{Tool: tool, Arguments: fmt.Sprintf(`{"order_id": "O-%d", "amount": %d, "note": "The parcel arrived with a cracked lid."}`, n, lot)},
		}
		switch {
		case lot < 5:
			reply.Verdict, reply.TestVerdict, reply.Findings = deny, deny, []*v1.Finding{finding}
		case lot < 6:
			reply.Verdict, reply.TestVerdict, reply.Findings = ask, ask, []*v1.Finding{finding}
			w.Change.OpenApproval(&storagev1.Approval{AuditId: reply.AuditId, Call: w.ID[:], Agent: who.Agent, SessionId: who.SessionId}, audit.NewID(now).String(), time.Hour)
		case lot < 8:
			finding.Test, reply.TestVerdict, reply.Findings = true, deny, []*v1.Finding{finding}
		case lot < 13:
			w.Decision.Judgements = []*v1.Judgement{{Latency: durationpb.New(time.Duration(200+random.IntN(3000)) * time.Millisecond), InputTokens: 1500, OutputTokens: 90}}
		}
		w.Change.Decide(who, &storagev1.Call{AuditId: reply.AuditId, Tool: tool, Counted: reply.Verdict == allow, Denied: reply.Verdict == deny})
		if check(r.store.Commit(r.ctx, w)); lot < 90 {
			continue
		}
		report, ran := next(), outcome(who.SessionId, reply.AuditId, v1.Outcome_OUTCOME_OK)
		if lot == 99 {
			ran.GetCall().Outcome = v1.Outcome_OUTCOME_ERROR
		}
		must(report.Change.ReportCall(ran.GetCall()))
		report.Subject, report.Event = w.ID, &storagev1.EventRecord{Event: &storagev1.EventRecord_Report{Report: ran}}
		check(r.store.Commit(r.ctx, report))
	}
}

// withLongLog starts a replica on a million decisions, which were stored over the 30 days before end.
func withLongLog(b *testing.B, url string, end time.Time) *replica {
	// These sessions are backdated, so the server would be closing them all while it is timed.
	r := start(b, url, func(c *server.Config) { c.Watch.Idle = 0 })
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range 256 {
		wg.Go(func() {
			for n := taken.Add(1) - 1; n < longLogSessions; n = taken.Add(1) - 1 {
				storeSession(r, int(n), end.Add(-longLogSpan/longLogSessions*time.Duration(longLogSessions-n)))
			}
		})
	}
	wg.Wait()
	must(connect(b, url).Exec(b.Context(), `ANALYZE`)) // Autovacuum would have, over those 30 days.
	return r
}

// BenchmarkLists times the console's requests, over HTTP.
func BenchmarkLists(b *testing.B) {
	end := time.Now().Add(-time.Minute).Truncate(time.Second)
	r := withLongLog(b, durable(b), end)
	since := func(ago time.Duration) string {
		return `"start_time": "` + end.Add(-ago).UTC().Format(time.RFC3339) + `"`
	}
	const overview, decisions, sessions, approvals = "AuditService/GetOverview", "AuditService/ListDecisions", "AuditService/ListSessions", "ApprovalService/ListApprovals"
	for _, c := range [][3]string{
		{"overview/1h", overview, since(time.Hour) + `, "step": "STEP_MINUTE"`},
		{"overview/24h", overview, ``},
		{"overview/7d", overview, since(7 * 24 * time.Hour)},
		{"overview/30d", overview, since(longLogSpan) + `, "step": "STEP_DAY"`},
		{"decisions/all", decisions, ``},
		{"decisions/agent", decisions, `"agent": "agent-9"`},
		{"decisions/verdict", decisions, `"verdict": "VERDICT_ASK"`},
		{"decisions/session", decisions, `"session_id": "s-7"`},
		{"decisions/rare-tool", decisions, `"tool": "rare"`},
		{"decisions/constraint", decisions, `"constraint_id": "rule-0"`},
		{"decisions/uncommon-constraint", decisions, `"constraint_id": "rule-27"`},
		{"decisions/rare-constraint", decisions, `"constraint_id": "rare"`},
		{"decisions/enforced", decisions, `"constraint_id": "rule-0", "finding_mode": "MODE_ENFORCE", "live": true`},
		{"decisions/in-test", decisions, `"constraint_id": "rule-0", "finding_mode": "MODE_TEST", "live": true`},
		{"decisions/code", decisions, `"code": "CODE_RULE_VIOLATED"`},
		{"decisions/test-blocked", decisions, `"test_blocked": true`},
		{"decisions/failed", decisions, `"failed": true`},
		{"decisions/failed-tool", decisions, `"failed": true, "agent": "agent-5", "tool": "tool-20"`},
		{"decisions/no-such-kind", decisions, `"kind": "DECISION_KIND_OUTPUT"`},
		{"decisions/four-filters", decisions, `"agent": "agent-4", "tool": "tool-0", "verdict": "VERDICT_ASK", "constraint_id": "rule-4"`},
		{"decisions/no-such-mix", decisions, `"test_blocked": true, "code": "CODE_RULE_VIOLATED", "verdict": "VERDICT_DENY"`},
		{"decisions/common-text", decisions, `"text": "cracked"`},
		{"decisions/no-such-text", decisions, `"text": "nowhere"`},
		{"sessions/all", sessions, ``},
		{"sessions/principal", sessions, `"principal_id": "u-7"`},
		{"sessions/no-such-state", sessions, `"end_state": "END_STATE_ERROR"`},
		{"approvals/waiting", approvals, `"status": "APPROVAL_STATUS_PENDING", "by_expiry": true, "page_size": 200`},
		{"approvals/all", approvals, ``},
		{"approvals/no-such-status", approvals, `"status": "APPROVAL_STATUS_REJECTED"`},
	} {
		b.Run(c[0], func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				began := time.Now()
				if status, body := r.http("POST", "/interlock.v1."+c[1], adminKey, "{"+c[2]+"}"); status != http.StatusOK || (len(body) < 500) != strings.Contains(c[0], "no-such") {
					b.Fatalf("got %d %.300s", status, body)
				}
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(took[len(took)-1].Seconds()*1000, "worst-ms")
		})
	}
}
