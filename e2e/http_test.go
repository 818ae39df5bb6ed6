package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

func (r *replica) http(method, path, key, body string) (int, string) {
	request := must(http.NewRequest(method, "http://"+r.httpAddr+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+key)
	reply := must(http.DefaultClient.Do(request))
	defer reply.Body.Close()
	return reply.StatusCode, string(must(io.ReadAll(reply.Body)))
}

func TestHTTPServesRPCsAsJSON(t *testing.T) {
	t.Parallel()
	r := start(t, pgtest.URL(t), func(c *server.Config) { c.Limits.RequestBytes, c.Limits.Messages, c.Limits.Batch = 1000, 1, 1 })
	apply(shop, r)
	const evaluate, look, said = "DecisionService/Evaluate", `"proposal": {"tool": "look"}`, `{"role": "ROLE_USER"}`
	for _, c := range []struct {
		method, body string
		status       int
		want         string
	}{
		{evaluate, `{` + look + `, "history": {"agent": "shop", "sessionId": "s"}}`, 200, `"audit_id"`},
		{evaluate, "\ufeff{\r\n" + look + `, "history": {"agent": "shop"}}`, 200, "VERDICT_ALLOW"},
		{evaluate, `{` + look + `, "history": {"agent": "*"}}`, 200, "CODE_UNKNOWN_AGENT"},
		{evaluate, `{` + look + `, "history": {"agent": "shop"}, "tset_mode": true}`, 400, "tset_mode"},
		{evaluate, `{` + look + `}`, 400, "history.agent is required"},
		{evaluate, `{` + look + `, "history": {"agent": "shop"}, "now": "2030-01-01T00:00:00Z"}`, 400, "test_mode"},
		{evaluate, `{` + look + `, "history": {"agent": "shop", "messages": [` + said + `,` + said + `]}}`, 400, "the limit is 1"},
		{evaluate, `{` + look + `, "history": {"agent": "shop", "messages": [` + said + `], "transcript": {}}}`, 400, "both"},
		{evaluate, `{` + look + `, "history": {"agent": "shop", "transcript": {"format": "FORMAT_GEMINI", "json": "7"}}}`, 400, "history.transcript"},
		{evaluate, strings.Repeat(" ", 1001), 429, "limit of 1000 bytes"},
		{evaluate, "\xff", 400, "UTF-8"},
		{"DecisionService/EvaluateBatch", `{"proposals": [{"tool": "a"}, {"tool": "b"}]}`, 400, "the limit is 1"},
		{"AdminService/ListPolicies", "", 200, "shop"},
		{"AdminService/ApplyPolicy", `{"yaml": "agent: x\ntols: []"}`, 400, "interlock.v1.PolicyProblems"},
		{"AdminService/Backtest", `{"yaml": "agent: shop"}`, 200, `"summary"`},
		{"AdminService/Backtest", `{}`, 400, "yaml"},
		{"AdminService/Nothing", `{}`, 404, "no such method"},
	} {
		status, body := r.http("POST", "/interlock.v1."+c.method, adminKey, c.body)
		if status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s %.80q: got %d %s; want %d with %s", c.method, c.body, status, body, c.status, c.want)
		}
		for line := range strings.Lines(body) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%s: %q is not JSON", c.method, line)
			}
		}
	}
}

func TestReflectionNeedsNoKey(t *testing.T) {
	t.Parallel()
	stream := must(reflectionv1.NewServerReflectionClient(serve(t).conn).ServerReflectionInfo(t.Context()))
	check(stream.Send(&reflectionv1.ServerReflectionRequest{MessageRequest: &reflectionv1.ServerReflectionRequest_ListServices{}}))
	services := must(stream.Recv()).GetListServicesResponse().Service
	if !slices.ContainsFunc(services, func(s *reflectionv1.ServiceResponse) bool {
		return s.Name == v1.DecisionService_ServiceDesc.ServiceName
	}) {
		t.Errorf("got %v", services)
	}
}

func TestAHopelessPolicyFitsInGRPCTrailersAndIsWholeOverHTTP(t *testing.T) {
	t.Parallel()
	r, policy := serve(t), "agent: a\nconstraints:\n"+strings.Repeat("- {id: x, requier: y}\n", 200)
	err := errOf(r.ApplyPolicy(r.ctx, yaml(policy)))
	if wantError(t, err, codes.InvalidArgument, "more, which `interlock check` lists"); len(err.Error()) > 2000 {
		t.Errorf("the message has %d bytes", len(err.Error()))
	}
	if _, body := r.http("POST", "/interlock.v1.AdminService/ApplyPolicy", adminKey, string(must(json.Marshal(map[string]string{"yaml": policy})))); !strings.Contains(body, "202:11") {
		t.Errorf("the last problem is missing from %.300s", body)
	}
}
