package proxy

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/internal/testenv/vendortest"
	"github.com/interlock-pdp/interlock/server"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type (
	object = vendortest.Object
	says   = vendortest.Turn
)

var encode = vendortest.Encode

const policy = `
agent: shop
tools:
  - {name: look, effect: read}
  - {name: customer, effect: read}
  - {name: pay}
  - {name: once}
  - {name: send}
  - {name: mail}
  - {name: wire}
  - {name: ask_helper, effect: read}
roles: {clerk: ["*"], guest: [look]}
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100, message: A payment can be at most $100.}
  - {id: only-once, tools: [once], limit: {max: 1}}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: known, tools: [mail], require: trusted(args.to)}
  - {id: large, tools: [wire], require: "false", otherwise: ask}
`

var allTools = []string{"look", "customer", "pay", "once", "send", "mail", "wire", "ask_helper"}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// calls takes each as a tool's name, and then any arguments.
func calls(texts ...string) (turn says) {
	for _, text := range texts {
		tool, arguments, hasAny := strings.Cut(text, " ")
		if !hasAny {
			arguments = "{}"
		}
		turn.Calls = append(turn.Calls, vendortest.Call{Tool: tool, Arguments: arguments})
	}
	return turn
}

const (
	smallPayment = `pay {"amount":50}`
	largePayment = `pay {"amount":98765}`
)

// A rig is a proxy between a scripted vendor and a real server.
type rig struct {
	testing.TB
	*vendortest.Vendor
	Config
	replica *servertest.Replica
	proxy   atomic.Pointer[Proxy]
	address string

	// failing, if set, is part of the name of each RPC that fails.
	failing atomic.Pointer[string]
	// sent counts the bytes of the requests to Interlock.
	sent atomic.Int64

	mu sync.Mutex
	// told has all that went to Interlock or to the log.
	told     strings.Builder
	isSilent bool
}

func newRig(t testing.TB, options ...func(*server.Config)) *rig {
	r := &rig{TB: t, Vendor: vendortest.Start(t), replica: servertest.Start(t, pgtest.URL(t), options...)}
	client := must(interlock.New(interlock.Config{
		Server: r.replica.GRPCAddr, Key: servertest.AdminKey, Attempts: 1, DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(r.intercept)},
	}))
	r.Config = Config{
		Client: client, Agent: "shop", Upstream: must(url.Parse(r.URL)), Retries: 2, HistoryBytes: 2 << 20, Log: slog.New(slog.NewTextHandler(r, nil)),
		Session: interlock.SessionOptions{Principal: interlock.Principal{Roles: []string{"clerk"}}},
	}
	r.apply(policy)
	r.restart()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, in *http.Request) { r.proxy.Load().ServeHTTP(w, in) }))
	r.address = server.URL
	t.Cleanup(func() {
		server.Close()
		r.failing.Store(nil)
		r.proxy.Load().Drain()
		_ = client.Close()
	})
	return r
}

// restart replaces the proxy by one with the rig's settings and no memory.
func (r *rig) restart() {
	if old := r.proxy.Swap(New(r.Config)); old != nil {
		old.Drain()
	}
}

func (r *rig) apply(policy string) {
	must(v1.NewAdminServiceClient(r.Client.Conn()).ApplyPolicy(r.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policy}}))
}

func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.told.Write(p)
}

func (r *rig) hasTold(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Contains(r.told.String(), text)
}

func (r *rig) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if failing := r.failing.Load(); failing != nil && strings.Contains(method, *failing) {
		return status.Error(codes.Unavailable, "the server is down")
	}
	r.sent.Add(int64(proto.Size(request.(proto.Message))))
	if !r.isSilent {
		fmt.Fprintln(r, request)
	}
	return send(ctx, method, request, reply, conn, options...)
}

func (r *rig) audit() v1.AuditServiceClient { return v1.NewAuditServiceClient(r.Client.Conn()) }

func (r *rig) sessionOf(a *agent) *v1.Session {
	r.proxy.Load().Drain()
	return must(r.audit().GetSession(r.Context(), &v1.GetSessionRequest{Agent: r.Agent, SessionId: a.session})).Session
}

// answer waits for an approval, and answers it.
func (r *rig) answer(approve bool) {
	approvals := v1.NewApprovalServiceClient(r.Client.Conn())
	for r.Context().Err() == nil {
		list, _ := approvals.ListApprovals(r.Context(), &v1.ListApprovalsRequest{Status: v1.ApprovalStatus_APPROVAL_STATUS_PENDING})
		for _, a := range list.GetApprovals() {
			must(approvals.ResolveApproval(r.Context(), &v1.ResolveApprovalRequest{ApprovalId: a.Id, Approve: approve}))
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// eachWay runs a test for each API, streamed and not. They share a server.
func eachWay(t *testing.T, policy string, test func(t *testing.T, r *rig, a *agent)) {
	t.Parallel()
	r := newRig(t)
	r.apply(policy)
	for _, way := range ways {
		t.Run(way.String(), func(t *testing.T) {
			r.Forget()
			test(t, r, r.newAgent(t, way))
			if left := r.Left(); left > 0 {
				t.Fatalf("the model had %d more turns to take", left)
			}
		})
	}
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func wantNotIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}

func (a *agent) wantRan(calls ...string) {
	a.t.Helper()
	for i, call := range calls {
		if !strings.Contains(call, " ") {
			calls[i] += " {}"
		}
	}
	if !slices.Equal(a.ran, calls) {
		a.t.Errorf("the calls that ran are %q, want %q", a.ran, calls)
	}
}

func (r *rig) eventsOf(a *agent) string {
	r.proxy.Load().Drain()
	return fmt.Sprint(must(r.audit().ListSessionEvents(r.Context(), &v1.ListSessionEventsRequest{Agent: r.Agent, SessionId: a.session})))
}
