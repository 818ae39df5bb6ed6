package decider_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/admission"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/catalog"
	"github.com/interlock-pdp/interlock/internal/decider"
	"github.com/interlock-pdp/interlock/internal/engine"
	"github.com/interlock-pdp/interlock/internal/fetch"
	"github.com/interlock-pdp/interlock/internal/question"
	"github.com/interlock-pdp/interlock/internal/telemetry"
	"github.com/interlock-pdp/interlock/internal/testenv/judgetest"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	allow = v1.Verdict_VERDICT_ALLOW
	deny  = v1.Verdict_VERDICT_DENY
)

// A replica is a decider with its own copies of sessions, and no server in front.
type replica struct {
	*decider.Decider
	t     *testing.T
	share *admission.Share
}

// twoReplicas share a database, in which the policy is in force. j may be nil.
func twoReplicas(t *testing.T, policyText string, j fetch.Judge) (a, b *replica) {
	url := pgtest.URL(t)
	a, b = startReplica(t, url, j), startReplica(t, url, j)
	a.apply(policyText)
	return a, b
}

func (r *replica) apply(policyText string) {
	draft, err := r.Catalog.Load(r.t.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policyText}})
	r.check(err)
	_, err = r.Catalog.Apply(r.t.Context(), draft, "", nil)
	r.check(err)
}

func startReplica(t *testing.T, url string, j fetch.Judge) *replica {
	r, log := &replica{t: t}, slog.New(slog.DiscardHandler)
	keys, err := audit.Derive("a secret of at least thirty-two characters")
	r.check(err)
	db, err := store.Open(t.Context(), url, keys, log)
	r.check(err)
	t.Cleanup(db.Close)
	metrics := telemetry.New(log, nil, func() bool { return true })
	r.share = admission.NewShares(admission.Config{InFlight: 100, Judge: j}).Of("a")
	r.Decider = decider.New(decider.Config{
		Store: db, Telemetry: metrics, Log: log, Judge: j, JudgeTimeout: time.Minute,
		Catalog: catalog.New(catalog.Config{Store: db, Log: log, Limits: engine.DefaultLimits, Loaded: metrics.Declare}),
		Limits:  decider.Limits{Messages: 100, HostTools: 100, ContextBytes: 1000},
	})
	t.Cleanup(r.Stop)
	return r
}

// check may be called from any goroutine of the test.
func (r *replica) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Error(err)
	}
}

func (r *replica) caller() decider.Caller {
	policies, err := r.Catalog.Fresh(r.t.Context())
	r.check(err)
	return decider.Caller{Policies: policies, Share: r.share}
}

func who(sessionID string) *v1.SessionHistory {
	return &v1.SessionHistory{Agent: "a", SessionId: sessionID}
}

func proposal(tool string) *v1.ToolCallProposal {
	return &v1.ToolCallProposal{Tool: tool, Arguments: "{}"}
}

func (r *replica) evaluate(request *v1.EvaluateRequest) *v1.EvaluateResponse {
	r.t.Helper()
	reply, err := r.Evaluate(r.t.Context(), r.caller(), request)
	r.check(err)
	return reply
}

// want evaluates a call in the session "s".
func (r *replica) want(tool string, verdict v1.Verdict) *v1.EvaluateResponse {
	r.t.Helper()
	reply := r.evaluate(&v1.EvaluateRequest{History: who("s"), Proposal: proposal(tool)})
	if reply.GetVerdict() != verdict {
		r.t.Errorf("%s: want %v, got %v", tool, verdict, reply)
	}
	return reply
}

func (r *replica) report(auditID string, outcome v1.Outcome, result string) (*v1.ReportResponse, error) {
	call := &v1.ReportRequest_Call{Call: &v1.CallReport{AuditId: auditID, Outcome: outcome, Result: result}}
	return r.Report(r.t.Context(), r.caller(), &v1.ReportRequest{Agent: "a", SessionId: "s", Report: call})
}

// A slowJudge passes everything. It runs meanwhile, if set, before its first ruling.
type slowJudge struct {
	meanwhile func()
	asked     atomic.Int32
}

func (j *slowJudge) Ask(_ context.Context, q question.Question) []*v1.Judgement {
	if j.asked.Add(1) == 1 && j.meanwhile != nil {
		j.meanwhile()
	}
	return judgetest.Each(q, func(question.Constraint) *v1.Judgement { return &v1.Judgement{Ruling: v1.Ruling_RULING_COMPLIES} })
}
