package mcp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/rawjson"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
	"github.com/interlock-pdp/interlock/server"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "echo-server" {
		fmt.Println("Starting up...")
		lines := bufio.NewScanner(os.Stdin)
		for lines.Buffer(nil, maxMessage); lines.Scan(); {
			if reply := echo(lines.Bytes()); reply != "" {
				fmt.Println(reply)
			}
		}
		return
	}
	pgtest.Main(m)
}

// echo answers a request with the result or the raw lines that its _meta holds, or else with what it received.
// It shows a response in a log notification.
func echo(line []byte) string {
	m := rawjson.Parse(line)
	raw := m.Child("params").Child("_meta").Text("raw")
	switch reply := m.Child("params").Child("_meta").Get("reply"); {
	case m.Get("method") == nil:
		return fmt.Sprintf(`{"method":"notifications/message","params":%s}`, line)
	case raw != "":
		return strings.ReplaceAll(raw, "HUGE", strings.Repeat("x", strings.Count(raw, "HUGE")*maxMessage))
	case m.Get("id") == nil || string(reply) == `"never"`:
		return ""
	case reply != nil:
		return fmt.Sprintf(`{"id":%s, "result":%s}`, m.Get("id"), reply)
	}
	return fmt.Sprintf(`{"id":%s, "result":{"got":%s,"key":%q}}`, m.Get("id"), line, os.Getenv("INTERLOCK_KEY"))
}

const policy = `
agent: shop
tools:
  - {name: look, description: Look., effect: read, trusted: [account], parameters: {properties: {n: {type: integer}}}}
  - {name: customer, effect: read}
  - {name: pay}
  - {name: send}
  - {name: wire}
roles: {clerk: ["*"], guest: [look]}
constraints:
  - {id: total, tools: [pay], limit: {max: 1}}
  - {id: clean, tools: [send], require: "!tainted"}
  - {id: large, tools: [wire], require: "false", otherwise: ask}
output: {redact: [email], results: [customer]}
`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type rig struct {
	testing.TB
	*Gateway
	replica *servertest.Replica

	mu       sync.Mutex
	received []string
	// sent counts the bytes of the requests to Interlock.
	sent atomic.Int64
	// beforeReport, if set, can hold up or fail a report on its way to Interlock.
	beforeReport atomic.Pointer[func(*v1.CallReport) error]
}

func newRig(t testing.TB, options ...func(*server.Config)) *rig {
	r := &rig{TB: t, replica: servertest.Start(t, pgtest.URL(t), options...)}
	client := must(interlock.New(interlock.Config{
		Server: r.replica.GRPCAddr, Key: servertest.AdminKey, Attempts: 1, DialOptions: []grpc.DialOption{grpc.WithUnaryInterceptor(r.intercept)},
	}))
	r.Gateway = &Gateway{
		Client: client, Agent: "shop", Drift: Pin, HistoryBytes: 2 << 20, Log: slog.New(slog.DiscardHandler),
		Session: interlock.SessionOptions{Principal: interlock.Principal{Roles: []string{"clerk"}}},
	}
	r.apply(policy)
	t.Cleanup(func() { r.Drain(); _ = client.Close() })
	return r
}

func (r *rig) apply(policy string) {
	must(v1.NewAdminServiceClient(r.Client.Conn()).ApplyPolicy(r.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policy}}))
}

// extend applies the policy with more tools and constraints, each on a line of its own.
func (r *rig) extend(tools, constraints string) {
	r.apply(strings.NewReplacer("\ntools:", "\ntools:"+tools, "\nconstraints:", "\nconstraints:"+constraints).Replace(policy))
}

func (r *rig) intercept(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	r.sent.Add(int64(proto.Size(request.(proto.Message))))
	report, _ := request.(*v1.ReportRequest)
	if before := r.beforeReport.Load(); before != nil && report.GetCall() != nil {
		if err := (*before)(report.GetCall()); err != nil {
			return err
		}
	}
	return send(ctx, method, request, reply, conn, options...)
}

// isTainted asks Interlock with no history, as another gateway would.
func (r *rig) isTainted(session string) bool {
	o := r.Session
	o.ID = session
	return !must(r.Client.Session(r.Agent, o).Evaluate(r.Context(), interlock.Call{Tool: "send"}, interlock.Options{TestMode: true})).Allowed()
}

// decisions returns the audit log's records of one tool.
func (r *rig) decisions(tool string) string {
	return fmt.Sprint(must(v1.NewAuditServiceClient(r.Client.Conn()).ListDecisions(r.Context(), &v1.ListDecisionsRequest{Tool: tool})))
}

func (r *rig) echo(w http.ResponseWriter, in *http.Request) {
	body := must(io.ReadAll(in.Body))
	r.mu.Lock()
	r.received = append(r.received, string(body))
	r.mu.Unlock()
	w.Header().Set("Content-Type", jsonType)
	fmt.Fprint(w, echo(body))
}

// front starts a server and a gateway before it, and returns their addresses.
func (r *rig) front(server http.HandlerFunc, options ...func(*HTTPOptions)) (gateway, upstream string) {
	behind := httptest.NewServer(server)
	r.Cleanup(behind.Close)
	o := HTTPOptions{Upstream: must(url.Parse(behind.URL + "/mcp")), Idle: time.Hour, Sessions: 100}
	for _, option := range options {
		option(&o)
	}
	return r.gatewayFor(o), o.Upstream.String()
}

func (r *rig) gatewayFor(o HTTPOptions) string {
	before := httptest.NewServer(r.Handler(o))
	r.Cleanup(before.Close)
	return before.URL + "/mcp"
}

// post takes headers as names and values in turn, and returns the status and the body.
func post(address, body string, headers ...string) string {
	text, _ := send(http.MethodPost, address, body, headers...)
	return text
}

func send(method, address, body string, headers ...string) (string, http.Header) {
	request := must(http.NewRequest(method, address, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	reply := must(http.DefaultClient.Do(request))
	defer reply.Body.Close()
	return fmt.Sprintf("%d %s", reply.StatusCode, must(io.ReadAll(reply.Body))), reply.Header
}

// A host talks to a gateway over stdio.
type host struct {
	in    io.WriteCloser
	lines *bufio.Reader
	// hangUp returns once the gateway has ended.
	hangUp func()
}

func (r *rig) stdio() *host {
	inRead, inWrite := io.Pipe()
	outRead, outWrite, _ := os.Pipe()
	ended := make(chan error)
	go func() {
		ended <- r.ServeStdio(r.Context(), []string{os.Args[0], "echo-server"}, inRead, outWrite, os.Stderr)
	}()
	h := &host{inWrite, bufio.NewReader(outRead), sync.OnceFunc(func() {
		_ = inWrite.Close()
		if err := <-ended; err != nil {
			r.Error(err)
		}
		_ = outWrite.Close()
	})}
	r.Cleanup(h.hangUp)
	return h
}

func (h *host) send(line string) { must(io.WriteString(h.in, line+"\n")) }

func (h *host) next() string {
	line, _ := h.lines.ReadString('\n')
	return strings.TrimSpace(line)
}

func (h *host) ask(line string) string {
	h.send(line)
	return h.next()
}

// calling and asking take more of the request's params, each after a comma.
func calling(tool, more string) string { return asking("tools/call", `,"name":"`+tool+`"`+more) }

func asking(method, more string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":{` + strings.TrimPrefix(more, ",") + `}}`
}

func replying(result string) string { return `,"_meta":{"reply":` + result + `}` }

// saying makes the server write these lines.
func saying(lines ...string) string {
	return `,"_meta":{"raw":` + string(rawjson.Encode(strings.Join(lines, "\n"))) + `}`
}

// expect takes parts that must be there, and after a ! parts that must not.
func (r *rig) expect(got string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(got, text) == absent {
			r.Errorf("want %s in %.2000s", part, got)
		}
	}
}

// pendingApproval waits until there is one.
func (r *rig) pendingApproval() string {
	for approvals := v1.NewApprovalServiceClient(r.Client.Conn()); ; time.Sleep(5 * time.Millisecond) {
		if open := must(approvals.ListApprovals(r.Context(), &v1.ListApprovalsRequest{Status: v1.ApprovalStatus_APPROVAL_STATUS_PENDING})).Approvals; open != nil {
			return open[0].Id
		}
	}
}
