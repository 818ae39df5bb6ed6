package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

// alsoOpenTo has the scopes that may call a method besides its service's.
var alsoOpenTo = map[string][]string{
	"GetApproval": {"evaluate"},
	"CreateStop":  {"stop"}, "DeleteStop": {"stop"}, "ListStops": {"stop", "approve", "audit"},
	"PutData": {"data"}, "UploadData": {"data"}, "GetData": {"data"}, "ListData": {"data"}, "DeleteData": {"data"},
	"GetPolicy": {"plan"}, "ListPolicies": {"plan"}, "ListRevisions": {"plan"}, "GetConstraint": {"plan"}, "ListConstraints": {"plan"},
	"SuggestPolicy": {"plan"}, "ListArguments": {"plan"}, "SuggestRule": {"plan"},
	"TestPolicy": {"plan"}, "LintPolicy": {"plan"}, "Backtest": {"plan"},
}

func TestEveryMethodNeedsItsScopeOverBothTransports(t *testing.T) {
	t.Parallel()
	r, secrets := serve(t), map[string]string{"none": "", "wrong": "not-a-key"}
	for _, scope := range server.Scopes {
		secrets[scope] = must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: scope, Scopes: []string{scope}})).Secret
	}
	for needed, service := range map[string]grpc.ServiceDesc{
		"evaluate": v1.DecisionService_ServiceDesc, "admin": v1.AdminService_ServiceDesc, "approve": v1.ApprovalService_ServiceDesc, "audit": v1.AuditService_ServiceDesc,
	} {
		var names []string
		for _, m := range service.Methods {
			names = append(names, m.MethodName)
		}
		for _, m := range service.Streams {
			names = append(names, m.StreamName)
		}
		for _, name := range names {
			for held, key := range secrets {
				method := "/" + service.ServiceName + "/" + name
				stream := must(r.conn.NewStream(as(t, key), &grpc.StreamDesc{ServerStreams: true}, method))
				_ = stream.SendMsg(&emptypb.Empty{}) // RecvMsg gives the reason for a failure.
				code := status.Code(stream.RecvMsg(&emptypb.Empty{}))
				httpCode, _ := r.http("POST", method, key, "{}")
				var ok bool
				switch {
				case held == "none" || held == "wrong":
					ok = code == codes.Unauthenticated && httpCode == http.StatusUnauthorized
				case held == needed || held == "admin" || slices.Contains(alsoOpenTo[name], held):
					ok = code == codes.OK && httpCode == http.StatusOK || (code == codes.InvalidArgument || code == codes.FailedPrecondition) && httpCode == http.StatusBadRequest
				default:
					ok = code == codes.PermissionDenied && httpCode == http.StatusForbidden
				}
				if !ok {
					t.Errorf("%s with the key %q: got %v and %d", method, held, code, httpCode)
				}
			}
		}
	}
}

func TestAKeyThatIsTiedToAnAgentReachesNoOther(t *testing.T) {
	t.Parallel()
	r := serve(t, shop+"constraints: [{id: a, require: 'false', otherwise: ask}]", "agent: mine")
	asked, tied := r.want(ask, call("s", "look", "")), r.key("admin", "mine")
	admin := must(r.ListKeys(r.ctx, &v1.ListKeysRequest{})).Keys[0]
	_, _, backtest := r.tryBacktest(tied, `agent: "*"`, &v1.BacktestRequest{})
	for i, err := range []error{
		errOf(r.Evaluate(tied, call("s", "look", ""))),
		errOf(r.EvaluateBatch(tied, &v1.EvaluateBatchRequest{History: call("", "", "").History})),
		errOf(r.ResolveTools(tied, &v1.ResolveToolsRequest{History: call("", "", "").History})),
		errOf(r.Report(tied, outcome("s", asked.AuditId, v1.Outcome_OUTCOME_OK))),
		errOf(r.ApplyPolicy(tied, yaml(shop))),
		errOf(r.ApplyPolicy(tied, yaml(`agent: "*"`))),
		errOf(r.GetPolicy(tied, &v1.GetPolicyRequest{Agent: "shop"})),
		errOf(r.DeletePolicy(tied, &v1.DeletePolicyRequest{Agent: "shop"})),
		errOf(r.ListRevisions(tied, &v1.ListRevisionsRequest{Agent: "shop"})),
		errOf(r.RollbackPolicy(tied, &v1.RollbackPolicyRequest{Agent: "shop", Revision: 1})),
		errOf(r.ListConstraints(tied, &v1.ListConstraintsRequest{Agent: "shop"})),
		errOf(r.DeleteConstraint(tied, &v1.DeleteConstraintRequest{Agent: "shop", Id: "a"})),
		errOf(r.TestPolicy(tied, &v1.TestPolicyRequest{Source: &v1.TestPolicyRequest_Agent{Agent: "shop"}})),
		errOf(r.LintPolicy(tied, &v1.LintPolicyRequest{Source: &v1.LintPolicyRequest_Agent{Agent: "shop"}})),
		backtest,
		errOf(r.CreateKey(tied, &v1.CreateKeyRequest{Name: "all", Scopes: []string{"audit"}})),
		errOf(r.CreateKey(tied, &v1.CreateKeyRequest{Name: "more", Scopes: []string{"audit"}, Agents: []string{"mine", "shop"}})),
		errOf(r.RevokeKey(tied, &v1.RevokeKeyRequest{Id: admin.Id})),
		errOf(r.GetDecision(tied, &v1.GetDecisionRequest{AuditId: asked.AuditId})),
		errOf(r.ListDecisions(tied, &v1.ListDecisionsRequest{Agent: "shop"})),
		errOf(r.GetSession(tied, &v1.GetSessionRequest{Agent: "shop", SessionId: "s"})),
		errOf(r.GetApproval(tied, &v1.GetApprovalRequest{ApprovalId: asked.ApprovalId})),
		errOf(r.ResolveApproval(tied, &v1.ResolveApprovalRequest{ApprovalId: asked.ApprovalId, Approve: true})),
	} {
		if status.Code(err) != codes.PermissionDenied {
			t.Errorf("request %d: got %v", i, err)
		}
	}
	got := [...]int{
		len(must(r.ListPolicies(tied, &v1.ListPoliciesRequest{})).Policies), len(must(r.ListKeys(tied, &v1.ListKeysRequest{})).Keys),
		len(must(r.ListDecisions(tied, &v1.ListDecisionsRequest{})).Decisions), len(must(r.ListSessions(tied, &v1.ListSessionsRequest{})).Sessions),
		len(must(r.ListApprovals(tied, &v1.ListApprovalsRequest{})).Approvals),
	}
	if got != [...]int{1, 1, 0, 0, 0} {
		t.Errorf("the lists have %v items", got)
	}
}

func TestKeysWorkAtOnceAndAreRevokedEverywhere(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	a, b := start(t, url), start(t, url)
	made := must(a.CreateKey(a.ctx, &v1.CreateKeyRequest{Name: "reader", Scopes: []string{"audit"}}))
	read := func(r *replica) error { return errOf(r.ListDecisions(as(t, made.Secret), &v1.ListDecisionsRequest{})) }
	check(read(b))
	var stored string
	if check(connect(t, url).QueryRow(t.Context(), "SELECT string_agg(k::text || encode(hash, 'escape'), '') FROM keys k").Scan(&stored)); strings.Contains(stored, made.Secret) {
		t.Error("the secret is stored")
	}

	if must(a.RevokeKey(a.ctx, &v1.RevokeKeyRequest{Id: made.Key.Id})).Key.RevokeTime == nil {
		t.Error("the key has no revoke_time")
	}
	wantError(t, read(a), codes.Unauthenticated, "revoked")
	eventually(t, "the other replica refuses it", func() bool { return status.Code(read(b)) == codes.Unauthenticated })
	check(a.server.AdmitAdmin(t.Context(), store.StartKey{Secret: made.Secret}))
	wantError(t, read(a), codes.Unauthenticated, "revoked")
	wantError(t, errOf(a.RevokeKey(a.ctx, &v1.RevokeKeyRequest{Id: made.Key.CreatorKeyId})), codes.FailedPrecondition, "last admin key")
}
