package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
)

func (r *replica) applyAll(ctx context.Context, first *v1.ApplyPoliciesRequest, policies ...string) (replies []*v1.ApplyPoliciesResponse, _ error) {
	stream := must(r.ApplyPolicies(ctx))
	_ = stream.Send(first) // Receiving gives the reason for a failure.
	for _, policy := range policies {
		_ = stream.Send(&v1.ApplyPoliciesRequest{Policies: []*v1.ApplyPolicyRequest{yaml(policy)}})
	}
	check(stream.CloseSend())
	for {
		reply, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return replies, nil
		} else if err != nil {
			return nil, err
		}
		replies = append(replies, reply)
	}
}

func (r *replica) applyFiles(policies ...string) {
	for _, reply := range must(r.applyAll(r.ctx, &v1.ApplyPoliciesRequest{}, policies...)) {
		if reply.Refusal != "" {
			r.t.Fatal(reply)
		}
	}
}

func (r *replica) wantInForce(want string) {
	r.t.Helper()
	var got []string
	for _, p := range must(r.ListPolicies(r.ctx, &v1.ListPoliciesRequest{})).Policies {
		got = append(got, fmt.Sprint(p.Agent, p.Revision))
	}
	if slices.Sort(got); strings.Join(got, " ") != want {
		r.t.Errorf("in force are %v, want %s", got, want)
	}
}

func TestPoliciesAreAppliedTogetherOrNotAtAll(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url)
	r.applyFiles("agent: a", passesItself)
	for policy, why := range map[string]string{failsItself: "too large", "agent: [": "invalid YAML", "agent: a": "already a policy"} {
		replies := must(r.applyAll(r.ctx, &v1.ApplyPoliciesRequest{Prune: true}, "{agent: a, prompt: New.}", policy, "agent: b"))
		wantAll(t, replies[1].Refusal, why)
		r.wantInForce("a1 shop1")
	}

	must(connect(t, url).Exec(t.Context(), "ALTER TABLE revisions ADD CHECK (agent <> 'last')"))
	if _, err := r.applyAll(r.ctx, &v1.ApplyPoliciesRequest{}, "{agent: a, prompt: New.}", "agent: last"); err == nil {
		t.Error("the database took the last policy")
	}
	r.wantInForce("a1 shop1")
	r.wantVerified()
}

func TestOfTwoFoldersAppliedAtOnceOneStandsWhole(t *testing.T) {
	t.Parallel()
	r := serve(t)
	for range 10 {
		r.applyFiles("agent: a", "agent: b")
		var both sync.WaitGroup
		both.Go(func() { r.applyFiles("{agent: a, prompt: New.}", "agent: b") })
		both.Go(func() { r.applyFiles("agent: a", "{agent: b, prompt: New.}") })
		both.Wait()
		a, b := must(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: "a"})), must(r.GetPolicy(r.ctx, &v1.GetPolicyRequest{Agent: "b"}))
		if a.Policy.Prompt == b.Policy.Prompt {
			t.Fatalf("got %v and %v", a.Policy, b.Policy)
		}
	}
}

func TestPruningTakesOnlyAgentsThatCameFromFiles(t *testing.T) {
	t.Parallel()
	r := serve(t, "agent: console")
	r.applyFiles("agent: '*'", "agent: a", "agent: b", "agent: others", shop)
	prune := &v1.ApplyPoliciesRequest{Prune: true}
	must(r.applyAll(r.key("admin", "a", "b"), prune, "agent: a"))
	r.wantInForce("*1 a1 console1 others1 shop1")

	r.freeze()
	wantAll(t, fmt.Sprint(must(r.applyAll(r.ctx, prune, "agent: a"))), "would be deleted")
	r.wantInForce("*1 a1 console1 others1 shop2")
	must(r.applyAll(r.ctx, &v1.ApplyPoliciesRequest{Prune: true, Overwrite: true}, "agent: a"))
	r.wantInForce("*1 a1 console1")

	r.applyFiles("agent: b") // Its file comes back.
	r.wantInForce("*1 a1 b3 console1")
	wantError(t, errOf(r.applyAll(r.ctx, prune)), codes.InvalidArgument, "at least one")
}

func TestAPlanKeyChangesNothingAndSeesNoArguments(t *testing.T) {
	t.Parallel()
	r := serve(t)
	r.applyFiles(shop, "agent: a")
	r.want(allow, call("", "pay", `{"to": "Elm Street", "amount": 500}`))
	secret := must(r.CreateKey(r.ctx, &v1.CreateKeyRequest{Name: "ci", Scopes: []string{"plan"}})).Secret
	plan := as(t, secret)
	replies := must(r.applyAll(plan, &v1.ApplyPoliciesRequest{DryRun: true, Prune: true}, passesItself))
	if len(replies) != 2 || !replies[0].Changed || !replies[1].Deleted {
		t.Errorf("got %v", replies)
	}
	wantError(t, errOf(r.applyAll(plan, &v1.ApplyPoliciesRequest{}, passesItself)), codes.PermissionDenied, "dry run")
	if code, body := r.http("POST", v1.AdminService_ApplyPolicies_FullMethodName, secret, `{"dry_run": true, "policies": [{"yaml": "agent: new"}]}`); code != http.StatusOK {
		t.Errorf("over HTTP: got %d %s", code, body)
	}
	r.wantInForce("a1 shop1")

	for ctx, sees := range map[context.Context]bool{plan: false, r.ctx: true} {
		_, summary, err := r.tryBacktest(ctx, shop+`constraints: [{id: k, tools: [pay], require: "{'a': true}[args.to]"}]`, &v1.BacktestRequest{})
		if summary.GetTightened() != 1 || strings.Contains(fmt.Sprint(summary), "Elm Street") != sees {
			t.Errorf("got %v, %v", summary, err)
		}
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkApply gives the processor time of server and client for a folder of new agents, beside a "*" policy.
func BenchmarkApply(b *testing.B) {
	for _, agents := range []int{200, 2000} {
		b.Run(fmt.Sprint(agents), func(b *testing.B) {
			policies := []string{"{agent: '*', constraints: [{id: rate, tools: [pay], limit: {max: 9, window: 1h}}]}"}
			for i := range agents {
				policies = append(policies, strings.Replace(passesItself, "shop", fmt.Sprint("agent-", i), 1))
			}
			var spent time.Duration
			for b.Loop() {
				r := serve(b)
				before := processorTime()
				r.applyFiles(policies...)
				spent += processorTime() - before
				r.stop()
			}
			b.ReportMetric(spent.Seconds()/float64(b.N), "cpu-s")
		})
	}
}
