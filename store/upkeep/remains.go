package upkeep

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	storagev1 "github.com/interlock-pdp/interlock/gen/interlock/storage/v1"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/session"
	"github.com/interlock-pdp/interlock/store/internal/postgres"
)

// erasedReason stands in place of an erased decision's reason.
const erasedReason = "The content of this decision was erased."

// remainsOf returns what an erasure leaves of a record's body. It names what to keep, so a new field is erased.
func remainsOf(body proto.Message) proto.Message {
	switch b := body.(type) {
	case *storagev1.EventRecord:
		return eventRemains(b)
	case *v1.LateJudgements:
		return &v1.LateJudgements{TestVerdict: b.TestVerdict, Findings: findingRemains(b.Findings)}
	default:
		return &storagev1.DecisionRecord{Decision: decisionRemains(body.(*storagev1.DecisionRecord).Decision)}
	}
}

func decisionRemains(d *v1.Decision) *v1.Decision {
	r := d.Response
	left := &v1.Decision{
		Erased: true, AuditId: d.AuditId, CreateTime: d.CreateTime, Now: d.Now, Tool: postgres.Column(d.Tool), TestMode: d.TestMode, KeyId: d.KeyId,
		SharedPolicyRevision: d.SharedPolicyRevision, ApprovalId: d.ApprovalId, OfferedTools: d.OfferedTools,
		History: &v1.SessionHistory{Agent: d.History.Agent},
		Response: &v1.EvaluateResponse{
			AuditId: r.AuditId, Verdict: r.Verdict, TestVerdict: r.TestVerdict, Reason: erasedReason, Findings: findingRemains(r.Findings),
			PolicyRevision: r.PolicyRevision, ApprovalId: r.ApprovalId, Effect: r.Effect,
		},
	}
	if d.Proposal != nil {
		left.Proposal = &v1.ToolCallProposal{Tool: left.Tool}
	}
	if d.Output != nil {
		left.Output = &v1.CheckedOutput{}
	}
	return left
}

func findingRemains(findings []*v1.Finding) (left []*v1.Finding) {
	for _, f := range findings {
		left = append(left, &v1.Finding{Code: f.Code, ConstraintId: f.ConstraintId, Test: f.Test})
	}
	return left
}

func eventRemains(e *storagev1.EventRecord) *storagev1.EventRecord {
	if m := e.GetMark(); m != nil {
		left := &v1.Mark{AuditId: m.AuditId, Right: m.Right, Reviewer: m.Reviewer, CreateTime: m.CreateTime, Source: m.Source}
		return &storagev1.EventRecord{KeyId: e.KeyId, Event: &storagev1.EventRecord_Mark{Mark: left}}
	}
	if r := e.GetResolution(); r != nil {
		answer := &v1.ResolveApprovalRequest{ApprovalId: r.ApprovalId, Approve: r.Approve, Approver: r.Approver}
		return &storagev1.EventRecord{KeyId: e.KeyId, Event: &storagev1.EventRecord_Resolution{Resolution: answer}}
	}
	report := &v1.ReportRequest{Agent: e.GetReport().GetAgent()}
	switch r := e.GetReport().GetReport().(type) {
	case *v1.ReportRequest_Call:
		report.Report = &v1.ReportRequest_Call{Call: &v1.CallReport{AuditId: r.Call.AuditId, Outcome: r.Call.Outcome, Latency: r.Call.Latency}}
	case *v1.ReportRequest_Model:
		m := r.Model
		report.Report = &v1.ReportRequest_Model{Model: &v1.ModelReport{
			Provider: m.Provider, RequestModel: m.RequestModel, Model: m.Model, InputTokens: m.InputTokens, OutputTokens: m.OutputTokens, Latency: m.Latency,
		}}
	case *v1.ReportRequest_End:
		report.Report = &v1.ReportRequest_End{End: &v1.EndReport{State: r.End.State}}
	}
	return &storagev1.EventRecord{KeyId: e.KeyId, Event: &storagev1.EventRecord_Report{Report: report}}
}

// approvalRemains takes an approval with its status as of now, and lets an open one lapse.
func approvalRemains(stored *storagev1.Approval, now time.Time) *storagev1.Approval {
	a := stored.Approval
	left := &v1.Approval{
		Id: a.Id, Status: a.Status, CreateTime: a.CreateTime, ExpireTime: a.ExpireTime, ResolveTime: a.ResolveTime, Approver: a.Approver, ApproverKeyId: a.ApproverKeyId,
	}
	if a.Status == session.Pending || a.Status == session.Approved {
		left.Status = session.Expired
		left.ExpireTime = timestamppb.New(now)
	}
	return &storagev1.Approval{Approval: left, AuditId: stored.AuditId, Agent: stored.Agent}
}
