package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"google.golang.org/grpc/status"
	"pgregory.net/rapid"

	"github.com/interlock-pdp/interlock/e2e/internal/pgproxy"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

// A trial sends random requests of one agent to two replicas.
type trial struct {
	agent    string
	replicas []*replica
	proxy    *pgproxy.Proxy
	people   map[string]context.Context
	// states are those that the model may be in.
	states []model
	// sent has the earlier payments, decided the live decisions, and asked the approvals.
	sent, decided, asked []op
	seen                 map[string]int
}

// trials takes the parent that each session names.
func trials(t *testing.T, parents map[string]string) (next func() *trial, seen map[string]int) {
	p := pgproxy.New(t, pgtest.URL(t))
	replicas, n, seen := []*replica{start(t, p.URL), start(t, p.URL)}, 0, map[string]int{}
	people := map[string]context.Context{}
	for _, name := range modelPeople {
		people[name] = replicas[0].person(name, map[bool]string{false: "finance", true: "sales"}[name == "outsider"])
	}
	return func() *trial {
		n++
		tr := &trial{agent: fmt.Sprint("agent-", n), replicas: replicas, proxy: p, people: people, states: []model{newModel(parents)}, seen: seen}
		p.LoseAcks.Store(0)
		apply(fmt.Sprintf(modelPolicy, tr.agent), replicas...)
		return tr
	}, seen
}

func (tr *trial) draw(t *rapid.T) op {
	kind := rapid.SampledFrom([]string{"pay", "again", "approve", "refund", "pay", "again", "pay", "approve", "test", "ok", "reject", "end"}).Draw(t, "kind")
	o := op{Kind: "pay", RequestID: rapid.SampledFrom([]string{"", "r1", "r2"}).Draw(t, "request"), Payment: payment{
		Session: rapid.SampledFrom([]string{"s1", "s2", "s3", "s4"}).Draw(t, "session"), To: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "to"),
		Tenths: rapid.SampledFrom([]int{4, 1, 3, 5, 2, 0}).Draw(t, "tenths"),
	}}
	// What is drawn must not depend on the answers, which vary from run to run.
	back := rapid.IntRange(0, 6).Draw(t, "back")
	from := map[string][]op{"again": tr.sent, "test": tr.sent, "ok": tr.decided, "refund": tr.decided, "approve": tr.asked, "reject": tr.asked}[kind]
	if len(from) > 0 {
		o = from[len(from)-1-back%len(from)]
	}
	if len(from) > 0 && kind != "again" || kind == "end" && back == 6 {
		o.Kind = kind
	}
	o.Person = rapid.SampledFrom(modelPeople).Draw(t, "person")
	o.Replica = rapid.IntRange(0, 1).Draw(t, "replica")
	return o
}

func (tr *trial) send(o op) answer {
	r := tr.replicas[o.Replica]
	report := &v1.ReportRequest{Report: &v1.ReportRequest_End{End: &v1.EndReport{State: v1.EndState_END_STATE_USER}}}
	switch o.Kind {
	case "pay", "test":
		request := call(o.Payment.Session, "pay", fmt.Sprintf(`{"to": %q, "amount": 0.%d}`, o.Payment.To, o.Payment.Tenths), user("Pay."), user(o.Payment.To))
		request.History.Agent, request.RequestId, request.TestMode = tr.agent, o.RequestID, o.Kind == "test"
		request.History.Principal = &v1.Principal{Id: "principal"}
		if parent := tr.states[0].parents[o.Payment.Session]; parent != "" {
			request.History.Parent = &v1.SessionName{Agent: tr.agent, SessionId: parent}
		}
		reply, err := r.Evaluate(r.ctx, request)
		return answer{Code: status.Code(err), Verdict: reply.GetVerdict(), AuditID: reply.GetAuditId(), ApprovalID: reply.GetApprovalId(), Replayed: reply.GetReplayed()}
	case "approve", "reject":
		_, err := r.ResolveApproval(tr.people[o.Person], &v1.ResolveApprovalRequest{ApprovalId: o.Target, Approve: o.Kind == "approve"})
		return answer{Code: status.Code(err)}
	case "ok":
		report = outcome("", o.Target, v1.Outcome_OUTCOME_OK)
	case "refund":
		report = outcome("", o.Target, v1.Outcome_OUTCOME_NOT_EXECUTED)
	}
	report.Agent, report.SessionId = tr.agent, o.Payment.Session
	reply, err := r.Report(r.ctx, report)
	return answer{Code: status.Code(err), Changed: reply.GetChanged()}
}

func (tr *trial) round(t *rapid.T, size int) {
	ops := make([]op, size)
	for i := range ops {
		ops[i] = tr.draw(t)
	}
	if rapid.IntRange(0, 19).Draw(t, "fault") == 7 {
		tr.proxy.LoseAcks.Store(1)
	}
	tr.play(t, ops...)
}

// agreeOnAHugePayment plays what chance would seldom draw: two people approve, and the call is made.
func (tr *trial) agreeOnAHugePayment(t *rapid.T) {
	huge := op{Kind: "pay", Payment: payment{Session: "s1", To: "a", Tenths: modelHuge}}
	tr.play(t, huge)
	first, second := tr.asked[0], tr.asked[0]
	first.Kind, first.Person, second.Kind, second.Person = "approve", "ann", "approve", "bo"
	tr.play(t, first, second)
	tr.play(t, huge, huge)
}

// play sends requests at once, and fails unless the model gives their answers in some order.
func (tr *trial) play(t *rapid.T, ops ...op) {
	answers := make([]answer, len(ops))
	var wg sync.WaitGroup
	for i, o := range ops {
		wg.Go(func() { answers[i] = tr.send(o) })
	}
	wg.Wait()

	next := map[string]model{}
	for _, m := range tr.states {
		for _, state := range m.explain(ops, answers) {
			next[fmt.Sprint(state)] = state
		}
	}
	if len(next) == 0 {
		t.Fatalf("no order of %+v gives %+v from %+v", ops, answers, tr.states)
	}
	tr.states = slices.Collect(maps.Values(next))
	for i, o := range ops {
		a := answers[i]
		tr.seen[fmt.Sprint(o.Kind, " ", a.Code, " ", a.Verdict, " ", a.Replayed || a.Changed)]++
		if o.Kind != "pay" {
			continue
		}
		if a.Verdict == allow && o.Payment.Tenths >= modelLarge {
			tr.seen[fmt.Sprint("approval used for ", o.Payment.Tenths)]++
		}
		tr.sent, tr.decided = append(tr.sent, o), append(tr.decided, op{Payment: o.Payment, Target: a.AuditID})
		if a.ApprovalID != "" {
			tr.asked = append(tr.asked, op{Target: a.ApprovalID})
		}
	}
}

// inEachShape runs a test with sessions that stand alone, and with a tree that they may join in any order.
func inEachShape(t *testing.T, test func(*testing.T, map[string]string)) {
	t.Parallel()
	for name, parents := range map[string]map[string]string{"alone": nil, "in a tree": {"s2": "s1", "s3": "s2", "s4": "s1"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, parents)
		})
	}
}

func TestParallelRequestsOnTwoReplicasAreExact(t *testing.T) { inEachShape(t, areExact) }

func areExact(t *testing.T, parents map[string]string) {
	next, seen := trials(t, parents)
	var tr *trial
	rapid.Check(t, func(t *rapid.T) {
		tr = next()
		if rapid.IntRange(0, 9).Draw(t, "opening") == 0 {
			tr.agreeOnAHugePayment(t)
		}
		for range 10 {
			tr.round(t, rapid.SampledFrom([]int{4, 3, 5, 2, 1}).Draw(t, "parallel"))
		}
		r := tr.replicas[0]
		for _, s := range must(r.ListSessions(r.ctx, &v1.ListSessionsRequest{Agent: tr.agent})).Sessions {
			if !slices.ContainsFunc(tr.states, func(m model) bool {
				var calls int64
				for _, c := range m.calls {
					if c.spends && c.Session == s.SessionId {
						calls++
					}
				}
				return calls == s.Totals.ToolCalls
			}) {
				t.Fatalf("the session stands at %v, and the model at %+v", s, tr.states)
			}
		}
	})
	tr.replicas[1].wantVerified()
	seen["lost ack"] = int(tr.proxy.Lost.Load())
	t.Log(seen)
	for _, event := range []string{"lost ack", "approval used for 4", "approval used for 5", "approve PermissionDenied VERDICT_UNSPECIFIED false", "pay OK VERDICT_ALLOW true", "pay OK VERDICT_DENY false", "refund OK VERDICT_UNSPECIFIED true"} {
		if seen[event] == 0 {
			t.Errorf("the trials never met %q", event)
		}
	}
}

func TestBacktestOfThePolicyInForceChangesNothing(t *testing.T) {
	inEachShape(t, backtestChangesNothing)
}

func backtestChangesNothing(t *testing.T, parents map[string]string) {
	next, _ := trials(t, parents)
	rapid.Check(t, func(t *rapid.T) {
		tr := next()
		for range 20 {
			tr.round(t, 1)
		}
		changes, summary := tr.replicas[0].backtest(fmt.Sprintf(modelPolicy, tr.agent), &v1.BacktestRequest{})
		if len(changes) > 0 || summary.Decisions != int64(len(tr.states[0].calls)) {
			t.Fatalf("got %v and %v for %d decisions", changes, summary, len(tr.states[0].calls))
		}
	})
}

func TestAHotLimitAllowsExactlyItsMaxAndFailsNobody(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	replicas := []*replica{start(t, url), start(t, url)}
	apply(shop+"constraints: [{id: hot, limit: {max: 100, window: 1h}}]", replicas...)
	var mu sync.Mutex
	var wg sync.WaitGroup
	verdicts := map[v1.Verdict]int{}
	for caller := range 64 {
		wg.Go(func() {
			for n := range 4 {
				r := replicas[(caller+n)%2]
				reply, _ := r.Evaluate(r.ctx, call(fmt.Sprint(caller%16), "look", ""))
				mu.Lock()
				verdicts[reply.GetVerdict()]++
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	if !maps.Equal(verdicts, map[v1.Verdict]int{allow: 100, deny: 156}) {
		t.Errorf("got %v", verdicts)
	}
}
