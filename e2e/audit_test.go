package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func TestADecisionReadsBackAsItWasSent(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas, n := []*replica{start(t, url), start(t, url)}, 0
	apply(shop, replicas...)
	text := rapid.OneOf(rapid.SampledFrom([]string{"yes", "no", "a\x00b", "'; DROP TABLE records; --", strings.Repeat("長", 3000)}), rapid.StringN(1, 8, -1))
	rapid.Check(t, func(t *rapid.T) {
		n++
		session := rapid.SampledFrom([]string{fmt.Sprint(n, text.Draw(t, "session")), ""}).Draw(t, "session")
		agent := rapid.OneOf(rapid.Just("shop"), text).Draw(t, "agent")
		for range 4 {
			r, request := replicas[rapid.IntRange(0, 1).Draw(t, "replica")], call(session, text.Draw(t, "tool"), text.Draw(t, "arguments"))
			request.History.Agent, request.History.Route, request.TestMode = agent, text.Draw(t, "route"), rapid.Bool().Draw(t, "test")
			request.History.Messages = rapid.SliceOfN(rapid.Map(text, user), 0, 6).Draw(t, "messages")
			batch := must(r.EvaluateBatch(r.ctx, &v1.EvaluateBatchRequest{
				History: request.History, TestMode: request.TestMode, Proposals: slices.Repeat([]*v1.ToolCallProposal{request.Proposal}, rapid.IntRange(1, 2).Draw(t, "batch")),
			}))
			last := batch.Decisions[len(batch.Decisions)-1]
			if d := r.decision(last.AuditId); !proto.Equal(d.History, request.History) || !proto.Equal(d.Proposal, request.Proposal) || !proto.Equal(d.Response, last) {
				t.Fatalf("sent %v, and read %v", request, d)
			}
			found := must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Agent: agent, SessionId: session, Tool: request.Proposal.Tool, PageSize: 1})).Decisions
			if len(found) != 1 || found[0].AuditId != last.AuditId {
				t.Fatalf("a search for %v found %v", request, found)
			}
		}
	})
}

func TestListDecisionsFiltersAndPages(t *testing.T) {
	t.Parallel()
	r := serve(t, shop+"constraints: [{id: cap, tools: [pay], require: args.amount < 5}]")
	ids := []string{r.want(allow, call("a", "look", "")).AuditId, r.want(deny, call("a", "pay", `{"amount": 9}`)).AuditId}
	middle, stranger := timestamppb.Now(), call("a", "look", "")
	stranger.History.Agent = "stranger"
	ids = append(ids, r.want(allow, call("b", "pay", `{"amount": 1}`)).AuditId, r.want(deny, stranger).AuditId)
	must(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: call("a", "", "").History}))
	for request, want := range map[*v1.ListDecisionsRequest][]int{
		{}: {3, 2, 1, 0}, {Agent: "shop"}: {2, 1, 0}, {SessionId: "a"}: {3, 1, 0}, {Tool: "pay"}: {2, 1}, {Verdict: deny}: {3, 1},
		{ConstraintId: "cap"}: {1}, {StartTime: middle}: {3, 2}, {EndTime: middle}: {1, 0}, {Tool: "pay", Verdict: allow}: {2},
	} {
		var got []int
		request.PageSize = 2
		for more := true; more; more = request.PageToken != "" {
			page := must(r.ListDecisions(r.ctx, request))
			for _, d := range page.Decisions {
				got = append(got, slices.Index(ids, d.AuditId))
			}
			request.PageToken = page.NextPageToken
		}
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", request, got, want)
		}
	}
	token := must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{PageSize: 1})).NextPageToken
	wantError(t, errOf(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Tool: "pay", PageToken: token})), codes.InvalidArgument, "page_token")
	wantError(t, errOf(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: "nonsense"})), codes.NotFound, "nonsense")
}

func TestPagesOfLargeDecisionsFitADefaultClient(t *testing.T) {
	t.Parallel()
	r := serve(t, shop+"constraints: [{id: a, require: 'false', otherwise: ask}]")
	for i := range 6 {
		r.want(ask, call("s", "look", fmt.Sprintf(`{"text": "%d%s"}`, i, strings.Repeat("x", 900_000))))
	}
	decisions, approvals := 0, 0
	for request, more := (&v1.ListDecisionsRequest{}), true; more; more = request.PageToken != "" {
		page := must(r.ListDecisions(r.ctx, request))
		decisions, request.PageToken = decisions+len(page.Decisions), page.NextPageToken
	}
	for request, more := (&v1.ListApprovalsRequest{}), true; more; more = request.PageToken != "" {
		page := must(r.ListApprovals(r.ctx, request))
		approvals, request.PageToken = approvals+len(page.Approvals), page.NextPageToken
	}
	if decisions != 6 || approvals != 6 {
		t.Errorf("got %d decisions and %d approvals", decisions, approvals)
	}
}

func TestTheDatabaseShowsNoContent(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop+"constraints: [{id: a, limit: {max: 5, per: args.to, window: 1h}}, {id: b, tools: [pay], require: 'false', otherwise: ask}]", r)
	for _, tool := range []string{"look", "pay"} {
		request := call("private", tool, `{"to": "private", "amount": 1}`, user("private"))
		request.History.Principal = &v1.Principal{Id: "private"}
		must(r.Evaluate(r.ctx, request))
	}
	for _, table := range []string{"records", "session_log", "sessions", "approvals", "counters", "spends"} {
		if n := number(t, db, "SELECT max((t::text ~ ('private|' || encode('private', 'hex')))::int) FROM "+table+" t"); n != 0 {
			t.Errorf("%s shows the text", table)
		}
	}
}

func TestAChangedRecordOrMessageIsNotServed(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, db := start(t, url), connect(t, url)
	apply(shop, r)
	changed, cut := r.want(deny, call("", "invented", "")), r.want(allow, call("s", "look", "", user("Hello.")))
	must(db.Exec(t.Context(), "UPDATE records SET verdict = 1; DELETE FROM session_log"))
	wantError(t, errOf(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: changed.AuditId})), codes.DataLoss, "altered")
	wantError(t, errOf(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: cut.AuditId})), codes.DataLoss, "missing")
}
