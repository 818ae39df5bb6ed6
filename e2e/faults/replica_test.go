//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

const (
	allow = v1.Verdict_VERDICT_ALLOW
	deny  = v1.Verdict_VERDICT_DENY
	ask   = v1.Verdict_VERDICT_ASK
)

var (
	secrets = []string{"INTERLOCK_SECRET=" + servertest.Secret, "INTERLOCK_ADMIN_KEY=" + servertest.AdminKey}
	asAdmin = metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+servertest.AdminKey)
)

// A replica is an `interlock serve` process and a client of it.
type replica struct {
	*process
	v1.DecisionServiceClient
	v1.AdminServiceClient
	v1.ApprovalServiceClient
	v1.AuditServiceClient
	health healthv1.HealthClient
	// serving has its addresses.
	serving   logLine
	isRelease bool
	t         *testing.T
}

// launch does not wait for the replica to serve. env is all of its environment.
func launch(t *testing.T, env []string, flags ...string) *replica {
	t.Helper()
	path, err := interlock()
	check(t, err)
	return launchProgram(t, path, env, flags...)
}

func launchProgram(t *testing.T, path string, env []string, flags ...string) *replica {
	t.Helper()
	cmd := exec.Command(path, append([]string{"serve", "--json", "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0"}, flags...)...)
	cmd.Env = env
	return &replica{process: spawn(t, cmd), t: t}
}

func (r *replica) ready() *replica {
	r.t.Helper()
	eventually(r.t, func() error {
		if !r.running() {
			r.t.Fatalf("the replica ended:\n%s", r.log())
		}
		return unless(len(r.logged("serving")) > 0, "the replica never served")
	})
	r.serving = r.logged("serving")[0]
	conn, err := grpc.NewClient(r.serving.GRPC, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(r.t, err)
	go func() { <-r.done; _ = conn.Close() }()
	r.DecisionServiceClient, r.AdminServiceClient = v1.NewDecisionServiceClient(conn), v1.NewAdminServiceClient(conn)
	r.ApprovalServiceClient, r.AuditServiceClient = v1.NewApprovalServiceClient(conn), v1.NewAuditServiceClient(conn)
	r.health = healthv1.NewHealthClient(conn)
	return r
}

func (r *replica) isReady() bool {
	reply, err := http.Get("http://" + r.serving.HTTP + "/readyz")
	check(r.t, err)
	defer reply.Body.Close()
	return reply.StatusCode == http.StatusOK
}

// awaitReady waits until /readyz and gRPC health both say so.
func (r *replica) awaitReady(want bool) {
	r.t.Helper()
	eventually(r.t, func() error {
		reply, err := r.health.Check(asAdmin, &healthv1.HealthCheckRequest{})
		isServing := reply.GetStatus() == healthv1.HealthCheckResponse_SERVING
		return errors.Join(err, unless(isServing == want && r.isReady() == want, "ready never came to be %t", want))
	})
}

func serve(t *testing.T, url string) *replica {
	t.Helper()
	return launch(t, secrets, "--database-url", url).ready()
}

type logLine struct {
	Msg, GRPC, HTTP, Address, URL, Writer, Hash string
	Sequence                                    int64
}

func (p *process) logged(message string) (lines []logLine) {
	for _, text := range p.linesWith(message) {
		var line logLine
		if json.Unmarshal([]byte(text), &line) == nil && line.Msg == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *replica) apply(policy string) {
	r.t.Helper()
	eventually(r.t, func() error {
		_, err := r.ApplyPolicy(asAdmin, &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policy}})
		return err
	})
}

// call is a request of the agent "shop".
func call(session, id, tool, arguments string) *v1.EvaluateRequest {
	return &v1.EvaluateRequest{
		RequestId: id, Proposal: &v1.ToolCallProposal{Tool: tool, Arguments: arguments},
		History: &v1.SessionHistory{Agent: "shop", SessionId: session, Messages: []*v1.Message{{Role: v1.Role_ROLE_USER, Text: "Settle my orders."}}},
	}
}

// want tries again after an error, as a client does.
func (r *replica) want(verdict v1.Verdict, request *v1.EvaluateRequest) (reply *v1.EvaluateResponse) {
	r.t.Helper()
	eventually(r.t, func() (err error) {
		reply, err = r.Evaluate(asAdmin, request)
		return err
	})
	if reply.Verdict != verdict {
		r.t.Fatalf("%v: got %v; want %v", request.Proposal, reply, verdict)
	}
	return reply
}
