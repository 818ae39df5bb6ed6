package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/server"
	"github.com/interlock-pdp/interlock/store"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	adminKey = servertest.AdminKey
	secret   = servertest.Secret

	allow = v1.Verdict_VERDICT_ALLOW
	deny  = v1.Verdict_VERDICT_DENY
	ask   = v1.Verdict_VERDICT_ASK
)

// A replica is a running server and a client of it.
type replica struct {
	v1.DecisionServiceClient
	v1.AdminServiceClient
	v1.ApprovalServiceClient
	v1.AuditServiceClient

	t        testing.TB
	ctx      context.Context // with the admin key
	conn     *grpc.ClientConn
	server   *server.Server
	store    *store.Store
	httpAddr string
	stop     func()
}

func start(t testing.TB, url string, options ...func(*server.Config)) *replica {
	t.Helper()
	return clientOf(t, servertest.Start(t, url, options...))
}

func clientOf(t testing.TB, s *servertest.Replica) *replica {
	r := &replica{t: t, ctx: as(t, adminKey), store: s.Store, server: s.Server, httpAddr: s.HTTPAddr, stop: s.Stop}
	r.conn = must(grpc.NewClient(s.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials())))
	r.DecisionServiceClient, r.AdminServiceClient = v1.NewDecisionServiceClient(r.conn), v1.NewAdminServiceClient(r.conn)
	r.ApprovalServiceClient, r.AuditServiceClient = v1.NewApprovalServiceClient(r.conn), v1.NewAuditServiceClient(r.conn)
	t.Cleanup(func() { _ = r.conn.Close() })
	return r
}

// serve starts one replica on a new database, with these policies.
func serve(t testing.TB, policies ...string) *replica {
	t.Helper()
	r := start(t, pgtest.URL(t))
	for _, policy := range policies {
		apply(policy, r)
	}
	return r
}

// apply leaves the policy live on each of these replicas.
func apply(policy string, replicas ...*replica) {
	for _, r := range replicas {
		must(r.ApplyPolicy(r.ctx, yaml(policy)))
	}
}

func yaml(policy string) *v1.ApplyPolicyRequest {
	return &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policy}}
}

func as(t testing.TB, key string) context.Context {
	return metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+key)
}

func (r *replica) key(scope string, agents ...string) context.Context {
	return as(r.t, must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: scope, Scopes: []string{scope}, Agents: agents})).Secret)
}

// call is a request of the agent "shop".
func call(session, tool, arguments string, messages ...*v1.Message) *v1.EvaluateRequest {
	return &v1.EvaluateRequest{
		Proposal: &v1.ToolCallProposal{Tool: tool, Arguments: arguments},
		History:  &v1.SessionHistory{Agent: "shop", SessionId: session, Messages: messages},
	}
}

func user(text string) *v1.Message { return &v1.Message{Role: v1.Role_ROLE_USER, Text: text} }

func (r *replica) want(verdict v1.Verdict, request *v1.EvaluateRequest) *v1.EvaluateResponse {
	r.t.Helper()
	reply, err := r.Evaluate(r.ctx, request)
	if err != nil || reply.Verdict != verdict {
		r.t.Fatalf("%v: got %v, %v; want %v", request.Proposal, reply, err, verdict)
	}
	return reply
}

func (r *replica) decision(auditID string) *v1.Decision {
	return must(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: auditID})).Decision
}

func outcome(session, auditID string, o v1.Outcome) *v1.ReportRequest {
	return &v1.ReportRequest{Agent: "shop", SessionId: session, Report: &v1.ReportRequest_Call{Call: &v1.CallReport{AuditId: auditID, Outcome: o}}}
}

func connect(t testing.TB, url string) *pgx.Conn {
	conn := must(pgx.Connect(t.Context(), url))
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func number(t testing.TB, conn *pgx.Conn, sql string) (n int64) {
	check(conn.QueryRow(t.Context(), sql).Scan(&n))
	return n
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func wantError(t testing.TB, err error, code codes.Code, part string) {
	t.Helper()
	if s := status.Convert(err); s.Code() != code || !strings.Contains(s.Message(), part) {
		t.Errorf("got %v; want %v with %q", err, code, part)
	}
}

// eventually waits far longer than anything should take, so that it tests no speed.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

const shop = `
agent: shop
tools:
  - {name: look, effect: read}
  - name: pay
    parameters: {type: object, properties: {to: {type: string}, amount: {type: number}}, required: [amount]}
`
