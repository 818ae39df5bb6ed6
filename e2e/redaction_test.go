package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/types/known/structpb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func wantNone(t *testing.T, view any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(fmt.Sprint(view), part) {
			t.Errorf("%q stands in %v", part, view)
		}
	}
}

const alwaysAsks = "{agent: shop, tools: [{name: send}], constraints: [{id: k, require: 'false', otherwise: ask}]}"

func TestAnApproverSeesTheWholeCallAndNoOtherSecret(t *testing.T) {
	t.Parallel()
	const password, card, token, arguments = "plum7Otter42x", "5555555555554444", "fig9Heron17q", `{"card": "4111111111111111", "password": "lime3Badger8z"}`
	r := serve(t, alwaysAsks)
	request := call("s", "send", arguments,
		user("Write to ann@example.com. DB_PASSWORD="+password),
		&v1.Message{Role: v1.Role_ROLE_ASSISTANT, Text: "I will use " + password + ".", ToolCalls: []*v1.ToolCallProposal{{Tool: "find", Arguments: `{"card": ` + card + `}`}}},
		&v1.Message{Role: v1.Role_ROLE_TOOL, Text: "Charged " + card})
	request.History.Principal = &v1.Principal{Id: "u-1", Attributes: must(structpb.NewStruct(map[string]any{
		"env": []any{map[string]any{"name": "ACCESS_TOKEN", "value": token}}, "card": 5555555555554444,
	}))}
	held, desk := r.want(ask, request), r.key("approve")
	look := func() {
		one := must(r.GetApproval(desk, &v1.GetApprovalRequest{ApprovalId: held.ApprovalId, Explain: true}))
		listed := must(r.ListApprovals(desk, &v1.ListApprovalsRequest{})).Approvals[0]
		wantNone(t, []any{one, listed}, password, card, token)
		wantAll(t, fmt.Sprint(one), "ann@example.com", "[SECRET]", "[CARD]")
		if one.Approval.Decision.Proposal.Arguments != arguments || listed.Decision.Proposal.Arguments != arguments {
			t.Errorf("the arguments are not whole: %v", one)
		}
	}
	look()
	must(r.ResolveApproval(desk, &v1.ResolveApprovalRequest{ApprovalId: held.ApprovalId}))
	r.reportResult(held.AuditId, "password: "+token)
	look()
	wantNone(t, r.decision(held.AuditId), password)
}

func TestAReaderOfTheLogSeesWhoActed(t *testing.T) {
	t.Parallel()
	r := serve(t, alwaysAsks)
	held := r.want(ask, callBy("ann@example.com", "s", "send", `{"to": "bob@example.org"}`, user("I am ann@example.com")))
	must(r.ResolveApproval(r.ctx, &v1.ResolveApprovalRequest{ApprovalId: held.ApprovalId, Approver: "kim@example.com", Note: "Ask bob@example.org."}))
	entries := r.exportAs(r.key("audit"), &v1.ExportLogRequest{SessionId: "s"})
	d := entries[0].GetDecision()
	if d.History.Principal.Id != "ann@example.com" || entries[1].GetResolution().Approver != "kim@example.com" || d.History.Messages[0].Text != "I am [EMAIL]" {
		t.Errorf("got %v", entries)
	}
	wantNone(t, entries, "example.org")
}

func TestAPolicysPatternsOutlastIt(t *testing.T) {
	t.Parallel()
	const badge, detects = "B-204817", `output: {detect: [{id: badge, pattern: 'B-\d{6}'}]}`
	for name, change := range map[string]func(r *replica, db *pgx.Conn, owner string){
		"deleted": func(r *replica, _ *pgx.Conn, owner string) {
			must(r.DeletePolicy(r.ctx, &v1.DeletePolicyRequest{Agent: owner}))
		},
		"edited": func(r *replica, _ *pgx.Conn, owner string) { apply(fmt.Sprintf("agent: %q", owner), r) },
		"of a later version": func(_ *replica, db *pgx.Conn, _ string) {
			must(db.Exec(t.Context(), `UPDATE revisions SET policy = policy || '\xf80701'`))
		},
		"damaged": func(_ *replica, db *pgx.Conn, _ string) {
			must(db.Exec(t.Context(), `UPDATE revisions SET policy = '\xff'`))
		},
	} {
		for owner, text := range map[string]string{"shop": shop + detects, "*": "agent: '*'\n" + detects} {
			t.Run(name+" "+owner, func(t *testing.T) {
				url := pgtest.URL(t)
				r := start(t, url)
				apply(shop, r)
				apply(text, r)
				id := r.want(allow, call("s", "look", `{"badge": "`+badge+`"}`, user(badge))).AuditId
				r.reportResult(id, badge)
				change(r, connect(t, url), owner)

				r = start(t, url)
				wantNone(t, []any{
					r.decision(id), r.exportRecords(), must(r.ListSessionEvents(r.ctx, &v1.ListSessionEventsRequest{Agent: "shop", SessionId: "s"})),
					must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{})),
				}, badge)
				wantNone(t, must(r.ListDecisions(r.ctx, &v1.ListDecisionsRequest{Text: badge})), id)
			})
		}
	}
}

func TestAnApproverSeesWhatAPolicysPatternMatchesOnlyInTheCall(t *testing.T) {
	t.Parallel()
	r := serve(t, alwaysAsks, `{agent: '*', output: {detect: [{id: vault, pattern: 'VLT-\d+'}]}}`)
	held := r.want(ask, call("s", "send", `{"token": "VLT-1"}`, user("Not VLT-2.")))
	shown := must(r.GetApproval(r.key("approve"), &v1.GetApprovalRequest{ApprovalId: held.ApprovalId}))
	wantAll(t, fmt.Sprint(shown), "VLT-1", "[VAULT]")
	wantNone(t, shown, "VLT-2")
}
