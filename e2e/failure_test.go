package e2e

import (
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/interlock-pdp/interlock/e2e/internal/pgproxy"
	v1 "github.com/interlock-pdp/interlock/gen/interlock/v1"
	"github.com/interlock-pdp/interlock/internal/audit"
	"github.com/interlock-pdp/interlock/internal/testenv/pgtest"
	"github.com/interlock-pdp/interlock/store"
)

func TestWithTheDatabaseDownNothingIsAllowedUntilItIsBack(t *testing.T) {
	t.Parallel()
	p := pgproxy.New(t, pgtest.URL(t))
	r := start(t, p.URL)
	apply(shop+"budgets: [{tool_calls: 2}]", r)
	r.want(allow, call("s", "look", ""))
	isReady := func(want bool) func() bool {
		return func() bool {
			code, _ := r.http("GET", "/readyz", "", "")
			health := must(healthv1.NewHealthClient(r.conn).Check(t.Context(), &healthv1.HealthCheckRequest{}))
			return (code == http.StatusOK) == want && (health.Status == healthv1.HealthCheckResponse_SERVING) == want
		}
	}

	p.SetDown(true)
	for range 2 {
		err := errOf(r.Evaluate(r.ctx, call("s", "look", "")))
		if wantError(t, err, codes.Unavailable, "the database is unavailable"); err != nil && strings.Contains(err.Error(), "127.0.0.1") {
			t.Errorf("the driver's text got out: %v", err)
		}
		eventually(t, "the replica is not ready", isReady(false))
	}
	p.SetDown(false)
	eventually(t, "the replica is ready", isReady(true))
	r.want(allow, call("s", "look", ""))
	r.want(deny, call("s", "look", ""))
	if n := r.wantVerified().Records; n != 3 {
		t.Errorf("the log has %d records", n)
	}
}

func TestACommitWhoseAnswerIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	p := pgproxy.New(t, pgtest.URL(t))
	r := start(t, p.URL)
	apply(shop+"constraints: [{id: a, limit: {max: 2}}, {id: b, limit: {max: 2, window: 1h}}]", r)
	p.LoseAcks.Store(3)
	r.decision(r.want(allow, call("s", "look", "")).AuditId)
	r.want(allow, call("s", "look", ""))
	r.want(deny, call("other", "look", ""))
	if n := r.wantVerified().Records; n != 3 || p.Lost.Load() != 3 {
		t.Errorf("the log has %d records after %d lost answers", n, p.Lost.Load())
	}
}

func TestARetryFindsACallThatWasStoredButFailed(t *testing.T) {
	t.Parallel()
	p := pgproxy.New(t, pgtest.URL(t))
	r := start(t, p.URL)
	apply(shop+"budgets: [{tool_calls: 1}]", r)
	request := call("s", "look", "")
	request.RequestId = "r"
	p.LoseAcks.Store(1 << 30)
	wantError(t, errOf(r.Evaluate(r.ctx, request)), codes.Unavailable, "database")
	p.LoseAcks.Store(0)
	if !r.want(allow, request).Replayed {
		t.Error("the retry was decided afresh")
	}
	r.want(deny, call("s", "look", ""))
	r.wantVerified()
}

func TestAReplicaFollowsADatabaseThatWasRestored(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url)
	apply(shop+"budgets: [{tool_calls: 2}]", r)
	r.want(allow, call("s", "look", "", user("one")))
	r.want(allow, call("s", "look", "", user("one"), user("two")))
	must(connect(t, url).Exec(t.Context(), "DELETE FROM session_log WHERE version = 2"))
	if d := r.decision(r.want(allow, call("s", "look", "", user("one"), user("two"))).AuditId); len(d.History.Messages) != 2 {
		t.Errorf("got %v", d)
	}
}

func TestAStoredPolicyThatDoesNotLoadAllowsNothing(t *testing.T) {
	t.Parallel()
	r := serve(t, shop)
	later := &v1.Policy{Agent: "*"}
	later.ProtoReflect().SetUnknown([]byte{0xf8, 0x3e, 1})
	check(r.store.AddRevisions(t.Context(), []store.Revision{{Change: &v1.Revision{Agent: "*", Revision: 1}, Policy: later}}))
	apply(shop, r)
	wantError(t, errOf(r.Evaluate(r.ctx, call("", "look", ""))), codes.FailedPrecondition, "does not load")
	apply(`agent: "*"`, r)
	r.want(allow, call("", "look", ""))
}

func open(t *testing.T, url, secret string) error {
	db, err := store.Open(t.Context(), url, must(audit.Derive(secret)), slog.New(slog.DiscardHandler))
	if err == nil {
		db.Close()
	}
	return err
}

func TestReplicasCanStartTogetherOnAnEmptyDatabase(t *testing.T) {
	url := pgtest.URL(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if err := open(t, url, secret); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestADatabaseOfAnotherSecretOrALaterVersionIsRefused(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	check(open(t, url, secret))
	if err := open(t, url, secret+"!"); !errors.Is(err, audit.ErrOtherSecret) {
		t.Errorf("another secret: got %v", err)
	}
	must(connect(t, url).Exec(t.Context(), "INSERT INTO interlock_migrations (version_id, is_applied) VALUES (9999, true)"))
	if err := open(t, url, secret); err == nil || !strings.Contains(err.Error(), "upgrade Interlock") {
		t.Errorf("a later schema: got %v", err)
	}
}

func TestDecisionsAreFlushedThoughTheDatabaseSaysNotTo(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, pgproxy.New(t, url).URL+" synchronous_commit=off")
	must(connect(t, url).Exec(t.Context(), `
		CREATE FUNCTION insist() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF current_setting('synchronous_commit') = 'off' THEN RAISE data_exception; END IF; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON records INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION insist();
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON revisions INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION insist()`))
	apply(shop, r)
	r.want(allow, call("", "look", ""))
}

func TestARecordThatPostgresRefusesFailsAlone(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r := start(t, url)
	apply(shop, r)
	must(connect(t, url).Exec(t.Context(), "ALTER TABLE records ADD CHECK (tool <> 'pay')"))
	var wg sync.WaitGroup
	for i := range 64 {
		wg.Go(func() {
			tool := []string{"pay", "look"}[i%2]
			if reply, err := r.Evaluate(r.ctx, call("", tool, `{"amount": 1}`)); (err == nil) != (tool == "look") {
				t.Errorf("%s: got %v, %v", tool, reply, err)
			}
		})
	}
	wg.Wait()
	if n := r.wantVerified().Records; n != 32 {
		t.Errorf("the log has %d records", n)
	}
}

func TestSearchesThatHangKeepNoDecisionWaiting(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	r, tx := start(t, url), must(connect(t, url).Begin(t.Context()))
	must(tx.Exec(t.Context(), "LOCK approvals"))
	var wg sync.WaitGroup
	defer wg.Wait()
	defer func() { check(tx.Rollback(t.Context())) }()
	for range 20 {
		wg.Go(func() { must(r.ListApprovals(r.ctx, &v1.ListApprovalsRequest{})) })
	}
	db := connect(t, url)
	eventually(t, "they fill their pool", func() bool {
		return number(t, db, "SELECT count(*) FROM pg_locks WHERE relation = 'approvals'::regclass AND NOT granted") == 6
	})
	apply(shop+"constraints: [{id: a, limit: {max: 1, window: 1h}}]", r)
	r.want(allow, call("s", "look", ""))
	r.want(deny, call("s", "look", ""))
}

func TestWhatCouldNotBeReadBackIsRefused(t *testing.T) {
	t.Parallel()
	r, deep := serve(t, shop), structpb.NewBoolValue(true)
	for range 100 {
		deep = structpb.NewListValue(&structpb.ListValue{Values: []*structpb.Value{deep}})
	}
	for want, value := range map[string]*structpb.Value{"NaN": structpb.NewNumberValue(math.NaN()), "no kind": {}, "64 levels": deep} {
		request := call("s", "look", "")
		request.History.Principal = &v1.Principal{Attributes: &structpb.Struct{Fields: map[string]*structpb.Value{"a": value}}}
		wantError(t, errOf(r.Evaluate(r.ctx, request)), codes.InvalidArgument, want)
		wantError(t, errOf(r.ResolveTools(r.ctx, &v1.ResolveToolsRequest{History: request.History})), codes.InvalidArgument, want)
		tested := &v1.Policy{Agent: "a", Tests: []*v1.PolicyTest{{Name: "n", Tool: "t", Want: deny, Principal: request.History.Principal}}}
		wantError(t, errOf(r.ApplyPolicy(r.ctx, &v1.ApplyPolicyRequest{Source: &v1.ApplyPolicyRequest_Policy{Policy: tested}})), codes.InvalidArgument, want)
	}
	wantError(t, errOf(r.Evaluate(r.ctx, call(strings.Repeat("s", 1<<17), "look", ""))), codes.InvalidArgument, "the limit is 65536")
}

func TestADamagedPolicyStopsOnlyItsOwnAgent(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	apply(shop, start(t, url))
	must(connect(t, url).Exec(t.Context(), `UPDATE revisions SET policy = '\xff'`))
	r, other := start(t, url), call("", "look", "")
	apply("{agent: other, tools: [{name: look}]}", r)
	other.History.Agent = "other"
	r.want(allow, other)
	wantError(t, errOf(r.Evaluate(r.ctx, call("", "look", ""))), codes.FailedPrecondition, "does not load")
	apply(shop, r)
	r.want(allow, call("", "look", ""))
}

func TestTheProbeMeetsEveryTableThatACommitWritesTo(t *testing.T) {
	t.Parallel()
	url := migrated(t)
	holder, prober := connect(t, url), connect(t, url)
	must(prober.Exec(t.Context(), `SELECT probe_room(); SET lock_timeout = '50ms'`))
	for table := range ownerOf {
		if table == "tallies" { // A job folds the fresh ones into it.
			continue
		}
		must(holder.Exec(t.Context(), "BEGIN; LOCK "+table+" IN SHARE MODE"))
		if errOf(prober.Exec(t.Context(), `SELECT probe_room()`)) == nil {
			t.Errorf("it passes while %s is locked", table)
		}
		must(holder.Exec(t.Context(), "COMMIT"))
		if n := number(t, holder, "SELECT count(*) FROM "+table); n != 0 {
			t.Errorf("it left %d rows in %s", n, table)
		}
	}
}
