package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

// audited lets traffic make every kind of record. Its window and its approvals last ten years, which is the most.
const audited = shop + `
approval_expiry: 87600h
budgets: [{tool_calls: 4}]
constraints:
  - {id: purse, tools: [pay], limit: {sum: args.amount, max: 100, per: principal.id, window: 87600h}}
  - {id: large, tools: [pay], require: args.amount < 50, otherwise: ask}
  - {id: trial, tools: [pay], when: args.amount == 30, judge: Refuse all., mode: test}
`

// startWith starts a replica with these secrets, and a judge.
func startWith(t testing.TB, url, secret string, next ...string) *replica {
	t.Helper()
	return clientOf(t, servertest.StartWith(t, url, must(audit.Derive(secret, next...)), new(scriptedJudge).install))
}

func callBy(principal, session, tool, arguments string, messages ...*v1.Message) *v1.EvaluateRequest {
	r := call(session, tool, arguments, messages...)
	r.History.Principal = &v1.Principal{Id: principal}
	return r
}

func payBy(principal, session string, amount int, messages ...*v1.Message) *v1.EvaluateRequest {
	return callBy(principal, session, "pay", fmt.Sprintf(`{"to": %q, "amount": %d}`, principal, amount), messages...)
}

// A visit is what traffic left behind.
type visit struct {
	session                 string
	paid, rejected, pending *v1.EvaluateResponse
}

// visitRecords is the number of records that traffic makes.
const visitRecords = 14

// traffic makes every kind of record, each with the principal's ID wherever a caller can put text.
// It spends one call of a session's budget and 30 of the purse.
func (r *replica) traffic(who string) (v visit) {
	r.t.Helper()
	v.session = "session of " + who
	said := []*v1.Message{user("I am " + who), user("Pay " + who), user("Thanks from " + who)}
	history := func(session string, n int) *v1.SessionHistory {
		return callBy(who, session, "", "", said[:n]...).History
	}
	must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: history(v.session, 0)}))
	v.paid = r.want(allow, payBy(who, v.session, 30, said[:1]...))
	eventually(r.t, "the judge has answered", func() bool { return r.decision(v.paid.AuditId).Late != nil })
	report := outcome(v.session, v.paid.AuditId, v1.Outcome_OUTCOME_OK)
	report.GetCall().Result = "Paid " + who
	must(r.Report(r.ctx, report))
	must(r.Report(r.ctx, &v1.ReportRequest{Agent: "shop", SessionId: v.session, Report: &v1.ReportRequest_Model{Model: &v1.ModelReport{Id: who, InputTokens: 7}}}))
	v.rejected = r.want(ask, payBy(who, v.session, 60, said[:2]...))
	must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: v.rejected.ApprovalId, Note: "Not for " + who, Approver: "desk"}))
	r.want(deny, payBy(who, v.session, 60, said[:2]...))
	v.pending = r.want(ask, payBy(who, v.session, 55, said[:2]...))
	must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{History: history(v.session, 3), Text: "Goodbye, " + who}))

	trial := payBy(who, "trial of "+who, 1, said[:1]...)
	trial.TestMode = true
	r.want(allow, trial)
	r.want(deny, callBy(who, "", "look", `{"`+who, said[:1]...))
	look := &v1.ToolCallProposal{Tool: "look", Arguments: `{"at": "` + who + `"}`}
	must(r.EvaluateBatch(r.ctx, &v1.EvaluateBatchRequest{History: history("", 2), Proposals: []*v1.ToolCallProposal{look, look}}))
	return v
}

func drain[T any](stream interface{ Recv() (*T, error) }, err error) (all []*T, _ error) {
	for err == nil {
		var one *T
		if one, err = stream.Recv(); err == nil {
			all = append(all, one)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

func (r *replica) exportAs(ctx context.Context, request *v1.ExportLogRequest) (entries []*v1.LogEntry) {
	for _, reply := range must(drain[v1.ExportLogResponse](r.ExportLog(ctx, request))) {
		entries = append(entries, reply.Entry)
	}
	return entries
}

// exportRecords returns every record, and no change.
func (r *replica) exportRecords() []*v1.LogEntry {
	return slices.DeleteFunc(r.exportAs(r.ctx, &v1.ExportLogRequest{}), func(e *v1.LogEntry) bool { return e.GetChange() != nil })
}

func (r *replica) heads() []*v1.Head { return must(r.ListHeads(r.ctx, &v1.ListHeadsRequest{})).Heads }

// faults returns the faults as lines of text.
func (r *replica) faults(heads ...*v1.Head) (text string, summary *v1.Verification) {
	for _, event := range must(drain[v1.VerifyLogResponse](r.VerifyLog(r.ctx, &v1.VerifyLogRequest{Heads: heads}))) {
		if summary = event.GetSummary(); event.GetFault() != nil {
			text += event.GetFault().Message + "\n"
		}
	}
	return text, summary
}

func (r *replica) wantVerified(heads ...*v1.Head) *v1.Verification {
	r.t.Helper()
	text, summary := r.faults(heads...)
	if summary.Faults > 0 {
		r.t.Fatalf("the log does not verify:\n%s", text)
	}
	return summary
}
