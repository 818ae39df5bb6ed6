package e2e

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/lookup"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/server"
)

const lookingUp = shop + `
budgets: [{denials: 3}]
lookups: {account: {source: accounts, key: args.to}}
constraints:
  - {id: cap, tools: [pay], require: args.amount <= 1000}
  - {id: owed, tools: [pay], when: args.amount > 5, require: args.amount <= lookups.account.owed, otherwise: ask, message: Pay only what is owed.}
`

// serveWithSource starts a replica whose source "accounts" is the handler, and counts what that is asked.
func serveWithSource(t *testing.T, handler http.HandlerFunc) (*replica, *atomic.Int32) {
	asked := new(atomic.Int32)
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		handler(w, r)
	}))
	t.Cleanup(source.Close)
	file := filepath.Join(t.TempDir(), "sources.yaml")
	check(os.WriteFile(file, fmt.Appendf(nil, "accounts: {url: '%s/accounts/{key}', timeout: 30s, agents: [shop]}", source.URL), 0o600))
	sources := must(lookup.ReadFile(file, slog.New(slog.DiscardHandler)))
	r := start(t, pgtest.URL(t), func(c *server.Config) { c.Sources = sources })
	apply(lookingUp, r)
	return r, asked
}

func owed(to string, amount int) *v1.EvaluateRequest {
	return call("s", "pay", fmt.Sprintf(`{"to": %q, "amount": %d}`, to, amount))
}

func owesFifty(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `{"owed": 50, "contact": "ann@example.com", "card": "4111 1111 1111 1111"}`)
}

func TestALookupIsMadeOnlyWhenARuleNeedsItAndIsRecorded(t *testing.T) {
	t.Parallel()
	r, asked := serveWithSource(t, owesFifty)
	r.want(allow, owed("A-1", 5))
	r.want(allow, call("s", "look", ""))
	tooLarge := r.want(deny, owed("A-1", 5000))
	if asked.Load() != 0 {
		t.Errorf("the source was asked %d times", asked.Load())
	}
	checks := must(r.GetDecision(r.ctx, &v1.GetDecisionRequest{AuditId: tooLarge.AuditId, Explain: true})).Explanation.Checks
	if last := checks[len(checks)-1]; last.ConstraintId != "owed" || last.Result != v1.CheckResult_CHECK_RESULT_SKIPPED {
		t.Errorf("got %v", last)
	}

	r.want(allow, owed("A-1", 50))
	held := r.want(ask, owed("A-1", 51))
	forApprover := must(r.GetApproval(r.key("approve"), &v1.GetApprovalRequest{ApprovalId: held.ApprovalId})).Approval.Decision.Lookups[0]
	wantAll(t, fmt.Sprint(forApprover.Name, forApprover.Key, forApprover.Json), "account[A-1]", `"owed": 50`, "ann@example.com")
	if forAuditor := r.decision(held.AuditId).Lookups[0].Json; strings.Contains(forApprover.Json+forAuditor, "4111") || strings.Contains(forAuditor, "ann@") {
		t.Errorf("an approver gets %s, and an auditor %s", forApprover.Json, forAuditor)
	}
	if asked.Load() != 2 {
		t.Errorf("the source was asked %d times", asked.Load())
	}
}

func TestALookupThatFailsDeniesAndMayBeTriedAgain(t *testing.T) {
	t.Parallel()
	var status atomic.Int32
	r, asked := serveWithSource(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(int(status.Load()))
		owesFifty(w, r)
	})
	status.Store(http.StatusBadGateway)
	for range 4 { // An outage uses up no budget of denials.
		reply := r.want(deny, owed("A-1", 50))
		wantAll(t, reply.Feedback, `"lookup_failed"`, `"retryable":true`, "502")
		if strings.Contains(fmt.Sprint(reply), "127.0.0.1") || strings.Contains(reply.Feedback, "what is owed") {
			t.Errorf("got %v", reply)
		}
	}
	status.Store(http.StatusOK)
	r.want(allow, owed("A-1", 50))

	status.Store(http.StatusNotFound)
	wantAll(t, r.want(deny, owed("A-9", 50)).Feedback, `"rule_error"`, "found nothing")
	before := asked.Load()
	wantAll(t, r.want(deny, owed("../admin", 50)).Feedback, `"rule_error"`, "cannot be made")
	if asked.Load() != before {
		t.Error("a key that climbs was sent")
	}
}

func TestABatchLooksUpAtOnceAndHoldsNoSessionMeanwhile(t *testing.T) {
	t.Parallel()
	var arrived sync.WaitGroup
	arrived.Add(3)
	release := make(chan struct{})
	r, _ := serveWithSource(t, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		<-release
		owesFifty(w, r)
	})
	go func() {
		defer close(release)
		arrived.Wait()
		if reply, err := r.Evaluate(r.ctx, call("s", "look", "")); reply.GetVerdict() != allow {
			t.Errorf("got %v, %v", reply, err)
		}
	}()
	batch := &v1.EvaluateBatchRequest{History: owed("", 0).History}
	for _, to := range []string{"A-1", "A-2", "A-3"} {
		batch.Proposals = append(batch.Proposals, owed(to, 50).Proposal)
	}
	for _, reply := range must(r.EvaluateBatch(r.ctx, batch)).Decisions {
		if reply.Verdict != allow {
			t.Errorf("got %v", reply)
		}
	}
}

func TestAPolicyCannotNameASourceThatIsNotOpenToIt(t *testing.T) {
	t.Parallel()
	r, _ := serveWithSource(t, owesFifty)
	wantError(t, errOf(r.ApplyPolicy(r.ctx, yaml(strings.Replace(lookingUp, "source: accounts", "source: acounts", 1)))), codes.InvalidArgument, `no source "acounts"`)
	wantError(t, errOf(r.ApplyPolicy(r.ctx, yaml(strings.Replace(lookingUp, "agent: shop", "agent: other", 1)))), codes.InvalidArgument, "not open to")
}

func TestABacktestReusesAnswersAndAsksNoSource(t *testing.T) {
	t.Parallel()
	r, asked := serveWithSource(t, owesFifty)
	r.want(allow, owed("A-1", 5))
	r.want(allow, owed("A-1", 20))
	large := r.want(allow, owed("A-1", 40))
	draft := strings.NewReplacer("when: args.amount > 5, ", "", "account.owed", "account.owed / 2").Replace(lookingUp)
	changed, summary := r.backtest(draft, &v1.BacktestRequest{})
	if len(changed) != 1 || changed[0] != large.AuditId || summary.Unanswered != 1 || asked.Load() != 2 {
		t.Errorf("got %v, %v after %d look-ups", changed, summary, asked.Load())
	}
}

func TestAnOutputGuardWaitsForItsLookup(t *testing.T) {
	t.Parallel()
	r, _ := serveWithSource(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, strings.HasSuffix(r.URL.Path, "/staff")) })
	apply(shop+"lookups: {cleared: {source: accounts, key: principal.id}}\noutput: {words: [{words: [merger], action: deny, unless: lookups.cleared}]}", r)
	for who, want := range map[string]v1.Verdict{"staff": allow, "guest": deny} {
		reply := must(r.CheckOutput(r.ctx, &v1.CheckOutputRequest{Text: "The merger is on.", History: &v1.SessionHistory{Agent: "shop", Principal: &v1.Principal{Id: who}}}))
		if reply.Verdict != want || len(r.decision(reply.AuditId).Lookups) != 1 {
			t.Errorf("%s: got %v", who, reply)
		}
	}
}

func TestARetryLooksUpAgain(t *testing.T) {
	t.Parallel()
	var amount atomic.Int32
	r, _ := serveWithSource(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"owed": %d}`, amount.Load()) })
	request := owed("A-1", 50)
	request.RequestId = "r"
	amount.Store(50)
	r.want(allow, request)
	amount.Store(0)
	r.want(ask, request)
}

func TestACallThatHasWaitedMeetsTheLatestData(t *testing.T) {
	t.Parallel()
	var r *replica
	r, _ = serveWithSource(t, func(w http.ResponseWriter, request *http.Request) {
		r.putData("blocked", `["A-1"]`)
		owesFifty(w, request)
	})
	r.putData("blocked", "[]")
	apply(lookingUp+"  - {id: not-blocked, tools: [pay], require: '!(args.to in data.blocked)'}\ndata: [blocked]", r)
	r.want(deny, owed("A-1", 50))
}
