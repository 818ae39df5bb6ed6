package conformance

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	interlock "github.com/interlock-pdp/interlock/clients/go"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/internal/testenv/servertest"
)

var driverCommand = flag.String("driver", "", "a shell command that starts a driver (default: the Go client's)")

func TestMain(m *testing.M) { pgtest.Main(m) }

const policy = `
agent: shop
tools:
  - {name: look, effect: read, aliases: [mcp__shop__look], trusted: [account]}
  - {name: look_elsewhere, effect: read}
  - {name: get_customer, effect: read}
  - name: pay
    parameters: {type: object, properties: {to: {type: string}, amount: {type: number}}, required: [amount]}
  - {name: pay_by_post}
  - {name: wire}
  - {name: send}
  - {name: export}
  - {name: purge, needs: [root]}
scopes: {guest: [look]}
budgets: [{route: short, tokens: 100}]
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 100, message: "Le plafond est de 100 €."}
  - {id: large, tools: [pay], require: args.amount <= 50, otherwise: ask}
  - {id: total, tools: [pay], limit: {sum: args.amount, max: 120}}
  - {id: known-payee, tools: [wire], require: trusted(args.to)}
  - {id: clean, tools: [send], require: "!tainted"}
  - id: gold
    tools: [export]
    require: principal.id == "u-9" && "clerk" in principal.roles && principal.attributes.tier == "gold" && session.attributes.regions[1] == "eu" && session.route == "bulk"
output:
  redact: [email]
  results: [get_customer]
  sensitive: [{fields: [margin]}]
  words: [{words: [darn], action: deny}]
  refusal: No comment.
`

// A suite is a server and a driver. Its key has the evaluate scope.
type suite struct {
	drive     func(request) reply
	url, addr string
	key       string
	admin     *interlock.Client
}

func newSuite(t testing.TB) *suite {
	s := &suite{drive: driveGo, url: pgtest.URL(t)}
	s.addr = servertest.Start(t, s.url).GRPCAddr
	s.admin = must(interlock.New(interlock.Config{Server: s.addr, Key: servertest.AdminKey}))
	t.Cleanup(func() { _ = s.admin.Close() })
	admin := v1.NewAdminServiceClient(s.admin.Conn())
	must(admin.ApplyPolicy(t.Context(), &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Yaml{Yaml: policy}}))
	s.key = must(admin.CreateKey(t.Context(), &v1.CreateKeyRequest{Name: "agent", Scopes: []string{"evaluate"}})).Secret
	t.Setenv("INTERLOCK_SERVER", s.addr)
	t.Setenv("INTERLOCK_KEY", s.key+"\n") // as read from a file
	if *driverCommand != "" {
		s.drive = startDriver(t)
	}
	return s
}

func startDriver(t testing.TB) func(request) reply {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "exec "+*driverCommand)
	cmd.Dir, cmd.Stderr = "../..", os.Stderr
	in, out := json.NewEncoder(must(cmd.StdinPipe())), json.NewDecoder(must(cmd.StdoutPipe()))
	out.DisallowUnknownFields()
	check(cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return func(r request) (answer reply) {
		check(in.Encode(r))
		check(out.Decode(&answer))
		return answer
	}
}

// A trial is one test, with a session of its own.
type trial struct {
	*testing.T
	*suite
	client  clientConfig
	session sessionConfig
}

func TestConformance(t *testing.T) {
	s := newSuite(t)
	for _, group := range []map[string]func(*trial){decisionTrials, failureTrials, transportTrials, approvalTrials, wrapperTrials, traceTrials, historyTrials} {
		for name, run := range group {
			t.Run(name, func(t *testing.T) {
				run(&trial{T: t, suite: s, session: sessionConfig{Agent: "shop", ID: rand.Text()}})
			})
		}
	}
}

func BenchmarkClient(b *testing.B) {
	r := newSuite(b).drive(request{Op: "bench", Session: sessionConfig{Agent: "shop"}, Call: &call{Tool: "look", Arguments: map[string]any{"order": "O-1"}}, Count: 3000})
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(r.StubMicros, "stub-µs")
	b.ReportMetric(r.ClientMicros-r.StubMicros, "added-µs")
}

func (t *trial) try(r request) reply {
	r.Client, r.Session = t.client, t.session
	return t.drive(r)
}

func (t *trial) do(r request) reply {
	t.Helper()
	answer := t.try(r)
	if answer.Error != nil {
		t.Fatalf("%s: %+v", r.Op, *answer.Error)
	}
	if answer.Unsupported {
		t.Skip("the client has no tool wrapper")
	}
	return answer
}

// want evaluates, and checks for "allow", "deny" or "ask".
func (t *trial) want(verdict string, r request) decision {
	t.Helper()
	d := t.do(r).Decisions[0]
	if d.Allowed != (verdict == "allow") || d.NeedsApproval != (verdict == "ask") {
		t.Fatalf("%+v: got %+v, want %s", *r.Call, d, verdict)
	}
	return d
}

// fails returns the error, after checking that its message has the part.
func (t *trial) fails(code codes.Code, part string, r request) failure {
	t.Helper()
	answer := t.try(r)
	if e := answer.Error; e == nil || codes.Code(e.Code) != code || !strings.Contains(e.Message, part) {
		t.Fatalf("got %+v, %+v; want %v with %q", answer, answer.Error, code, part)
	}
	return *answer.Error
}

func (t *trial) equal(what string, got, want any) {
	t.Helper()
	if g, w := must(json.Marshal(got)), must(json.Marshal(want)); string(g) != string(w) {
		t.Fatalf("%s: got %s, want %s", what, g, w)
	}
}

func (t *trial) record(auditID string) *v1.Decision {
	return must(v1.NewAuditServiceClient(t.admin.Conn()).GetDecision(context.Background(), &v1.GetDecisionRequest{AuditId: auditID})).Decision
}

func (t *trial) stored() *v1.GetSessionResponse {
	return must(v1.NewAuditServiceClient(t.admin.Conn()).GetSession(context.Background(), &v1.GetSessionRequest{Agent: "shop", SessionId: t.session.ID}))
}

func evaluate(tool string, arguments any) request {
	return request{Op: "evaluate", Call: &call{Tool: tool, Arguments: arguments}}
}

func pay(amount int) request { return evaluate("pay", map[string]any{"amount": amount}) }

func (r request) with(change func(*request)) request {
	change(&r)
	return r
}

func (r request) after(format, text string) request {
	if r.History = (&history{Format: format, Items: []byte(text)}); format == "" {
		r.History = &history{Messages: []byte(text)}
	}
	return r
}

func object(text string) (parsed map[string]any) {
	check(json.Unmarshal([]byte(text), &parsed))
	return parsed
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
