package server

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/author/review"
	"github.com/interlock-pdp/interlock/internal/policy"
	"github.com/interlock-pdp/interlock/internal/refusal"
	"github.com/interlock-pdp/interlock/internal/spelling"
	"github.com/interlock-pdp/interlock/store"
)

type reviewService struct {
	v1.UnimplementedReviewServiceServer
	*Server
}

// reviewable returns a stored decision that has a verdict and its content.
func (s reviewService) reviewable(ctx context.Context, auditID string) (*v1.Decision, error) {
	d, err := s.decision(ctx, auditID)
	switch {
	case err != nil:
		return nil, err
	case d.Erased:
		return nil, refusal.New(codes.FailedPrecondition, "DECISION_ERASED", "the content of that decision was erased, so it cannot be reviewed")
	case d.Proposal == nil && d.Output == nil:
		return nil, refusal.Invalid("that record is a list of tools, which has no verdict to review")
	}
	return d, nil
}

func (s reviewService) MarkDecision(ctx context.Context, r *v1.MarkDecisionRequest) (*v1.MarkDecisionResponse, error) {
	c := callerOf(ctx)
	switch {
	case !c.has(scopeApprove):
		return nil, refusal.Forbidden("marking a decision needs a key with the scope %q as well as %q", scopeApprove, scopeAudit)
	case r.Right == nil:
		return nil, refusal.Invalid("right is required, as true or false")
	case r.GetRight() && len(r.ConstraintIds) > 0:
		return nil, refusal.Invalid("only a decision that is wrong has constraints to name")
	case utf8.RuneCountInString(r.Note) > maxNoteChars:
		return nil, refusal.OverLimit("characters in the note", utf8.RuneCountInString(r.Note), maxNoteChars)
	case utf8.RuneCountInString(r.Reviewer) > maxNameChars:
		return nil, refusal.OverLimit("characters in reviewer", utf8.RuneCountInString(r.Reviewer), maxNameChars)
	}
	d, err := s.reviewable(ctx, r.AuditId)
	if err != nil {
		return nil, err
	}
	agent, err := s.catalog.AgentOf(ctx, d)
	if err != nil {
		return nil, err
	}
	named, known := slices.Compact(slices.Sorted(slices.Values(r.ConstraintIds))), review.Constraints(d, agent)
	for _, id := range named {
		if _, isKnown := slices.BinarySearch(known, id); !isKnown {
			return nil, refusal.Invalid("the policies that decided have no constraint %.128q%s", id, spelling.Hint(id, known))
		}
	}
	mark := &v1.Mark{
		AuditId: d.AuditId, Right: r.GetRight(), ConstraintIds: named, Note: r.Note, Reviewer: cmp.Or(r.Reviewer, c.Name),
		Source: v1.MarkSource_MARK_SOURCE_REVIEWER,
	}
	return &v1.MarkDecisionResponse{Mark: mark}, s.store.AddMark(ctx, d.History.Agent, c.Id, mark)
}

func (s reviewService) MakeTest(ctx context.Context, r *v1.MakeTestRequest) (*v1.MakeTestResponse, error) {
	d, err := s.reviewable(ctx, r.AuditId)
	if err != nil {
		return nil, err
	}
	if !isTestable(d) {
		return nil, refusal.Invalid("a policy test is of a call or an answer, and that decision is of a tool's result or an empty text")
	}
	c, err := s.caseOf(ctx, d, d.Mark)
	if err != nil {
		return nil, err
	}
	reply := &v1.MakeTestResponse{Test: c.Test(), Agent: d.History.Agent}
	reply.Warning = c.Warning(ctx, reply.Test)
	if reply.Yaml, err = policy.MarshalTest(reply.Test); err != nil {
		return nil, refusal.Invalid("that decision cannot be written as a test: %v", err)
	}
	return reply, nil
}

func isTestable(d *v1.Decision) bool {
	return d.Proposal != nil || d.Tool == "" && d.Output.GetText() != ""
}

func (s reviewService) caseOf(ctx context.Context, d *v1.Decision, mark *v1.Mark) (c review.Case, err error) {
	c = review.Case{Decision: d, Mark: mark}
	if c.Allowed, err = s.store.Proposals(ctx, d.AllowedCalls); err != nil {
		return c, err
	}
	if c.Agent, err = s.catalog.AgentOf(ctx, d); err != nil {
		return c, err
	}
	c.Patterns, err = s.catalog.Redactor(ctx, callerOf(ctx).snapshot, d.History.Agent, d.CreateTime.AsTime())
	return c, err
}

func (s reviewService) ListMarks(ctx context.Context, r *v1.ListMarksRequest) (*v1.ListMarksResponse, error) {
	agents, p, err := listing(ctx, r.Agent, r)
	if err := cmp.Or(err, checkPeriod(r.StartTime, nil)); err != nil {
		return nil, err
	}
	if !isKnown(r.Source) {
		return nil, refusal.Invalid("source has a value that this server does not know")
	}
	// A test is as large as its conversation, so they are made one at a time until the page is full.
	step, reply, size := p.Page, &v1.ListMarksResponse{}, 0
	if r.Tests {
		step.Size = 1
	}
	for read := 0; read < p.Size && size < store.PageBytes; read += step.Size {
		var found []store.Marked
		if found, step.After, err = s.store.Marks(ctx, agents, r.Source, r.StartTime, step); err != nil {
			return nil, err
		}
		for _, one := range found {
			shown, err := s.showMarked(ctx, one, r.Tests)
			if err != nil {
				return nil, err
			}
			reply.Marks = append(reply.Marks, shown)
			size += proto.Size(shown)
		}
		if step.After == "" {
			break
		}
	}
	reply.NextPageToken = p.token(step.After)
	return reply, nil
}

func (s reviewService) showMarked(ctx context.Context, one store.Marked, withTest bool) (*v1.MarkedDecision, error) {
	d := one.Decision
	shown := &v1.MarkedDecision{Mark: one.Mark, Agent: d.History.Agent, Tool: d.Tool, Verdict: review.Verdict(d)}
	if err := s.redact(ctx, shown.Agent, d.CreateTime, shown); err != nil || !withTest {
		return shown, err
	}
	whole, err := s.store.Decision(ctx, d.AuditId)
	if err != nil || whole.Erased || !isTestable(whole) {
		return shown, err
	}
	c, err := s.caseOf(ctx, whole, one.Mark)
	if err == nil {
		shown.Test = c.Test()
	}
	return shown, err
}

// GetAgreement reads so many pages of so many marks of each source.
const agreementPages, agreementPage = 10, 1000

func (s reviewService) GetAgreement(ctx context.Context, r *v1.GetAgreementRequest) (*v1.GetAgreementResponse, error) {
	agents, err := callerOf(ctx).within(r.Agent)
	if err := cmp.Or(err, checkPeriod(r.StartTime, nil)); err != nil {
		return nil, err
	}
	var tally review.Tally
	reply := &v1.GetAgreementResponse{}
	for _, source := range []v1.MarkSource{v1.MarkSource_MARK_SOURCE_REVIEWER, v1.MarkSource_MARK_SOURCE_APPROVER} {
		page := store.Page{Size: agreementPage}
		for range agreementPages {
			var found []store.Marked
			if found, page.After, err = s.store.Marks(ctx, agents, source, r.StartTime, page); err != nil {
				return nil, err
			}
			for _, one := range found {
				tally.Add(one.Mark, one.Decision)
			}
			if page.After == "" {
				break
			}
		}
		reply.Truncated = reply.Truncated || page.After != ""
	}
	reply.Constraints = tally.Rows()
	return reply, nil
}
